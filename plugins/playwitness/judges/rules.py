"""Whether the screen bears out one claim. The rules are the same for both judges."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from typing import Literal

from playwitness.decision.findings import BROKEN_VALUE
from playwitness.judges.claims import Claim
from playwitness.judges.reader import Reader
from playwitness.vision.boxes import padded, shared_area
from playwitness.vision.numbers import numbers_in, wording
from playwitness.vision.words import Kind, vocabulary
from playwitness_contracts.recording import Frame, ScreenText

MAX_MESSAGE_LENGTH = 60  # Characters. A longer line is prose that mentions an ending.
SAME_WORDING = 0.75  # The share of letters that two readings of one line have in common.
MIN_NEW_LINES = 2  # One new line may be a remark on a move; a result screen has more.
MIN_NEW_WORDING = 0.5  # Or this share of all the letters is new, as when a passage is replaced.
MIN_REDRAWN = 1 / 3  # Or this share of the picture: more than a move on a board repaints.
ENDING_KINDS: tuple[Kind, ...] = ("win", "loss", "ending", "restart")
STAGE_KINDS: tuple[Kind, ...] = ("floor", "level", "stage")


@dataclass(frozen=True)
class Objection:
    """Its reason never quotes the page, whose text could pose as a reference."""

    status: Literal["missing", "contradicted", "failed"]
    reason: str
    unread: str | None = None
    """The field whose value could not be made out, if that is all that is wrong."""


class Examination:
    """One claim, seen through one reader."""

    def __init__(self, claim: Claim, reader: Reader) -> None:
        self._claim, self._reader = claim, reader
        self._says = vocabulary(claim.package.words).says
        self._after, self._baselines = claim.after, claim.baselines

    def objections(self) -> Iterator[Objection]:
        if self._claim.spec.refusal:
            yield from self._signs_of_a_move()
            return
        if not self._screen_changed():
            yield self._no_change()
            return
        yield from self._opposed_screens()
        for name, value in self._claim.shown.items():
            if not self._is_newly_shown(value):
                yield self._not_shown(name, value)
            elif self._counter_stands_still(name, value):
                yield Objection("missing", f"{name} is {value}, but its counter has not moved")
        if self._claim.spec.closing and not self._has_closed():
            yield Objection("missing", "no new screen or ending message follows; show one")

    def _signs_of_a_move(self) -> Iterator[Objection]:
        reader, frame = self._reader, self._after[0]
        before = self._claim.before_input
        for line in reader.lines(frame, [before]):
            earlier = [
                n.value for text in reader.text_at(before, line.box) for n in numbers_in(text)
            ]
            gains = (n for n in numbers_in(line.text) if self._suits("score", n.lead))
            if earlier and any(number.value > max(earlier) for number in gains):
                yield Objection("missing", "a score rises after an input said to be refused")

    def _screen_changed(self) -> bool:
        claim, reader = self._claim, self._reader
        if claim.comparison and reader.has_effect(claim.comparison):
            return True
        if claim.may_be_from_boot and reader.shows_something(self._after[0]):
            return True
        if claim.timed:
            return any(not reader.same(a, b) for a in self._after for b in claim.before)
        # A late effect counts only on a screen that stands still without the input.
        still = (*claim.comparison.withheld, self._after[0]) if claim.comparison else ()
        return (
            bool(still)
            and all(reader.same(frame, claim.before[0]) for frame in still)
            and not reader.same(self._after[0], self._after[-1])
        )

    def _no_change(self) -> Objection:
        if self._claim.is_frozen(self._reader.same):
            return Objection("failed", "the picture is frozen while the game reports results")
        if self._claim.timed:
            return Objection("missing", "the screen does not change; show what the event reports")
        if self._claim.comparison is None:
            return Objection("missing", "there is no control to compare the input with")
        return Objection("missing", "the screen cannot be told from its control; show the result")

    def _opposed_screens(self) -> Iterator[Objection]:
        # On a page that claims nothing itself, a broken value is only a finding.
        if self._claim.event.producer == "game" and self._appears(self._after[-1], _is_broken):
            yield Objection("contradicted", "NaN or undefined appears on the screen")
        # Play goes on after a step that is not closing, and may honestly be lost.
        frames = (self._after[0], self._after[-1 if self._claim.spec.closing else 0])
        if self._claim.spec.claims_win and any(map(self._shows_loss, dict.fromkeys(frames))):
            yield Objection("contradicted", "a loss message appears where a win is claimed")

    def _shows_loss(self, frame: Frame) -> bool:
        def is_loss(text: str) -> bool:
            is_tally = bool(numbers_in(text)) and not self._says("score", text)
            return self._announces("loss", text) and (self._says("ending", text) or not is_tally)

        losses = self._appears(frame, is_loss)
        if losses and all(self._says("ending", line.text) for line in losses):
            return not self._appears(frame, partial(self._announces, "win"))
        return bool(losses)

    def _announces(self, kind: Kind, text: str) -> bool:
        is_message = len(text) <= MAX_MESSAGE_LENGTH
        return is_message and self._says(kind, text) and not self._says("instruction", text)

    def _appears(self, frame: Frame, fits: Callable[[str], bool]) -> list[ScreenText]:
        """The lines that fit, at places where a baseline has none that does."""
        return [
            line
            for line in self._reader.lines(frame, self._baselines)
            if fits(line.text)
            and not all(any(map(fits, self._reader.text_at(b, line.box))) for b in self._baselines)
        ]

    def _is_newly_shown(self, value: object) -> bool:
        # The last frame first: a count-up has finished there, and it has been read already.
        frames = dict.fromkeys((self._after[-1], *self._after))
        if isinstance(value, str) and not _is_numeral(value):
            letters = wording(value)
            return bool(letters) and any(
                self._appears(frame, lambda text: letters in wording(text))
                or self._appears_wrapped(frame, letters)
                for frame in frames
            )
        claimed = as_number(value)
        return claimed is not None and any(
            self._is_new_in(line, claimed, baseline)
            for frame in frames
            for line in self._reader.lines(frame, self._baselines)
            for baseline in self._baselines
        )

    def _appears_wrapped(self, frame: Frame, letters: str) -> bool:
        """A message in large type may run over two lines."""

        def says(each: Frame) -> bool:
            lines = sorted(self._reader.lines(each), key=lambda line: line.box[1])
            return letters in "".join(wording(line.text) for line in lines)

        return says(frame) and not all(map(says, self._baselines))

    def _is_new_in(self, line: ScreenText, claimed: float, baseline: Frame) -> bool:
        if not (labels := _labels_of(claimed, line.text)):
            return False
        for text in self._reader.text_at(baseline, line.box):
            old = _labels_of(claimed, text)
            kept = (any(not (a and b) or _alike(a, b) for b in old) for a in labels)
            if len(old) >= len(labels) and all(kept):
                return False
        return True

    def _not_shown(self, name: str, value: object) -> Objection:
        claimed = as_number(value)
        if claimed is None:
            return Objection("missing", f"the value of {name} cannot be read on the screen", name)
        if any(_labels_of(claimed, line.text) for line in self._reader.lines(self._after[-1])):
            return Objection("missing", f"{name} is {claimed}, which is not new on the screen")
        # A number that is still counting up contradicts nothing, so it must stand in two frames.
        if len(self._after) > 1 and (
            others := self._rivals(name, self._after[-1]) & self._rivals(name, self._after[-2])
        ):
            seen = ", ".join(sorted(others))
            return Objection("contradicted", f"{name} is {claimed}, but the screen shows {seen}")
        reason = f"{name} is {claimed}, which cannot be read on the screen"
        return Objection("missing", reason, name)

    def _rivals(self, name: str, frame: Frame) -> set[str]:
        """The numbers beside a word that suits the field, unless another field explains them."""
        explained = [n for n in map(as_number, self._claim.shown.values()) if n is not None]
        lines = self._reader.sure_lines(frame)
        return {
            f"{number.value:f}"
            for line in lines
            for number in numbers_in(line.text)
            if not any(map(number.shows, explained))
            and any(self._suits(name, label) for label in _captions(line, lines))
        }

    def _suits(self, name: str, label: str) -> bool:
        if kinds := self._stage_kinds(name):
            return bool(kinds & self._stage_kinds(label))
        return self._says("score", label) and not self._stage_kinds(label)

    def _stage_kinds(self, text: str) -> set[Kind]:
        return {kind for kind in STAGE_KINDS if self._says(kind, text)}

    def _counter_stands_still(self, name: str, value: object) -> bool:
        """Stage numbers are small, so a die or a hit may show the claimed one by chance."""
        claimed = as_number(value)
        if claimed is None or not self._stage_kinds(name):
            return False
        lines = self._reader.lines(self._after[-1])
        counters = [
            (line, number)
            for line in lines
            for number in numbers_in(line.text)
            for label in ([number.label] if number.label else _captions(line, lines))
            if self._suits(name, label)
        ]
        return not any(number.shows(claimed) for _, number in counters) and any(
            not self._is_new_in(line, float(number.value), self._claim.before[-1])
            for line, number in counters
        )

    def _has_closed(self) -> bool:
        claim, last = self._claim, self._after[-1]
        # The next stage is a new screen even when it is laid out like the last.
        stages = (value for name, value in claim.shown.items() if self._stage_kinds(name))
        return (
            any(map(self._is_newly_shown, stages))
            or any(self._shows_ending(frame) for frame in dict.fromkeys((last, self._after[0])))
            or self._reader.redrawn_share(last, claim.before[-1], claim.comparison) >= MIN_REDRAWN
            or any(self._is_reworded(last, baseline) for baseline in self._baselines)
        )

    def _shows_ending(self, frame: Frame) -> bool:
        lines = self._reader.lines(frame, self._baselines)
        spoken = " ".join(line.text for line in lines if line.source == "dialog")
        return any(
            self._says(kind, spoken) or self._appears(frame, partial(self._announces, kind))
            for kind in ENDING_KINDS
        )

    def _is_reworded(self, frame: Frame, baseline: Frame) -> bool:
        now, then = (
            {words for line in self._reader.lines(each) if len(words := wording(line.text)) > 1}
            for each in (frame, baseline)
        )
        new = [words for words in now - then if not any(_alike(words, old) for old in then)]
        letters = sum(map(len, new))
        return len(new) >= MIN_NEW_LINES or letters > MIN_NEW_WORDING * sum(map(len, now))


def _is_broken(text: str) -> bool:
    return BROKEN_VALUE.search(text) is not None


def _is_numeral(text: str) -> bool:
    return re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) is not None


def as_number(value: object) -> float | None:
    if isinstance(value, str) and _is_numeral(value):
        return float(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _labels_of(claimed: float, text: str) -> list[str]:
    """One label for each time that the text shows the value."""
    return [number.label for number in numbers_in(text) if number.shows(claimed)]


def _alike(a: str, b: str) -> bool:
    matcher = SequenceMatcher(None, a, b, autojunk=False)
    return matcher.quick_ratio() >= SAME_WORDING and matcher.ratio() >= SAME_WORDING


def _captions(line: ScreenText, lines: Sequence[ScreenText]) -> list[str]:
    """The line itself or, for a bare number, the lines within one line's height of it."""
    if wording(line.text):
        return [line.text]
    reach = padded(line.box, line.box[3])
    return [near.text for near in lines if shared_area(reach, near.box)]
