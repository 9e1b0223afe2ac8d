"""Proposing places to aim at, from a picture's pixels alone."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from playwitness.vision.boxes import area, centre, contains, overlap, padded
from playwitness.vision.lattices import Board, find_boards
from playwitness.vision.pictures import Pictures
from playwitness.vision.shapes import Shape, find_shapes
from playwitness.vision.target_config import CONFIG
from playwitness_contracts.base import content_hash
from playwitness_contracts.recording import Box
from playwitness_contracts.targets import (
    MAX_REGIONS,
    Generator,
    Lattice,
    Point,
    Region,
    SpatialGrid,
    Target,
    VisualTargetSet,
)

GENERATOR = Generator(version="1", config_hash=content_hash(CONFIG))
_FOUND = WeakKeyDictionary[Pictures, dict[str, VisualTargetSet]]()


def find_targets(pictures: Pictures, digest: str) -> VisualTargetSet:
    """The same picture always gives the same set, and a scout often sees one again."""
    found = _FOUND.setdefault(pictures, {})
    if digest not in found:
        found[digest] = _find(pictures, digest)
    return found[digest]


def _find(pictures: Pictures, digest: str) -> VisualTargetSet:
    image = pictures.image(digest)
    height, width = image.shape[:2]
    shapes = find_shapes(image)
    boards = find_boards([shape.box for shape in shapes], (0, 0, width, height))
    boards.sort(key=lambda board: _order(board.bounds))
    regions = sorted(_best_regions(shapes, boards, width * height), key=lambda s: _order(s.box))
    return VisualTargetSet(
        source_frame_hash=digest,
        viewport=(width, height),
        generator=GENERATOR,
        targets=(
            *(_lattice(f"l{n:02}", board) for n, board in enumerate(boards, 1)),
            *(_region(f"r{n:02}", shape) for n, shape in enumerate(regions, 1)),
            _grid(width, height),
        ),
    )


def aim_points(target: Target) -> tuple[Point, ...]:
    """A region's safe point, or the centre of every cell, row by row."""
    if isinstance(target, Region):
        return (target.safe_point,)
    return tuple((x, y) for y in target.row_centres for x in target.column_centres)


def _order(box: Box) -> tuple[float, float, Box]:
    x, y = centre(box)
    return y, x, box


def _best_regions(shapes: Sequence[Shape], boards: Sequence[Board], frame: int) -> list[Shape]:
    """Solid shapes before ragged ones, and large before small."""
    covered = [padded(board.bounds, CONFIG.board_rim) for board in boards]
    fit = [
        shape
        for shape in shapes
        if min(shape.box[2:]) >= CONFIG.min_region_side
        and area(shape.box) <= CONFIG.max_region_share * frame
        and not any(contains(bounds, shape.box) for bounds in covered)
        and shape.pixels >= CONFIG.min_region_area
    ]
    kept: list[Shape] = []
    for shape in sorted(fit, key=lambda s: s.pixels < CONFIG.solid_fill * area(s.box)):
        if all(overlap(shape.box, other.box) <= CONFIG.max_region_overlap for other in kept):
            kept.append(shape)
        if len(kept) == MAX_REGIONS:
            break
    return kept


def _lattice(name: str, board: Board) -> Lattice:
    return Lattice(
        id=name,
        bounds=board.bounds,
        column_centres=board.columns,
        row_centres=board.rows,
        observed_cells=board.cells,
        coverage_permille=1000 * len(board.cells) // (len(board.rows) * len(board.columns)),
    )


def _region(name: str, shape: Shape) -> Region:
    return Region(id=name, bounds=shape.box, safe_point=shape.safe_point(), source=shape.source)


def _grid(width: int, height: int) -> SpatialGrid:
    return SpatialGrid(
        bounds=(0, 0, width, height),
        column_centres=_centres(width, CONFIG.grid_cell[0]),
        row_centres=_centres(height, CONFIG.grid_cell[1]),
    )


def _centres(length: int, cell: float) -> tuple[int, ...]:
    count = max(1, round(length / cell))
    return tuple(int((index + 0.5) * length / count) for index in range(count))
