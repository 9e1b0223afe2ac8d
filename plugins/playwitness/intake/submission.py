"""What was handed in: games, and batch manifests that list games."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game, Row, absolute, distinct, find_games, game_at, game_paths
from playwitness.intake.tables import WORKBOOKS, is_table, mistake, read_table

COLUMNS = ("path", "model", "variant", "profile", "brief", "label")


class Shard(NamedTuple):
    number: int
    of: int

    @classmethod
    def parse(cls, typed: str) -> Self:
        found = re.fullmatch(r"(\d{1,6}) */ *(\d{1,6})", typed.strip())
        if not (found and 1 <= int(found[1]) <= int(found[2])):
            raise UsageError(f"{typed!r} is not a shard. Write I/N, from 1/4 to 4/4 for four.")
        return cls(int(found[1]), int(found[2]))

    def share(self, ids: Iterable[str]) -> set[str]:
        """Dealt out by id, so that every machine agrees whatever order it found the games in."""
        return set(sorted(ids)[self.number - 1 :: self.of])


def submitted(paths: Sequence[Path]) -> list[Game]:
    return distinct(gather(paths))


def gather(paths: Sequence[Path]) -> Iterator[Game]:
    """The games, before those that share a name are told apart."""
    for path in dict.fromkeys(paths):
        if path.suffix.lower() in WORKBOOKS and path.is_file():
            raise UsageError(f"{path} is a workbook. Save its sheet as CSV UTF-8, and name that.")
        if is_table(path):
            yield from listed_games(absolute(path))
        else:
            yield from (game_at(game.path) for game in find_games([path]))


def listed_games(manifest: Path) -> list[Game]:
    """A game that is not there keeps its place, so that a model's failure to write it counts."""
    games: dict[tuple[object, ...], Game] = {}
    for line, cells in read_table(manifest, COLUMNS):
        path = _located(manifest, line, cells.pop("path"))
        model, variant, profile, brief, label = (cells.pop(name, None) for name in COLUMNS[1:])
        row = Row(manifest, line, model, variant, profile and profile.lower(), brief, label, cells)
        for found in list(game_paths(path)) or [path]:
            game = game_at(found, row)
            if (first := games.setdefault(game.identity, game).row) and first is not row:
                raise mistake(manifest, line, f"it repeats line {first.line}. Delete one of them")
    if not any(os.path.lexists(game.path) for game in games.values()):
        raise UsageError(
            f"None of the games in {manifest} exists. A path counts from the manifest's own "
            f"folder, so the first is {next(iter(games.values())).path}."
        )
    return list(games.values())


def _located(manifest: Path, line: int, typed: str) -> Path:
    """A manifest that was written on Windows has backslashes."""
    if "\0" in typed or "\n" in typed:
        raise mistake(manifest, line, f"{typed!r} is not a path")
    return absolute(manifest.parent / os.path.expanduser(typed.replace("\\", "/")))  # noqa: PTH111
