"""`playwitness.api.check`, in a browser that is already running."""

from pathlib import Path

from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game


def check_with(browser, path, config=None, **settings):
    game = one_game(Path(path))
    checker = Checker([game], config, settings)
    return checker.check(game, browser, checker.settings.clock, checker.judges)
