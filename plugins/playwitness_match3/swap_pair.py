"""The one compound move: a model picks a legal swap by its id, and the plugin plays the pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from playwitness.hookspecs import Choose
from playwitness.vision.boxes import overlap
from playwitness.vision.targets import find_targets
from playwitness_contracts.base import Hash
from playwitness_contracts.selection import ActorSelection, Cell, ProtocolError
from playwitness_match3.grid import Position
from playwitness_match3.results import Pair
from playwitness_match3.sight import Board
from playwitness_match3.solver import SwapSet, swap_set
from playwitness_match3.table import Table

SAME_BOARD = 0.7
"""A lattice that overlaps the board by this much, and has its rows and columns, is the board."""


class SwapPair(ActorSelection):
    type: Literal["swap_pair"]
    target_set_hash: Hash
    candidate_set_hash: Hash
    candidate_id: Annotated[str, Field(pattern=r"^s[0-9]{2,3}$")]
    first_endpoint: Cell


@dataclass
class SwapOffer:
    swaps: SwapSet
    lattice_id: str | None
    name: str = "swap_pair"
    form: type[ActorSelection] = SwapPair
    instructions: str = (
        "- swap_pair: target_set_hash and candidate_set_hash (both copied from the view), "
        "candidate_id (one of `match3_swaps`), first_endpoint (the one of that candidate's "
        "`endpoints` to touch first). Every candidate is legal. The earlier ones are likelier "
        "to serve the objective.\n"
    )

    @property
    def candidates(self) -> dict[str, JsonValue]:
        listed: list[JsonValue] = [
            {
                "candidate_id": swap.candidate_id,
                "lattice_id": self.lattice_id,
                "endpoints": [_cell(each).model_dump() for each in swap.pair],
            }
            for swap in self.swaps.candidates
        ]
        return {"candidate_set_hash": self.swaps.hash, "match3_swaps": listed}

    def check(self, selection: ActorSelection) -> ProtocolError | None:
        assert isinstance(selection, SwapPair)
        if selection.candidate_set_hash != self.swaps.hash:
            message = "Copy `candidate_set_hash` from this view."
            return ProtocolError(code="stale_target_set", message=message)
        if self.pair(selection) is None:
            message = "Name a candidate of `match3_swaps`, and one of its two endpoints."
            return ProtocolError(code="unknown_target", message=message)
        return None

    def pair(self, selection: SwapPair) -> Pair | None:
        """In the order of play."""
        named = (s.pair for s in self.swaps.candidates if s.candidate_id == selection.candidate_id)
        orders = (order for a, b in named for order in ((a, b), (b, a)))
        return next((each for each in orders if _cell(each[0]) == selection.first_endpoint), None)


def picked_by(choose: Choose, table: Table, board: Board, pairs: Sequence[Pair]) -> Pair | None:
    """One of these legal pairs. A board with holes is not resolved, so it offers no choice."""
    swaps = swap_set(board.projection)
    if swaps.status != "resolved":
        return pairs[0]
    by_cells = {frozenset(swap.pair): swap for swap in swaps.candidates}
    offered = replace(swaps, candidates=tuple(by_cells[frozenset(pair)] for pair in pairs))
    offer = SwapOffer(offered, _lattice_id(table, board))
    selection = choose(table.trial, offer)
    return offer.pair(selection) if isinstance(selection, SwapPair) else None


def _lattice_id(table: Table, board: Board) -> str | None:
    grid = board.grid
    fitting = (
        each.id
        for each in find_targets(table.sight.pictures, board.frame.hash).lattices
        if (len(each.row_centres), len(each.column_centres)) == (grid.rows, grid.columns)
        and overlap(each.bounds, grid.bounds) > SAME_BOARD
    )
    return next(fitting, None)


def _cell(position: Position) -> Cell:
    return Cell(row=position[0] + 1, column=position[1] + 1)
