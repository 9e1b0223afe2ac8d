"""The course of a play as its screens tell it. The explorer and the witness read it alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Literal

from playwitness.decision.integrity import ATTRIBUTION_WINDOW_MS
from playwitness.vision.words import Vocabulary
from playwitness.witness.menus import invites_start, label_says, taps_label
from playwitness.witness.readout import Announcement, Text, announcements, scores
from playwitness_contracts.actions import INPUT_TYPES, Key
from playwitness_contracts.recording import Step

MENU_KEYS = frozenset({"escape", "p", "keyp", "m", "keym", "q", "keyq", "r", "keyr"})
RANDOM_MARGIN = Decimal("1.5")
"""Where the idle twin scores too, the play must gain this many times as much. Less may be luck."""
LUCKY_STEPS = 2
"""And it must lead by more than this many actions usually bring, since a short stretch varies."""
SELF_RISING_WAITS = 3


@dataclass(frozen=True)
class Ending:
    at: int
    phrase: str
    is_dialog: bool
    known: frozenset[Announcement]
    """What was on the screen before it."""


@dataclass(frozen=True)
class Progress:
    by: Literal["score", "survival", "ending"]
    label: str = ""
    before: Decimal = Decimal(0)
    after: Decimal = Decimal(0)
    control: Decimal = Decimal(0)


class Story:
    """`texts[n]` is the screen before action n, so there is one more text than there are steps."""

    def __init__(self, words: Vocabulary, steps: Sequence[Step], texts: Sequence[Text]) -> None:
        self.words, self.steps, self.texts = words, steps, texts
        self._scores: dict[int, dict[str, Decimal]] = {}

    def scores_after(self, at: int) -> dict[str, Decimal]:
        if at not in self._scores:
            self._scores[at] = scores(self.texts[at + 1], self.words)
        return self._scores[at]

    def is_menu(self, index: int) -> bool:
        """The input starts, restarts, pauses, mutes or quits, and so is not play."""
        step = self.steps[index]
        if isinstance(step.action, Key):
            presses_a_button = "click" in step.receipt.delivered
            return presses_a_button or any(key.lower() in MENU_KEYS for key in step.action.keys)
        return taps_label(self.words, step.action, self.texts[index], "start", "restart", "avoid")

    def is_move(self, index: int) -> bool:
        """The input is play. Whatever takes an invitation to start off the screen is not."""
        if self.steps[index].action.type not in INPUT_TYPES or self.is_menu(index):
            return False
        before, after = (invites_start(self.words, self.texts[n]) for n in (index, index + 1))
        return after or not before

    def is_just_before(self, cause: int, at: int) -> bool:
        """Whether what shows after action `at` is soon enough to be owed to this one."""
        took = sum(step.time_advance.requested_budget_ms for step in self.steps[cause:at])
        return took < ATTRIBUTION_WINDOW_MS

    def new_ending(self, text: Text, *earlier: Text) -> str | None:
        known = {each for screen in earlier for each in announcements(screen, self.words)}
        return next((a.phrase for a in announcements(text, self.words) if a not in known), None)

    def shows(self, ending: Ending, text: Text) -> bool:
        new = set(announcements(text, self.words)) - ending.known
        return any(each.phrase == ending.phrase for each in new)

    @cached_property
    def endings(self) -> list[Ending]:
        found: list[Ending] = []
        for at in range(len(self.steps)):
            is_same = found and self.shows(found[-1], self.texts[at])
            if not is_same and (ending := self.ending_at(at)):
                found.append(ending)
        return found

    def ending_at(self, at: int) -> Ending | None:
        """A message that is new after this action, and with which play stops."""
        text = self.texts[at + 1]
        phrase = self.new_ending(text, self.texts[at])
        # A start may show the rules, and a quit button ends nothing that was played.
        if phrase is None or (self.steps[at].action.type in INPUT_TYPES and self.is_menu(at)):
            return None
        if self.steps[at].action.type == "scroll":  # What it brings into view was there before.
            return None
        dialogs = [line for line in text if line.source == "dialog"]
        is_dialog = self.new_ending(dialogs) == phrase
        ending = Ending(at, phrase, is_dialog, frozenset(announcements(self.texts[at], self.words)))
        return ending if ending.is_dialog or self._stays(ending) else None

    def _stays(self, ending: Ending) -> bool:
        at = ending.at
        if at + 1 >= len(self.steps) or self.steps[at + 1].action.type != "wait":
            return False
        before, then, later = (self.scores_after(n) for n in (at - 1, at, at + 1))
        goes_on = any(
            later.get(label, 0) > then[label] > before[label] for label in before.keys() & then
        )
        return self.shows(ending, self.texts[at + 2]) and not goes_on

    def was_reset(self, ending: Ending, until: int) -> bool:
        """Whether the scores that had risen by the ending were lower again by this action."""
        last = {**self.scores_after(ending.at - 1), **self.scores_after(ending.at)}
        if ending.is_dialog:  # The game may have reset them as soon as the dialog closed.
            last = self.scores_after(ending.at - 1)
        risen = {label for label, value in last.items() if value > self._first_score(label)}
        later = [self.scores_after(at) for at in range(ending.at + 1 - ending.is_dialog, until + 1)]
        # Coins or totals may rightly be kept from one play to the next, so one reset is enough.
        return not risen or any(
            each.get(label, 0) < last[label] for each in later for label in risen
        )

    def progress(
        self,
        withheld: Sequence[int],
        at: int,
        twin: Text,
        effective: Collection[int],
        stills: Collection[int] = (),
    ) -> Progress | None:
        """What the play had gained by `at` over an idle twin, whose screen is then `twin`.

        The twin must show that it had really been started, or else a second menu would pass for
        play. `effective` are inputs known to change the screen, and `stills` are the actions
        after which the picture had not moved.
        """
        fork = withheld[0] - 1
        if not self._is_one_life(withheld, at) or self._says_paused(twin):
            return None
        has_ended = self.new_ending(twin, self.texts[fork + 1], self.texts[at + 1]) is not None
        if gain := self._outscores(fork, at, scores(twin, self.words), has_ended):
            may_be_paused = not has_ended and gain.control == gain.before
            if not (may_be_paused and self._rises_by_itself(gain.label)):
                return gain
        is_over = any(each.at <= at for each in self.endings if each.at > fork)
        if has_ended and not is_over and not any(fork < n <= at for n in stills):
            return Progress("survival")
        return Progress("ending") if self._brought_ending(withheld, at, twin, effective) else None

    def _is_one_life(self, withheld: Sequence[int], at: int) -> bool:
        fork = withheld[0] - 1
        span = range(fork + 1, at + 1)
        return (
            all(self.is_move(n) for n in withheld)
            and not any(fork < each.at < at for each in self.endings)
            and not any(self._says_paused(self.texts[n]) for n in span)
        )

    def _says_paused(self, text: Text) -> bool:
        return any(
            label_says(self.words, line.text, "paused") and line not in self.texts[0]
            for line in text
        )

    def _outscores(
        self, fork: int, at: int, twin: dict[str, Decimal], has_ended: bool
    ) -> Progress | None:
        for label, after in self.scores_after(at).items():
            before = self.scores_after(fork).get(label, self._first_score(label))
            control = twin.get(label)
            if control is None or after <= max(control, before):
                continue
            is_live = has_ended or control > self._first_score(label)
            luck = LUCKY_STEPS * self._usual_gain(label, at) if control > before else 0
            is_clear = (
                after - before >= RANDOM_MARGIN * (control - before) and after - control > luck
            )
            if is_live and is_clear:
                return Progress("score", label, before, after, control)
        return None

    def _brought_ending(
        self, withheld: Sequence[int], at: int, twin: Text, effective: Collection[int]
    ) -> bool:
        """The ending answered the last few moves, in a game that had answered an earlier one."""
        ending = next((each for each in self.endings if each.at == at), None)
        if ending is None or not self.is_just_before(withheld[0], at) or self.shows(ending, twin):
            return False
        # Turning pages to the end is no play.
        chose = any(
            not taps_label(self.words, self.steps[n].action, self.texts[n], "continue")
            for n in (*withheld, *effective)
            if self.is_move(n)
        )
        return chose and any(n < withheld[0] and self.is_move(n) for n in effective)

    def _usual_gain(self, label: str, until: int) -> Decimal:
        shown = [
            each[label] for n in range(-1, until + 1) if label in (each := self.scores_after(n))
        ]
        return median([max(b - a, Decimal(0)) for a, b in pairwise(shown)] or [Decimal(0)])

    def _first_score(self, label: str) -> Decimal:
        """The lowest that it has stood, since a title screen may show an old or a sample score."""
        shown = (self.scores_after(at) for at in range(-1, len(self.steps)))
        return min(each[label] for each in shown if label in each)

    def _rises_by_itself(self, label: str) -> bool:
        streak = 0
        for at, step in enumerate(self.steps):
            rose = self.scores_after(at).get(label, 0) > self.scores_after(at - 1).get(label, 0)
            streak = streak + 1 if rose and step.action.type == "wait" else 0
            if streak >= SELF_RISING_WAITS:
                return True
        return False
