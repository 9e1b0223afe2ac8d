"""Finishes a level, and sees to it that there is a cascade to film."""

from collections.abc import Sequence

from playwitness.actors.scout import Plan
from playwitness_match3.players import LevelPlayer, Pick
from playwitness_match3.results import Pair, cascades
from playwitness_match3.sight import Board
from playwitness_match3.table import Table


class StandardPlayer(LevelPlayer):
    name = "match3-standard"

    def play(self, table: Table, pick: Pick) -> Plan:
        def cascade_first(table: Table, board: Board, pairs: Sequence[Pair]) -> Pair | None:
            sure = [pair for pair in pairs if cascades(board.projection.classes, pair)]
            return sure[0] if sure and not _has_cascaded(table) else pick(table, board, pairs)

        return super().play(table, cascade_first)


def _has_cascaded(table: Table) -> bool:
    emitted = ([each.type for each in turn.step.emissions] for turn in table.trial.turns)
    return any(types.count("puzzle.match-formed") > 1 for types in emitted)
