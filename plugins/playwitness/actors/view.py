"""What a scout sees at one moment: places to aim at, text, and marks that tell states apart."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from playwitness.browser.hints import Element, Hints
from playwitness.browser.session import Session
from playwitness.vision.boxes import area, centre, contains, overlap, padded, shared_area
from playwitness.vision.compare import window
from playwitness.vision.numbers import wording
from playwitness.vision.pictures import Image, Pictures
from playwitness.vision.targets import aim_points, find_targets
from playwitness.vision.words import Vocabulary
from playwitness_contracts.actions import Aim
from playwitness_contracts.recording import Box, ScreenText, Viewport
from playwitness_contracts.targets import Lattice, Point

MOVES = frozenset({"pointermove", "mousemove", "touchmove", "dragstart"})
RELEASES = frozenset({"pointerup", "mouseup", "touchend"})
PRESSES = frozenset({"pointerdown", "mousedown", "touchstart"})
KEYS = frozenset({"keydown", "keyup", "keypress"})

BAND = 24
"""The height in pixels of the bands whose changes are followed."""
SAME_PLACE = 0.6
SAME_LOOKS = 14
"""The mean difference, of 255, below which two thumbnails show the same thing."""
LARGE_SHARE = 0.06
"""A control that covers more of the screen than this is a surface, with things on it."""
BOARD_OF_BUTTONS = 25
"""With this many, the pieces are elements of their own, and a picture would show no others."""
TIME = re.compile(r"\d:\d\d|\d\s*s\b")

Marks = dict[tuple[str, int, str], object]


@dataclass(frozen=True)
class Spot:
    kind: Literal["button", "handle", "field", "surface", "cell", "region", "text"]
    box: Box
    point: Point
    label: str = ""
    looks: str = ""
    """Equal for spots that look alike."""

    @property
    def aim(self) -> Aim:
        if self.kind == "text":
            return Aim(source="text", label=self.label)
        is_visual = self.kind in ("cell", "region")
        return Aim(source="target" if is_visual else "element", label=self.label)

    @property
    def name(self) -> str:
        """What it is known by from one screen to the next."""
        return wording(self.label)[:24] or f"{self.point[0] // 12},{self.point[1] // 12}"


@dataclass(frozen=True)
class View:
    viewport: Viewport
    text: tuple[ScreenText, ...]
    hints: Hints
    spots: tuple[Spot, ...]
    marks: Marks
    picture: str | None

    def hears(self, types: frozenset[str]) -> bool:
        return not self.hints.listens.isdisjoint(types)

    @property
    def takes_keys(self) -> bool:
        return self.hears(KEYS) and not self.viewport.touch

    @cached_property
    def prose(self) -> str:
        return " \n".join(line.text for line in self.text)

    @cached_property
    def field(self) -> Box:
        """Where play is likeliest to be: the largest canvas or surface, else the window."""
        surfaces = [spot.box for spot in self.spots if spot.kind == "surface"]
        whole = (0, 0, self.viewport.width, self.viewport.height)
        return max([*self.hints.canvases, *surfaces], key=area, default=whole)


def middle(box: Box) -> Point:
    x, y = centre(box)
    return round(x), round(y)


def view_of(
    session: Session, text: tuple[ScreenText, ...], pictures: Pictures, words: Vocabulary
) -> View:
    """A screenshot is taken only where the elements do not tell what there is to aim at."""
    hints, viewport = session.hints, session.viewport
    spots = list(_element_spots(hints.controls, viewport))
    marks: Marks = {("row", row, ""): digest for row, digest in hints.rows.items()}
    for line in text:
        if not (TIME.search(line.text) or words.says("clock", line.text)):
            key = ("text", line.box[1] // BAND, wording(line.text))
            marks[key] = (marks.get(key), line.text)
    is_all_buttons = len(spots) >= BOARD_OF_BUTTONS
    is_plain = not hints.canvases and (hints.listens.isdisjoint(MOVES) or is_all_buttons)
    is_plain &= bool(spots)
    is_plain &= all(spot.kind != "handle" for spot in spots)
    is_plain &= is_all_buttons or all(spot.kind != "surface" for spot in spots)
    frame = None if is_plain else session.picture()
    if frame:
        image = pictures.image(frame)
        seen = _visual_spots(pictures, frame, text)
        spots += [each for each in seen if not _is_known(each.box, spots)]
        marks |= _band_marks(image, hints.canvases)
        lines = (Spot("text", line.box, middle(line.box), line.text, line.text) for line in text)
        spots += [each for each in lines if area(each.box) and not _is_known(each.box, spots)]
    return View(viewport, text, hints, tuple(spots), marks, frame)


def _element_spots(elements: Sequence[Element], viewport: Viewport) -> Iterator[Spot]:
    sized = [(area(element.box), element.box) for element in elements]
    for element in elements:
        size = area(element.box)
        inside = [box for each, box in sized if each < size and contains(element.box, box)]
        is_large = size > LARGE_SHARE * viewport.width * viewport.height
        is_surface = element.kind == "canvas" or len(inside) > 1
        kind = (
            "surface" if is_surface or (is_large and min(element.box[2:]) > 150) else element.kind
        )
        assert kind != "canvas"
        label = "" if is_surface else element.label
        yield Spot(kind, element.box, middle(element.box), label, element.looks)


def _is_known(box: Box, spots: Sequence[Spot]) -> bool:
    """Whether a spot stands for this box already. A surface stands for nothing on it."""
    return any(
        overlap(box, spot.box) > SAME_PLACE
        or (
            spot.kind != "surface"
            and (spot.kind != "region" or area(spot.box) < 12 * area(box))
            and shared_area(box, spot.box) > 0.8 * area(box)
            and (spot.kind != "region" or bool(spot.label))
        )
        for spot in spots
    )


def _visual_spots(pictures: Pictures, frame: str, text: Sequence[ScreenText]) -> list[Spot]:
    targets, image = find_targets(pictures, frame), pictures.image(frame)
    places: list[tuple[Literal["cell", "region"], Box, Point]] = [
        *(("cell", box, middle(box)) for each in targets.lattices for box in _cells(each)),
        *(("region", region.bounds, region.safe_point) for region in targets.regions),
    ]
    kinds = _kinds_of_look(image, [box for _, box, _ in places])
    spots = []
    for (kind, box, point), look in zip(places, kinds, strict=True):
        inside = [each.text for each in text if contains(padded(box, 4), (*middle(each.box), 1, 1))]
        label = " ".join(inside) if len(inside) <= 3 else ""
        spots.append(Spot(kind, box, point, label, f"{look} {label}"))
    return spots


def _cells(lattice: Lattice) -> list[Box]:
    width = lattice.column_centres[1] - lattice.column_centres[0]
    height = lattice.row_centres[1] - lattice.row_centres[0]
    return [(x - width // 2, y - height // 2, width, height) for x, y in aim_points(lattice)]


def _kinds_of_look(image: Image, boxes: Sequence[Box]) -> list[str]:
    """A name for each box that is the same for boxes that look alike."""
    known: list[tuple[str, np.ndarray]] = []
    names = []
    for box in boxes:
        crop = image[window(box, -min(box[2:]) // 5)]
        thumb = cv2.resize(crop, (4, 4), interpolation=cv2.INTER_AREA).astype(np.int16)
        name = next((n for n, each in known if np.abs(each - thumb).mean() < SAME_LOOKS), None)
        if name is None:
            name = bytes((thumb.mean(axis=(0, 1)) // 16).astype(np.uint8)).hex()
            name += "+" * sum(other.startswith(name) for other, _ in known)
            known.append((name, thumb))
        names.append(name)
    return names


def _band_marks(image: Image, canvases: Sequence[Box]) -> Marks:
    if not canvases:
        return {}
    coarse = np.ascontiguousarray(image[::3, ::3] >> 4)
    rows = range(0, coarse.shape[0], BAND // 3)
    return {("band", top, ""): zlib.crc32(coarse[top : top + BAND // 3].data) for top in rows}
