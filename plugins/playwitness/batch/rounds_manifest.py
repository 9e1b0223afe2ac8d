"""The five games of a round that a generator has already written, from a batch manifest."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from playwitness.batch.ledger import folded, listed
from playwitness.batch.ledger_lines import FIXES, parse_record
from playwitness.batch.rounds import Attempt, RoundPlan
from playwitness.browser.sealed import SealedBrowser
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game, is_game
from playwitness.intake.submission import submitted
from playwitness.intake.tables import misspelling
from playwitness_contracts.result import Result

FIGURES = ("cost", "tokens_out", "wall_seconds", "finished", "repairs")
GROUPED = re.compile(r"\d{1,3}\.000")
"""Thousands in some spreadsheets, though it would parse as a small whole number."""


@dataclass(frozen=True)
class Written:
    game: Game
    model: str
    variant: str
    reported: Attempt
    """What the generator says that the game took."""

    @classmethod
    def of(cls, game: Game, manifest: Path) -> Self:
        if (row := game.row) is None:
            raise UsageError(
                f"{manifest} is not a batch manifest. Name a CSV or JSON Lines file with the "
                "columns path, model and variant."
            )
        where = f"{manifest}, line {row.line}"
        if not row.model or not row.variant:
            raise UsageError(f"{where}: a game of a round needs a model and a variant. Add them.")
        if slip := misspelling(row.extra, FIGURES):
            raise UsageError(f"{where}: {slip}.")
        cells = {name: row.extra[name] for name in FIGURES if row.extra.get(name)}
        reported = _reported(cells, where)
        if reported.finished and not _exists(game):
            raise UsageError(
                f"{where}: there is no game at {game.path}. Correct the path or, if the model "
                "wrote no game, set finished to false so that it counts as a failure."
            )
        return cls(game, row.model, row.variant, reported)

    def attempt(self, check: Callable[[Game], Result]) -> Attempt:
        return replace(self.reported, result=check(self.game) if _exists(self.game) else None)


def already_written(
    manifest: Path, config: Path | None, options: Mapping[str, Any], browser: SealedBrowser
) -> RoundPlan:
    written = written_games(manifest)
    checker = Checker([each.game for each in written], config, options)

    def check(game: Game) -> Result:
        return checker.check(game, browser, checker.settings.clock, checker.judges)

    makers = [(each.variant, partial(each.attempt, check)) for each in written]
    return RoundPlan(written[0].model, makers, checker)


def written_games(manifest: Path) -> list[Written]:
    written = [Written.of(game, manifest) for game in submitted([manifest])]
    if len(models := folded(each.model for each in written)) > 1:
        raise UsageError(f"{manifest} has the models {listed(models)}. A round is on one model.")
    return written


def _exists(game: Game) -> bool:
    return game.path.exists() and is_game(game.path)


def _reported(cells: dict[str, str], where: str) -> Attempt:
    """The cells are read as the ledger's fields of the same names, before any game is played."""
    if GROUPED.fullmatch(tokens := cells.get("tokens_out", "")):
        raise UsageError(f"{where}: tokens_out is {tokens}. {FIXES['tokens_out']}.")
    unplayed = {"run_id": "r1", "decision": "fix", "pass_gate": False, "finished": True}
    record = parse_record({**unplayed, **cells}, where)
    return Attempt(
        result=None,
        finished=record.finished,
        cost=record.cost,
        earlier_seconds=record.wall_seconds or 0,
        tokens_out=record.tokens_out,
        repairs=record.repairs,
    )
