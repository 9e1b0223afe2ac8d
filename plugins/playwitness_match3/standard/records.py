"""What the kit's probes report. The field names are the kit's."""

from typing import Annotated, Any, Self

from pydantic import Field, StrictInt, StrictStr

from playwitness_contracts.base import Record
from playwitness_match3.grid import Position

Token = StrictStr | StrictInt
"""Opaque: it is only ever compared."""
Colour = Annotated[str, Field(pattern=r"^#[0-9A-Fa-f]{6}$")]


class Cell(Record):
    row: int
    column: int

    @classmethod
    def of(cls, at: Position) -> Self:
        return cls(row=at[0], column=at[1])

    @property
    def at(self) -> Position:
        return self.row, self.column


class Piece(Record):
    piece_id: Token
    kind_token: Token


Board = tuple[tuple[Piece | None, ...], ...]


class Run(Record):
    axis: str
    cells: tuple[Cell, ...]


class Fall(Record):
    piece_id: Token
    start: Cell = Field(alias="from")
    to: Cell


class Refill(Fall):
    kind_token: Token


class Round(Record):
    before: Board
    runs: tuple[Run, ...]
    matched_piece_ids: tuple[Token, ...]
    matched_cells: tuple[Cell, ...]
    after_clear: Board
    gravity_moves: tuple[Fall, ...]
    refills: tuple[Refill, ...]
    after_fall: Board


class Transaction(Record):
    transaction_id: Token
    move_id: Token | None
    pair: tuple[Cell, Cell]
    board_before: Board
    board_after_swap: Board
    rounds: tuple[Round, ...]
    final_board: Board
    pending_terminal: str | None
    transaction_hash: str


class Part(Record):
    x: float
    y: float
    alpha: float
    color: Colour


class Core(Part):
    radius: float


class Ring(Core):
    line_width: float


class Shard(Part):
    angle: float
    distance: float
    size: float


class EffectView(Record):
    effect_id: str
    transaction_id: Any
    cascade_index: int
    piece_id: Any
    cell: Cell
    kind_token: Any
    progress: float
    core: Core
    ring: Ring
    shards: tuple[Shard, ...]


class Receipt(Record):
    render_seq: int
    transaction_id: Any
    cascade_index: int | None
    effect_view_hash: str | None
    effect_ids: tuple[str, ...]
    core_count: int
    ring_count: int
    shard_count: int
    context: dict[str, Any]


class PaletteEntry(Record):
    kind_token: Any
    color: Colour


class Palette(Record):
    entries: tuple[PaletteEntry, ...]
    palette_hash: str


class Canvas(Record):
    width: int
    height: int
    scale: int | None
    box: dict[str, float]


class Producer(Record):
    identity: dict[str, Any]
    geometry: dict[str, Any]
    canvas: Canvas


class Report(Record):
    """One reading of both probes. What the game made stays plain: a slip in it is the game's."""

    failure: str | None = None
    registered: tuple[str, ...] = ()
    is_kit: bool = True
    """Every probe was registered by the kit's own file."""
    producer: Producer | None = None
    state: Any = None
    timeline: dict[str, Any] | None = None
    palette: Palette | None = None
    locked: bool = False
    transaction: dict[str, Any] | None = None
    elapsed_ms: float = 0
    phase: str = "idle"
    """Diagnostic: no gate passes or fails by it."""
    effect_views: tuple[Any, ...] = ()
    receipt: Receipt | None = None

    def told(self, name: str) -> Any:
        """A field of the game's own state."""
        return self.state.get(name) if isinstance(self.state, dict) else None

    def has_selected(self, cell: Position) -> bool:
        return bool(self.told("selection") == Cell.of(cell).model_dump())


def kinds_of(board: Board) -> list[list[str | None]]:
    """As the solver takes them."""
    return [[repr(piece.kind_token) if piece else None for piece in line] for line in board]


def pieces_of(board: Board) -> dict[Position, Piece]:
    return {
        (row, column): piece
        for row, line in enumerate(board)
        for column, piece in enumerate(line)
        if piece
    }
