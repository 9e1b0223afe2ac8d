"""Judge B: from the frames back to the claims, by pixel differences and OCR alone."""

import re
from collections.abc import Sequence
from functools import cache, reduce

import cv2
import numpy as np

from playwitness.judges.results import Examine, result_of
from playwitness.judges.rules import Examination
from playwitness.vision import ocr
from playwitness.vision.boxes import padded, shared_area
from playwitness.vision.compare import (
    Mask,
    bounding_box,
    changed_mask,
    effect,
    ink_mask,
    is_blank,
    same_picture,
    window,
)
from playwitness.vision.pictures import Image, Pictures
from playwitness_contracts.judging import Comparison, JudgePackage, JudgeResult
from playwitness_contracts.recording import Box, Frame, ScreenText

CONTEXT = 48  # Pixels above and below a change: enough to take in the whole of its line.
SURE = 0.9  # The confidence of every character, before a reading may contradict the game.
GLYPH_STEP = 40  # Of 255. Legible text stands out from its ground by at least this.
GLYPH_GAP = 9  # Pixels. Marks closer than this, side by side, belong to one number.
GLYPH_HEIGHTS = range(7, 160)  # From a digit at 10 px to one that fills a panel.
ICON_HEIGHT = 1.25  # In digit heights. An emoji fills the line, and a digit two thirds of it.
ICON_ASPECTS = (0.7, 1.2)  # An emoji is about square: wider than a digit, narrower than two marks.
MAX_LONE_MARKS = 12  # With more, the changes are scenery and not a display.

_ZERO_READ_AS_LETTER = re.compile(r"(?<![A-Za-z])[0-9Oo]*[0-9][0-9Oo]*(?![A-Za-z])|(?<!\S)O$")


class PixelJudge:
    name = "pixels"
    built_in = True

    def judge(self, package: JudgePackage, pictures: Pictures, seed: int) -> JudgeResult:
        return result_of(package, self.examiner(package, pictures))

    def examiner(self, package: JudgePackage, pictures: Pictures) -> Examine:
        reader = PixelReader(pictures)
        return lambda claim: Examination(claim, reader).objections()


class PixelReader:
    """Knows a frame by its picture. It never looks at `Frame.text`."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._read = cache(self._read_changes)

    def lines(self, frame: Frame, since: Sequence[Frame] = ()) -> Sequence[ScreenText]:
        return [line for line, _ in self._read(frame.hash, *_hashes(since))]

    def sure_lines(self, frame: Frame) -> Sequence[ScreenText]:
        return [line for line, confidence in self._read(frame.hash) if confidence >= SURE]

    def text_at(self, frame: Frame, box: Box) -> Sequence[str]:
        return [_read_line(self._pictures.image(frame.hash), box).text]

    def same(self, a: Frame, b: Frame) -> bool:
        return same_picture(self._pictures, a.hash, b.hash)

    def shows_something(self, frame: Frame) -> bool:
        return not is_blank(self._pictures.image(frame.hash))

    def has_effect(self, comparison: Comparison) -> bool:
        played, withheld = _hashes(comparison.played), _hashes(comparison.withheld)
        return effect(self._pictures, played, withheld).changed

    def redrawn_share(self, frame: Frame, before: Frame, comparison: Comparison | None) -> float:
        baseline = comparison.withheld[0] if comparison else before
        return float(self._changes(frame.hash, baseline.hash).mean())

    def _changes(self, digest: str, *since: str) -> Mask:
        image = self._pictures.image(digest)
        if not since:
            return np.ones(image.shape[:2], np.bool_)
        masks = (changed_mask(image, self._pictures.image(other)) for other in set(since))
        return reduce(np.logical_or, masks)

    def _read_changes(self, digest: str, *since: str) -> list[tuple[ScreenText, float]]:
        """Each line that has changed pixels, with its confidence."""
        image, changes = self._pictures.image(digest), self._changes(digest, *since)
        if not changes.any():
            return []
        _, top, _, height = bounding_box(changes)
        found = ocr.find_lines(image, (0, top - CONTEXT, image.shape[1], height + 2 * CONTEXT))
        readings = {box: _read_line(image, box) for box in found if changes[window(box)].any()}
        for box in _lone_marks(image, changes, found) if since else ():
            reading = _read_line(image, box)
            if reading.confidence >= SURE:
                readings[box] = reading
        return [
            (ScreenText(text=reading.text, box=box, source="ocr"), reading.confidence)
            for box, reading in readings.items()
            if reading.text
        ]


def _hashes(frames: Sequence[Frame]) -> list[str]:
    return [frame.hash for frame in frames]


def _lone_marks(image: Image, changes: Mask, lines: Sequence[Box]) -> list[Box]:
    """Changed marks of a digit's size outside every line: detection overlooks a lone digit."""
    ink = ink_mask(image, GLYPH_STEP).view(np.uint8)
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, GLYPH_GAP), np.uint8))
    boxes: list[Box] = [
        tuple(row[:4]) for row in cv2.connectedComponentsWithStats(joined)[2].tolist()
    ]
    marks = [
        padded(box, box[3] // 4 + 1)
        for box in sorted(boxes[1:])
        if box[3] in GLYPH_HEIGHTS
        and changes[window(box)].any()
        and not any(shared_area(box, line) for line in lines)
    ]
    return marks if len(marks) <= MAX_LONE_MARKS else []


def _read_line(image: Image, box: Box) -> ocr.Reading:
    """OCR takes a money bag for a 6, and in some fonts a zero for the letter O."""
    reading = ocr.read_line(image, box)
    if reading.text[:1].isdigit() and (icon := _icon_width(image[window(box)])):
        left, top, width, height = box
        reading = ocr.read_line(image, (max(0, left) + icon, top, width - icon, height))
    text = _ZERO_READ_AS_LETTER.sub(lambda match: re.sub("[Oo]", "0", match[0]), reading.text)
    return ocr.Reading(text, reading.confidence)


def _icon_width(line: Image) -> int:
    """Where the line's first mark ends, if it is too big for one of its digits; else 0."""
    ground = np.median(line, axis=(0, 1))
    ink = np.abs(line - ground).max(axis=2) > GLYPH_STEP
    columns = np.flatnonzero(ink.any(axis=0))
    gaps = np.flatnonzero(np.diff(columns) > 1)
    if not gaps.size:
        return 0
    end = int(columns[gaps[0]]) + 1
    first, rest = (int(part.any(axis=1).sum()) for part in (ink[:, :end], ink[:, end:]))
    is_square = ICON_ASPECTS[0] <= (end - columns[0]) / first <= ICON_ASPECTS[1]
    return end if is_square and first >= ICON_HEIGHT * rest else 0
