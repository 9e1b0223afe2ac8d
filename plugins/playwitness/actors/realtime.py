"""Plays a game in real time: whole plays in one style each, bettered by going back."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import count, islice, takewhile

from playwitness.actors.kicks import set_going
from playwitness.actors.lines import Line, is_untapped, shows_new_ending, story_of
from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Scout, Trial, Turn
from playwitness.actors.styles import Style, styles_for
from playwitness.witness.menus import label_says
from playwitness_contracts.actions import Action, Key, Planned

MAX_IDLE_WAITS = 210
"""Two minutes: the longest round that a game with a timer is likely to have."""
MAX_VAIN_WAITS = 1
"""Waits of that length that led to no ending. The game then has no timer."""
STILL_WAITS = 4
"""An ending may fade in for two seconds after the last thing has stopped."""
STILL_MOVES = 12
"""In a row that change nothing. The game does not hear this style, or it has stopped."""
LOOK_EVERY = 8
"""Actions between looks, where a look needs a screenshot."""
READ_EVERY = 24
"""Actions between readings by OCR. A picture that has stopped is read at once."""
SHORT_PLAY = 25
LONG_PLAY = 260
"""For a game that does not soon end when left alone: enough moves to fill a well or a board."""
GOING_BACK = (2, 3, 5, 8)


class RealTime:
    def __init__(self, scout: Scout, trial: Trial) -> None:
        """`trial` is past the menus."""
        self._scout = scout
        self._banned: set[object] = set()
        self._vain_waits = 0
        self.max_turns = math.inf
        """A longer line would be of no use."""
        # The instructions are often on the title screen.
        seen = [line for turn in trial.turns for line in turn.text_before]
        view = replace(trial.view, text=(*seen, *trial.text))
        self._needs_ocr = is_untapped(trial)
        self.trial, self.start, self._is_still = set_going(trial)
        """The page stands at the end of the latest line, whose play begins at this index."""
        self._opening = tuple(self.trial.turns[: self.start])
        self._styles = styles_for(view, scout.words, is_still=self._is_still)
        self.opening_ms = Line(scout, self._opening).lasted_ms
        if not self._has_ended():
            self._idle(SHORT_PLAY)
        self.idle = Line(scout, tuple(self.trial.turns))

    def lines(self) -> Iterator[Line]:
        """First the play that does nothing. Every third goes back on the best so far."""
        yield (best := self.idle)
        best_style, has_ended = None, self.idle.ending is not None
        for attempt in takewhile(lambda _: self._styles, count()):
            is_third = attempt % 3 == 2
            goes_back = is_third and best.ending is not None
            style = best_style if goes_back and best_style else self._next_style()
            self.trial = self.trial.back_to(
                self._before_the_end(best) if goes_back else self._opening
            )
            is_long = not self.idle.ending if self._is_still else is_third and not has_ended
            self._play(style, LONG_PLAY if is_long else SHORT_PLAY * (1 + has_ended))
            line = Line(self._scout, tuple(self.trial.turns), self.idle, style)
            if not line.ending and (has_ended or is_long or _worth(line) > _worth(self.idle)):
                line = self._waited_out(line)
            has_ended |= line.ending is not None
            if _worth(line) > _worth(best):
                best, best_style = line, style
            yield line

    @property
    def _must_stop(self) -> bool:
        return not self._scout.has_budget or len(self.trial.turns) >= self.max_turns

    def _next_style(self) -> Style:
        self._styles.append(self._styles.pop(0))
        return self._styles[-1]

    def _waited_out(self, line: Line) -> Line:
        """Left alone until it ends, unless that has been tried in vain."""
        self._idle(MAX_IDLE_WAITS if self._vain_waits < MAX_VAIN_WAITS else STILL_WAITS)
        longer = replace(line, turns=tuple(self.trial.turns))
        self._vain_waits += len(longer.turns) - len(line.turns) >= MAX_IDLE_WAITS
        return longer

    def _before_the_end(self, line: Line) -> tuple[Turn, ...]:
        end = line.ending.at if line.ending else len(line.turns)
        moves = [n for n in range(end) if line.story.is_move(n)]
        end = min(end, max(moves, default=end) + SHORT_PLAY)
        return line.turns[: max(self.start, end - self._scout.random.choice(GOING_BACK))]

    def _play(self, style: Style, length: int) -> None:
        """Until an ending, a standstill or the length. A style with nothing to go by is dropped."""
        watch, played = _Standstill(), 0
        for played, action in enumerate(islice(style(self.trial, self._scout.random), length), 1):
            if self._banned.intersection(_parts(action)):
                continue
            self.trial.act(Planned(action=action))
            still_for = watch.still_for(self.trial)
            if self._has_ended(reads=still_for == 1 or played % READ_EVERY == 0):
                return
            if action.type != "wait" and self._is_menu():
                self._banned.update(_parts(action)[-1:])
                self.trial = self.trial.back_to(tuple(self.trial.turns[:-1]))
                self._play(style, length - played)
                return
            if self._must_stop:
                return
            if still_for >= STILL_MOVES:
                break
        if played < min(length, SHORT_PLAY) and style in self._styles:
            self._styles.remove(style)

    def _idle(self, waits: int) -> None:
        watch = _Standstill()
        for number in range(1, waits + 1):
            self.trial.act(WAIT)
            still_for = watch.still_for(self.trial)
            if self._has_ended(reads=still_for == 1 or number % READ_EVERY == 0):
                return
            if still_for >= STILL_WAITS or self._must_stop:
                return

    def _has_ended(self, *, reads: bool = False) -> bool:
        if self._needs_ocr and reads and not self._is_still:
            self._find_drawn_ending()
        if not (self.trial.turns and shows_new_ending(self._scout, self.trial.turns)):
            return False
        is_read = self.trial.turns[-1].is_read_by_ocr
        self.trial.act(WAIT)
        if is_read:
            self.trial.read_by_ocr()
        turns = self.trial.turns
        return story_of(self._scout, turns).ending_at(len(turns) - 2) is not None

    def _find_drawn_ending(self) -> None:
        """Read this frame. If it has an ending, go back and stop where that first shows."""
        self.trial.read_by_ocr()
        if not shows_new_ending(self._scout, self.trial.turns):
            return
        turns = tuple(self.trial.turns)
        is_at_rest = len(turns) > 1 and 0 != turns[-1].hints.drawing == turns[-2].hints.drawing
        back = max(len(turns) - (2 if is_at_rest else LOOK_EVERY), self.start)
        self.trial = self.trial.back_to(turns[:back])
        for turn in turns[back:]:
            self.trial.act(turn.planned)
            self.trial.read_by_ocr()
            if shows_new_ending(self._scout, self.trial.turns):
                return

    def _is_menu(self) -> bool:
        turn = self.trial.turns[-1]
        new = set(turn.text) - set(turn.text_before)
        pauses = any(label_says(self._scout.words, line.text, "paused") for line in new)
        return pauses or story_of(self._scout, [turn]).is_menu(0)


class _Standstill:
    """Counts the actions for which neither the picture nor the text has changed."""

    def __init__(self) -> None:
        self._seen: Hashable = None
        self._count = self._still = 0

    def still_for(self, trial: Trial) -> int:
        self._count += 1
        every = LOOK_EVERY if trial.needs_screenshots else 1
        if self._count % every:
            return 0
        before, self._seen = self._seen, (trial.scene, tuple(line.text for line in trial.text))
        self._still = self._still + (every if self._still else 1) if before == self._seen else 0
        return self._still


def _parts(action: Action) -> tuple[object, ...]:
    return action.keys if isinstance(action, Key) else (action,)


def _worth(line: Line) -> tuple[int, float]:
    return len(line.gains), line.lasted_ms if line.ending else 0
