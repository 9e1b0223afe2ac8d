"""Plays a game that moves by itself: whole plays in one style each, bettered by going back."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

from playwitness.actors.lines import Line, shows_new_ending, story_of
from playwitness.actors.moves import tap
from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Scout, Trial, Turn
from playwitness.actors.styles import Style, styles_for
from playwitness.actors.view import KEYS, middle
from playwitness.witness.menus import invites_start, label_says
from playwitness.witness.readout import scores
from playwitness_contracts.actions import Action, Key, Planned

MAX_IDLE_WAITS = 210
"""Two minutes: the longest round that a game with a timer is likely to have."""
LOOK_EVERY = 8
"""Actions between looks at the picture, to see whether anything still moves."""
SHORT_PLAY = 25
LONG_PLAY = 260
"""For a game that does not soon end when left alone: enough moves to fill a well or a board."""
GOING_BACK = (2, 3, 5, 8)
KICK_KEYS = ("Space", "Enter", "ArrowUp", "ArrowRight")
OFF_THE_BUTTON = Planned(action=tap((2, 2)))
"""Takes the focus from Start, which Space would otherwise press again."""


class RealTime:
    def __init__(self, scout: Scout, trial: Trial) -> None:
        """`trial` is past the menus."""
        self._scout, self._stage = scout, trial.stage
        self._banned: set[object] = set()
        # The instructions are often on the title screen.
        seen = [line for turn in trial.turns for line in turn.text_before]
        self._styles = styles_for(scout, replace(trial.view, text=(*seen, *trial.text)))
        self._needs_ocr = is_untapped(scout, trial)
        self._opening = self._set_going(trial)
        self.trial = trial

    def lines(self) -> Iterator[tuple[Line, int]]:
        """Each with the index at which its play begins. `trial` stands at its end."""
        self._return_to(self._opening)
        self._idle(SHORT_PLAY)
        best = idle = self._line()
        yield idle, len(self._opening)
        styles, chance = list(self._styles.values()), self._scout.random
        best_style, has_ended = None, idle.ending is not None
        for attempt in count() if styles else ():
            style, turns = styles[attempt % len(styles)], self._opening
            if best_style and has_ended and attempt >= len(styles) and attempt % 4:
                end = best.ending.at if best.ending else len(best.turns)
                end = min(end, max(best.gains, default=len(turns)) + SHORT_PLAY)
                style, turns = (
                    best_style,
                    best.turns[: max(len(turns), end - chance.choice(GOING_BACK))],
                )
            # Every style has a short play first. Waiting and playing on are for when none ends.
            is_long = not has_ended and attempt > len(styles)
            waits_long = has_ended or attempt == len(styles)
            style = best_style if best_style and attempt == len(styles) else style
            self._return_to(turns)
            if not self._play(style, LONG_PLAY if is_long else SHORT_PLAY) and waits_long:
                self._idle(MAX_IDLE_WAITS)
            line = self._line()
            has_ended |= line.ending is not None
            if _worth(line) > _worth(best):
                best, best_style = line, style
            yield line, len(self._opening)

    def _line(self) -> Line:
        return Line(self._scout, tuple(self.trial.turns))

    def _return_to(self, turns: tuple[Turn, ...]) -> None:
        self.trial.close()
        self.trial = self._scout.trial(turns, self._stage)

    def _set_going(self, trial: Trial) -> tuple[Turn, ...]:
        """Add the press that a game waits for, if it asks for one or stands still without."""
        words, view = self._scout.words, trial.view
        hears_keys = view.hears(KEYS) and not view.viewport.touch
        buttons = [spot for spot in view.spots if spot.kind == "button"]
        if (
            hears_keys
            and trial.turns
            and any(trial.turns[-1].planned.aim == b.aim for b in buttons)
        ):
            trial.act(OFF_THE_BUTTON)
        opening = tuple(trial.turns)
        prompts = [t for t in view.text if not any(t.text == button.label for button in buttons)]
        is_asked = invites_start(words, prompts)
        if not is_asked and moves_by_itself(trial):
            return opening
        kicks: list[Action] = [Key(keys=(key,)) for key in KICK_KEYS] if hears_keys else []
        for kick in (*kicks[:1], tap(middle(view.field)), *kicks[1:]):
            probe = self._scout.trial(opening, self._stage)
            probe.act(Planned(action=kick))
            kicked = tuple(probe.turns)
            is_answered = is_asked and not all(
                line in probe.text for line in prompts if invites_start(words, [line])
            )
            is_going = not self._is_menu(probe) and (
                is_answered or (not is_asked and moves_by_itself(probe))
            )
            probe.close()
            if is_going:
                return kicked
        return opening

    def _play(self, style: Style, length: int) -> bool:
        """Whether it came to an ending."""
        picture = None
        for number, action in enumerate(islice(style(self.trial, self._scout.random), length), 1):
            if self._banned.intersection(_parts(action)):
                continue
            self.trial.act(Planned(action=action))
            if self._has_ended(number):
                return True
            if action.type != "wait" and self._is_menu(self.trial):
                self._banned.update(_parts(action)[-1:])
                self._return_to(tuple(self.trial.turns[:-1]))
            if number % (2 * LOOK_EVERY) == 0:
                before, picture = picture, self.trial.view.marks
                if picture == before or not self._scout.has_budget:
                    break
        return False

    def _idle(self, waits: int) -> None:
        seen = None
        for number in range(1, waits + 1):
            self.trial.act(WAIT)
            if self._has_ended(number):
                return
            if number % LOOK_EVERY == 1:
                before, seen = seen, (self.trial.view.marks, self.trial.text)
                if seen == before:
                    return

    def _has_ended(self, number: int) -> bool:
        if self._needs_ocr and number % LOOK_EVERY == 0:
            self._find_drawn_ending()
        if not shows_new_ending(self._scout, self.trial.turns):
            return False
        is_read = self.trial.turns[-1].is_read_by_ocr
        self.trial.act(WAIT)
        if is_read:
            self.trial.read_by_ocr()
        return (
            story_of(self._scout, self.trial.turns).ending_at(len(self.trial.turns) - 2) is not None
        )

    def _find_drawn_ending(self) -> None:
        """Read this frame. If it has an ending, go back and stop where that first shows."""
        self.trial.read_by_ocr()
        if shows_new_ending(self._scout, self.trial.turns):
            turns = tuple(self.trial.turns)
            self._return_to(turns[:-LOOK_EVERY])
            for turn in turns[-LOOK_EVERY:]:
                self.trial.act(turn.planned)
                self.trial.read_by_ocr()
                if shows_new_ending(self._scout, self.trial.turns):
                    return

    def _is_menu(self, trial: Trial) -> bool:
        turn = trial.turns[-1]
        pauses = any(
            label_says(self._scout.words, t.text, "paused")
            for t in set(turn.text) - set(turn.text_before)
        )
        return pauses or story_of(self._scout, [turn]).is_menu(0)


def is_untapped(scout: Scout, trial: Trial) -> bool:
    """Whether the game draws on a canvas, and the tap finds neither text there nor a score."""
    texts = [trial.text, *(turn.text_before for turn in trial.turns)]
    is_tapped = any(line.source == "canvas" for text in texts for line in text)
    return bool(trial.view.hints.canvases) and not is_tapped and not scores(trial.text, scout.words)


def moves_by_itself(trial: Trial) -> bool:
    """Whether the picture goes on changing once a first wait has let it settle."""
    trial.act(WAIT)
    before = trial.view.marks
    if shows_new_ending(trial.scout, trial.turns):
        return True
    for _ in range(2):
        trial.act(WAIT)
        if trial.view.marks != before:
            return True
    return False


def _parts(action: Action) -> tuple[object, ...]:
    return action.keys if isinstance(action, Key) else (action,)


def _worth(line: Line) -> tuple[int, int]:
    lasted = sum(turn.step.time_advance.requested_budget_ms for turn in line.turns)
    return len(line.gains), lasted if line.ending else 0
