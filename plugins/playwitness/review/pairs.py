"""Two frames that make a point: an input beside its control, or else before beside after."""

from dataclasses import dataclass

import cv2
import numpy as np

from playwitness.review.films import Film, Still
from playwitness.vision.compare import changed_mask, grow
from playwitness.vision.pictures import Pictures
from playwitness.witness.experiments import Experiments
from playwitness_contracts.actions import Action
from playwitness_contracts.judging import Comparison
from playwitness_contracts.recording import Box, Frame

MARK_MARGIN = 10
"""Pixels. Changes nearer than twice this share a mark, so that a word is not marked by letter."""
MAX_MARKS = 12
"""More would hide the picture, so they become one mark around them all."""


@dataclass(frozen=True)
class Pair:
    played: Still
    other: Frame | None
    """The control's frame, or with nothing withheld, the frame before the action."""
    action: Action | None
    withheld: tuple[int, ...] = ()
    """The numbers of the actions that the control left out."""
    marks: tuple[Box, ...] = ()
    too_noisy: bool = False


class Pairs:
    def __init__(self, film: Film, pictures: Pictures) -> None:
        self._film, self._pictures = film, pictures
        self._experiments = Experiments(film.take, pictures)
        self.withheld_sets = self._experiments.withheld_sets()

    def controlled(self, cause: Still, result: Still) -> Pair | None:
        """The first comparison, at the result or later, that is named for this input."""
        named_for = self._film.take.recording.steps[cause.number - 1].action_id
        found = [
            (at, withheld, comparison)
            for withheld in self.withheld_sets
            for at, comparison in self._experiments.comparisons(*withheld)
            if comparison.input_id == named_for and at >= result.number - 1
        ]
        # At one moment, an idle twin says more than a single input does.
        first = min(found, key=lambda each: (each[0], -len(each[1])), default=None)
        return self._compared(*first) if first else None

    def uncontrolled(self, cause: Still, result: Still) -> Pair:
        return Pair(result, self._film.stills[cause.number - 1].frame, cause.action)

    def of_control(self, withheld: tuple[int, ...]) -> Pair | None:
        """Where this control first differs from the play, or else the end of it."""
        at = self._experiments.first_effect(*withheld)
        compared = dict(self._experiments.comparisons(*withheld))
        at = max(compared, default=None) if at is None else at
        return None if at is None else self._compared(at, withheld, compared[at])

    def _compared(self, at: int, withheld: tuple[int, ...], comparison: Comparison) -> Pair:
        effect = self._experiments.effect(comparison)
        return Pair(
            played=self._film.stills[at + 1],
            other=comparison.withheld[0],
            action=self._film.after(comparison.input_id).action,
            withheld=tuple(index + 1 for index in withheld if index <= at),
            marks=self._marks(comparison, effect.box) if effect.box else (),
            too_noisy=effect.too_noisy,
        )

    def _marks(self, comparison: Comparison, whole: Box) -> tuple[Box, ...]:
        """Where twins differ there is noise, and only `whole` is known to leave it out."""
        hashes = dict.fromkeys(each.hash for each in (*comparison.played, *comparison.withheld))
        if len(hashes) > 2:
            return (whole,)
        mask = grow(changed_mask(*map(self._pictures.image, hashes)), MARK_MARGIN)
        outlines, _ = cv2.findContours(
            mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        boxes = tuple((x, y, w, h) for x, y, w, h in map(cv2.boundingRect, outlines))
        return boxes if len(boxes) <= MAX_MARKS else (whole,)
