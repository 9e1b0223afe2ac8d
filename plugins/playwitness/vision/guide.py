"""The picture that tells a model which id stands for which place."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from playwitness.vision.boxes import area, contains, padded, shared_area
from playwitness.vision.compare import window
from playwitness.vision.pictures import Image
from playwitness_contracts.recording import Box
from playwitness_contracts.targets import (
    Lattice,
    Point,
    Region,
    SpatialGrid,
    Target,
    VisualTargetSet,
)

GUIDE_VERSION = "1"
MARGIN = 28
"""Around the frame: it holds the grid's numbers, and the labels of things at the edge."""
CONTAINER_RATIO = 3  # A box around two things this much smaller is a panel, not a control.
NESTED_SHARE = 0.95
NESTED_RATIO = 5  # Nested boxes nearer in area than this outline one thing twice.
GRID_OPACITY = 0.35  # Plain to see, while the game can still be read under it.
DOT_RADIUS = 4
LABEL_GAP = 3

Colour = tuple[int, int, int]
BLACK, WHITE, GREY = (0, 0, 0), (255, 255, 255), (48, 48, 48)
CYAN, YELLOW, MAGENTA = (255, 255, 0), (0, 255, 255), (255, 110, 255)
FONT, FONT_SCALE, LABEL_HEIGHT = cv2.FONT_HERSHEY_SIMPLEX, 0.5, 18


def visible_targets(targets: VisualTargetSet) -> tuple[Target, ...]:
    """The set in its own order, without panels and second outlines."""
    regions = [each for each in targets.regions if not _is_container(each, targets.regions)]
    kept = [each for each in regions if not any(_yields_to(each, other) for other in regions)]
    return tuple(each for each in targets.targets if not isinstance(each, Region) or each in kept)


def draw_guide(frame: Image, visible: Sequence[Target]) -> Image:
    """The frame within a margin, with these targets marked on it."""
    clean = np.pad(frame, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)), constant_values=GREY[0])
    guide = clean.copy()
    primary = [each for each in visible if not isinstance(each, SpatialGrid)]
    labels = [
        box for each in visible if isinstance(each, SpatialGrid) for box in _grid(guide, each)
    ]
    for target in sorted(primary, key=lambda each: -area(each.bounds)):
        box = _shifted(target.bounds)
        guide[window(box)] = clean[window(box)]
        _outline(guide, box, CYAN if isinstance(target, Region) else MAGENTA)
    labels += [box for each in primary if isinstance(each, Lattice) for box in _rulers(guide, each)]
    _name_regions(guide, [each for each in primary if isinstance(each, Region)], labels)
    return guide


def label_boxes(regions: Sequence[Region], size: Point, taken: Sequence[Box] = ()) -> list[Box]:
    """Where each region's id goes, in a guide of this width and height."""
    dots = [padded(_shifted((*each.safe_point, 1, 1)), DOT_RADIUS + 2) for each in regions]
    outlines, placed = [_shifted(each.bounds) for each in regions], list[Box]()

    def harm(box: Box) -> tuple[int, ...]:
        on_dots, on_labels, on_targets = (
            sum(shared_area(box, other) for other in others)
            for others in (dots, (*taken, *placed), outlines)
        )
        return not contains((0, 0, *size), box), on_dots, on_labels, 4 * on_targets // area(box)

    for region in regions:
        placed.append(min(_label_places(region), key=harm))
    return placed


def _is_container(region: Region, regions: Sequence[Region]) -> bool:
    small = (each for each in regions if CONTAINER_RATIO * area(each.bounds) <= area(region.bounds))
    return sum(contains(region.bounds, each.bounds) for each in small) > 1


def _yields_to(region: Region, other: Region) -> bool:
    def rank(each: Region) -> tuple[bool, int, str]:
        return each.source == "contour", area(each.bounds), each.id

    small, large = sorted((area(region.bounds), area(other.bounds)))
    is_nested = shared_area(region.bounds, other.bounds) >= NESTED_SHARE * small
    return is_nested and large <= NESTED_RATIO * small and rank(other) > rank(region)


def _grid(guide: Image, grid: SpatialGrid) -> list[Box]:
    left, top, width, height = _shifted(grid.bounds)
    inside = guide[window((left, top, width, height))]
    lined = inside.copy()
    for colour, offset in ((WHITE, 0), (BLACK, 1)):  # One of the two shows on any backdrop.
        for count in range(1, len(grid.column_centres)):
            lined[:, count * width // len(grid.column_centres) + offset] = colour
        for count in range(1, len(grid.row_centres)):
            lined[count * height // len(grid.row_centres) + offset] = colour
    inside[:] = cv2.addWeighted(lined, GRID_OPACITY, inside, 1 - GRID_OPACITY, 0)
    names: list[tuple[str, Point]] = [(grid.id, (MARGIN // 2 + 3, MARGIN // 2))]
    names += [(str(n), (x + left, MARGIN // 2)) for n, x in enumerate(grid.column_centres, 1)]
    names += [(str(n), (MARGIN // 2, y + top)) for n, y in enumerate(grid.row_centres, 1)]
    return [_label(guide, text, _box_around(text, at), WHITE, GREY) for text, at in names]


def _rulers(guide: Image, lattice: Lattice) -> list[Box]:
    left, top = _shifted(lattice.bounds)[:2]
    beside, above = left - MARGIN // 2, top - LABEL_HEIGHT // 2 - LABEL_GAP
    names = [(str(n), (x + MARGIN, above)) for n, x in enumerate(lattice.column_centres, 1)]
    names += [(str(n), (beside, y + MARGIN)) for n, y in enumerate(lattice.row_centres, 1)]
    names.append((lattice.id, (beside - LABEL_GAP, above)))
    return [_label(guide, text, _box_around(text, at), MAGENTA, BLACK) for text, at in names]


def _name_regions(guide: Image, regions: Sequence[Region], taken: Sequence[Box]) -> None:
    """Leaders, then labels, then dots: each may cover only what matters less."""
    boxes = label_boxes(regions, (guide.shape[1], guide.shape[0]), taken)
    dots = [_shifted((*each.safe_point, 1, 1))[:2] for each in regions]
    for (left, top, width, height), dot in zip(boxes, dots, strict=True):
        for colour, thickness in ((BLACK, 2), (CYAN, 1)):
            cv2.line(guide, (left + width // 2, top + height // 2), dot, colour, thickness)
    for region, box in zip(regions, boxes, strict=True):
        _label(guide, region.id, box, CYAN, BLACK)
    for dot in dots:
        cv2.circle(guide, dot, DOT_RADIUS + 1, BLACK, cv2.FILLED)
        cv2.circle(guide, dot, DOT_RADIUS - 1, YELLOW, cv2.FILLED)


def _label_places(region: Region) -> Iterator[Box]:
    """Outside each edge, the one nearest the safe point first; then slid along the edges."""
    left, top, width, height = padded(_shifted(region.bounds), LABEL_GAP)
    x, y, wide, high = _box_around(region.id, _shifted((*region.safe_point, 1, 1))[:2])
    for slide in (0, 1, -1):
        along, down = x + slide * wide, y + slide * high
        places = (
            (along, top - high),
            (along, top + height),
            (left - wide, down),
            (left + width, down),
        )
        for place in sorted(places, key=lambda at: abs(at[0] - x) + abs(at[1] - y)):
            yield *place, wide, high


def _shifted(box: Box) -> Box:
    return box[0] + MARGIN, box[1] + MARGIN, box[2], box[3]


def _outline(guide: Image, box: Box, colour: Colour) -> None:
    cv2.rectangle(guide, padded(box, 2), BLACK)
    cv2.rectangle(guide, padded(box, 1), colour)


def _box_around(text: str, centre: Point) -> Box:
    width = cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0] + 4
    return centre[0] - width // 2, centre[1] - LABEL_HEIGHT // 2, width, LABEL_HEIGHT


def _label(guide: Image, text: str, box: Box, ink: Colour, paper: Colour) -> Box:
    cv2.rectangle(guide, box, paper, cv2.FILLED)
    cv2.putText(guide, text, (box[0] + 2, box[1] + 13), FONT, FONT_SCALE, ink, 1, cv2.LINE_AA)
    return box
