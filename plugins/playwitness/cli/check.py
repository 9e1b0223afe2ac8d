"""`playwitness check`: the pytest run, with our own display and an exit status from the records."""

import io
import os
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest

from playwitness.cli.display import Display
from playwitness.cli.status import EXIT_STATUS, INTERRUPTED
from playwitness.harness.fixtures import RUN_PLUGIN
from playwitness.harness.recorder import RECORDER_PLUGIN
from playwitness.intake.games import Game, find_games

INI = Path(__file__).with_name("check.ini")
HARNESS = INI.parent.with_name("harness")
PLUGINS = ("playwitness.harness.plugin", "xdist.plugin", "allure_pytest.plugin", "no:cacheprovider")
MAX_DEFAULT_WORKERS = 4
"""Each worker has a browser of its own, which can take a gigabyte."""


def check(
    paths: Sequence[Path],
    options: Mapping[str, Any],
    pytest_arguments: Sequence[str],
    workers: int | None,
    as_json: bool,
) -> int:
    games = find_games(paths)
    if workers is None:
        workers = min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)
    arguments = [*_arguments(paths, options, min(workers, len(games))), *pytest_arguments]
    _forget_the_projects_pytest()
    with Display(len(games), as_json) as display, redirect_stdout(io.StringIO()) as log:
        front = _Front(display)
        status = pytest.main(arguments, plugins=[front])
    if status == pytest.ExitCode.USAGE_ERROR:
        return EXIT_STATUS["usage"]
    if status == pytest.ExitCode.INTERRUPTED:
        display.problem("Interrupted.")
        return INTERRUPTED
    return front.finish(games, log.getvalue())


class _Front:
    """A pytest plugin that passes what happens on to the display."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._recorder: Any = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager
        run: Any = plugins.get_plugin(RUN_PLUGIN)
        run.on_progress = self._display.progress
        self._recorder = plugins.get_plugin(RECORDER_PLUGIN)
        self._recorder.on_result = self._display.result

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._display.started(self._recorder.game_of(nodeid).id)

    def finish(self, games: Sequence[Game], log: str) -> int:
        """A game that pytest never reached still gets its record."""
        if self._recorder is None or len(self._recorder.results) < len(games):
            self._display.problem(log)
        if self._recorder is None:
            return EXIT_STATUS["tester_error"]
        self._recorder.record_unplayed(games)
        self._display.summary(self._recorder.results)
        outcomes = {result.outcome for result in self._recorder.blocking()}
        worst = (each for each in ("tester_error", "reject", "inconclusive") if each in outcomes)
        return EXIT_STATUS[next(worst, "accept")]


def _arguments(paths: Sequence[Path], options: Mapping[str, Any], workers: int) -> list[str]:
    arguments = [str(HARNESS / "item.py"), "-c", str(INI), f"--rootdir={HARNESS}"]
    arguments += [f"--confcutdir={HARNESS}", f"-n{workers if workers > 1 else 0}"]
    arguments += [word for plugin in PLUGINS for word in ("-p", plugin)]
    for name, given in {**options, "path": list(paths)}.items():
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                arguments.append(f"--game-{name}")
            elif value is not None and value is not False:
                arguments.append(f"--game-{name}={value}")
    return arguments


def _forget_the_projects_pytest() -> None:
    """Through the environment, because the workers must forget too."""
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
