"""playwitness from Python: check a game, or play it by hand."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from playwitness.browser.sealed import SealedBrowser
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import absolute, game_at, one_game
from playwitness.intake.settings import load_settings
from playwitness.play import Play, Seen, play_game
from playwitness.writer.choosing import checker_with_writer
from playwitness.writer.loop import Order, generate
from playwitness_contracts.result import Result

__all__ = ["Play", "Result", "Seen", "UsageError", "check", "create", "modify", "open_game"]


def check(path: str | Path, *, config: str | Path | None = None, **settings: Any) -> Result:
    """Decide one game. Any setting can be a keyword, such as `profile`, `seed` or `out`.

    Every outcome is returned, a tester error included. A wrong path or setting raises `UsageError`.
    """
    game = one_game(Path(path))
    checker = Checker([game], Path(config) if config else None, settings)
    with SealedBrowser() as browser:
        return checker.check(game, browser, checker.settings.clock, checker.judges)


def create(path: str | Path, brief: str, **keywords: Any) -> Result:
    """Have a writer make a game in this folder, and decide it. See `result.generation` too.

    Keywords: `writer` or `writer_command`, `locked` (paths), `config`, and any setting.
    """
    return _write("create", Path(path), brief, **keywords)


def modify(path: str | Path, brief: str, **keywords: Any) -> Result:
    """As `create`, for a change to the game that the folder holds."""
    return _write("modify", Path(path), brief, **keywords)


def _write(
    kind: Literal["create", "modify"],
    folder: Path,
    brief: str,
    *,
    writer: str | None = None,
    writer_command: str | None = None,
    locked: Iterable[str] = (),
    config: str | Path | None = None,
    **settings: Any,
) -> Result:
    games, file = [game_at(absolute(folder))], Path(config) if config else None
    checker = checker_with_writer(games, file, settings, writer, writer_command)
    with SealedBrowser() as browser:
        return generate(folder, Order(kind, brief, locked=tuple(locked)), checker, browser)


@contextmanager
def open_game(
    path: str | Path, *, config: str | Path | None = None, **settings: Any
) -> Iterator[Play]:
    """Open a game with its time frozen. `seed`, `viewport` and `root` are the usual keywords."""
    game = one_game(Path(path))
    loaded = load_settings(Path(config) if config else None, settings, [game])
    with SealedBrowser() as browser, play_game(game, loaded, browser, loaded.clock) as play:
        yield play
