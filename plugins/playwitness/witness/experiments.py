"""Reads a take's controls: what was the same, and what differed, with an input withheld."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from playwitness.vision.compare import Effect, effect, has_ink, peak_difference
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.judging import Comparison
from playwitness_contracts.recording import Control, Frame, ScreenText, Step, Take, action_id

MIN_TEXT_HEIGHT = 6
"""Pixels. Nobody reads a lower line."""


@dataclass(frozen=True, order=True)
class Probe:
    """A control to run. Both fields index the roll's actions; withholding none makes a twin."""

    withheld: tuple[int, ...]
    frames: tuple[int, ...]
    """The actions after which to capture."""
    until: int = 0
    """Play at least this far, to hear events."""

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(map(action_id, self.withheld))


class Experiments:
    def __init__(self, take: Take, pictures: Pictures) -> None:
        self.steps = take.recording.steps
        self._controls = take.controls
        self._pictures = pictures
        self._places = {step.action_id: index for index, step in enumerate(self.steps)}
        self._effects: dict[Comparison, Effect] = {}

    def runs(self, *withheld: int) -> list[Sequence[Step]]:
        """The steps of each control that withheld exactly these inputs."""
        ids = tuple(map(action_id, withheld))
        return [control.steps for control in self._controls if control.withheld == ids]

    def withheld_sets(self) -> list[tuple[int, ...]]:
        return sorted({self._indexes(control) for control in self._controls} - {()})

    def frames(self, at: int, *withheld: int) -> tuple[Frame, ...]:
        taken = (steps[at].frame for steps in self.runs(*withheld) if at < len(steps))
        return tuple(filter(None, taken))

    def comparison(self, at: int, *withheld: int) -> Comparison | None:
        """None if no such control has a frame there. It is named for the last input withheld."""
        frame, others = self.steps[at].frame, self.frames(at, *withheld)
        earlier = [index for index in withheld if index <= at]
        if not (frame and others and earlier):
            return None
        return Comparison(
            input_id=action_id(earlier[-1]),
            action_id=action_id(at),
            played=(frame, *self.frames(at)),
            withheld=others,
        )

    def comparisons(self, *withheld: int) -> Iterator[tuple[int, Comparison]]:
        for at in range(withheld[0], len(self.steps)):
            if found := self.comparison(at, *withheld):
                yield at, found

    def effect(self, comparison: Comparison) -> Effect:
        if comparison not in self._effects:
            played, withheld = comparison.played, comparison.withheld
            hashes = [each.hash for each in played], [each.hash for each in withheld]
            self._effects[comparison] = effect(self._pictures, *hashes)
        return self._effects[comparison]

    def first_effect(self, *withheld: int) -> int | None:
        """The first action after which the frame differs for these inputs."""
        compared = self.comparisons(*withheld)
        return next((at for at, each in compared if self.effect(each).changed), None)

    def effects(self) -> dict[int, int]:
        """For each input that changed the screen by itself, the action after which that shows."""
        alone = [each[0] for each in self.withheld_sets() if len(each) == 1]
        inputs = [index for index in alone if self.steps[index].action.type in INPUT_TYPES]
        return {index: at for index in inputs if (at := self.first_effect(index)) is not None}

    def strongest_change(self, first: int, last: int) -> int:
        """Of 255, between the frames after these actions and each next."""
        shown = [step.frame.hash for step in self.steps[first : last + 1] if step.frame]
        images = map(self._pictures.image, dict.fromkeys(shown))
        return max((peak_difference(a, b) for a, b in pairwise(images)), default=0)

    def is_drawn(self, frame: Frame, line: ScreenText) -> bool:
        """Whether the picture has anything legible where the text tap puts this line."""
        image = self._pictures.image(frame.hash)
        return line.box[3] >= MIN_TEXT_HEIGHT and has_ink(image, line.box)

    def is_too_noisy(self) -> bool:
        found = (each for one in self.withheld_sets() for _, each in self.comparisons(*one))
        return any(self.effect(each).too_noisy for each in found)

    def _indexes(self, control: Control) -> tuple[int, ...]:
        return tuple(self._places[name] for name in control.withheld)
