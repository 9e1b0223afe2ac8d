"""playwitness from Python: check a game, or play it by hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwitness.browser.sealed import SealedBrowser
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import one_game
from playwitness.intake.settings import load_settings
from playwitness.play import Play, Seen, play_game
from playwitness_contracts.result import Result

__all__ = ["Play", "Result", "Seen", "UsageError", "check", "open_game"]


def check(path: str | Path, *, config: str | Path | None = None, **settings: Any) -> Result:
    """Decide one game. Any setting can be a keyword, such as `profile`, `seed` or `out`.

    Every outcome is returned, a tester error included. A wrong path or setting raises `UsageError`.
    """
    game = one_game(Path(path))
    checker = Checker([game], Path(config) if config else None, settings)
    with SealedBrowser() as browser:
        return checker.check(game, browser, checker.settings.clock, checker.judges)


@contextmanager
def open_game(
    path: str | Path, *, config: str | Path | None = None, **settings: Any
) -> Iterator[Play]:
    """Open a game with its time frozen. `seed`, `viewport` and `root` are the usual keywords."""
    game = one_game(Path(path))
    loaded = load_settings(Path(config) if config else None, settings, [game])
    with SealedBrowser() as browser, play_game(game, loaded, browser, loaded.clock) as play:
        yield play
