"""Places worth aiming at, proposed from one picture. They aid play and are never evidence."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from playwitness_contracts.base import Hash, Record, content_hash
from playwitness_contracts.recording import Box

MAX_LATTICES = 4  # A board, a second board, a palette and a keypad.
MAX_REGIONS = 24  # More cannot be told apart at a glance.
MIN_LATTICE_SIDE = 3  # Two in a line are not yet a regular layout.
MAX_LATTICE_SIDE = 12  # Finer than this is a drawing surface, which the fallback grid serves.

Point = tuple[int, int]
Centres = Annotated[
    tuple[int, ...], Field(min_length=MIN_LATTICE_SIDE, max_length=MAX_LATTICE_SIDE)
]


class Lattice(Record):
    """A board or another regular layout."""

    kind: Literal["lattice"] = "lattice"
    id: str
    bounds: Box
    column_centres: Centres
    row_centres: Centres
    observed_cells: tuple[tuple[int, int], ...]
    """Row and column, from 1 and row-major, of each cell in which something was seen."""
    coverage_permille: int

    @model_validator(mode="after")
    def _cells_agree(self) -> Self:
        rows, columns, cells = len(self.row_centres), len(self.column_centres), self.observed_cells
        if list(cells) != sorted(set(cells)):
            raise ValueError("observed_cells must be unique and row-major")
        if not all(1 <= row <= rows and 1 <= column <= columns for row, column in cells):
            raise ValueError("an observed cell is outside the lattice")
        if self.coverage_permille != 1000 * len(cells) // (rows * columns):
            raise ValueError("coverage_permille does not agree with observed_cells")
        return self


class Region(Record):
    """A button, an icon or a card."""

    kind: Literal["region"] = "region"
    id: str
    bounds: Box
    safe_point: Point
    """The point farthest from its visible edge."""
    source: Literal["contour", "colour"]


class SpatialGrid(Record):
    """Even cells over the whole frame, for hitboxes that do not show."""

    kind: Literal["spatial_grid"] = "spatial_grid"
    id: Literal["g01"] = "g01"
    bounds: Box
    column_centres: tuple[int, ...]
    row_centres: tuple[int, ...]
    fallback_only: Literal[True] = True


Target = Annotated[Lattice | Region | SpatialGrid, Field(discriminator="kind")]


class Generator(Record):
    id: Literal["opencv-visual-targets"] = "opencv-visual-targets"
    version: str
    config_hash: Hash


class VisualTargetSet(Record):
    schema_version: Literal["visual-targets-1"] = "visual-targets-1"
    source_frame_hash: Hash
    viewport: tuple[int, int]
    """The picture's width and height."""
    generator: Generator
    targets: tuple[Target, ...]
    """Lattices, then regions, then the grid; each kind by centre y, centre x and bounds."""

    @property
    def lattices(self) -> tuple[Lattice, ...]:
        return tuple(target for target in self.targets if isinstance(target, Lattice))

    @property
    def regions(self) -> tuple[Region, ...]:
        return tuple(target for target in self.targets if isinstance(target, Region))

    @property
    def target_set_hash(self) -> str:
        return content_hash(["visual-target-set", self.model_dump(mode="json")])

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if len(self.lattices) > MAX_LATTICES or len(self.regions) > MAX_REGIONS:
            raise ValueError(f"at most {MAX_LATTICES} lattices and {MAX_REGIONS} regions")
        ids = [f"l{n:02}" for n, _ in enumerate(self.lattices, 1)]
        ids += [f"r{n:02}" for n, _ in enumerate(self.regions, 1)]
        if [target.id for target in self.targets] != [*ids, "g01"]:
            raise ValueError("ids must run l01.., r01.. and end with the one grid, g01")
        for target in self.targets:
            left, top, width, height = target.bounds
            spare = (self.viewport[0] - left - width, self.viewport[1] - top - height)
            if min(left, top, *spare) < 0:
                raise ValueError(f"target {target.id} is outside the viewport")
        return self
