"""The part of a pytest run that plays games. Under xdist, it runs in each worker."""

from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any

import pytest

from playwitness.browser.sealed import SealedBrowser
from playwitness.harness import allure_report
from playwitness.harness.collection import Collection
from playwitness.harness.fixtures import RUN_PLUGIN
from playwitness.harness.item import test_playable
from playwitness.harness.recorder import RECORDER_PLUGIN, RESULT_FIELD, Recorder
from playwitness.harness.wording import as_text, headline, printable
from playwitness.hookspecs import Judge
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

RESULT = pytest.StashKey[Result]()


def start_run(
    config: pytest.Config, games: list[Game], collected: set[Path], options: Mapping[str, Any]
) -> None:
    checker = Checker(games, config.option.game_config, options)
    config.pluginmanager.register(Collection(games, collected))
    config.pluginmanager.register(GameRun(checker), RUN_PLUGIN)
    if hasattr(config, "workerinput"):
        # The controller has cleaned it. A replacement worker would erase the results so far.
        config.option.clean_alluredir = False
    else:
        _refuse_remote_workers(config)
        config.pluginmanager.register(Recorder(checker, games), RECORDER_PLUGIN)


class GameRun:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.on_progress: Callable[[str], None] | None = None
        self._decided: list[tuple[object, Result]] = []

    def verdict(
        self,
        item: pytest.Item,
        game: Game,
        browser: SealedBrowser,
        clock: VirtualClock,
        judges: tuple[Judge, Judge],
    ) -> Result:
        """Tests that ask about the same game with the same fixtures share one run."""
        asked = (game, browser, clock, judges)
        result = next((result for known, result in self._decided if known == asked), None)
        if result is None:
            result = self.checker.check(*asked, self.on_progress)
            self._decided.append((asked, result))
        item.stash[RESULT] = result
        if result.outcome == "tester_error":
            raise TesterError(result.subtype or "", headline(result))
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        result = item.stash.get(RESULT, None)
        if result and getattr(item, "function", None) is test_playable:
            if report.when == "setup":
                _attach(item, report, result)
            if report.failed and report.when != "teardown":
                report.longrepr = as_text(result)
        return report


def _attach(item: pytest.Item, report: pytest.TestReport, result: Result) -> None:
    setattr(report, RESULT_FIELD, result.model_dump_json())
    to_allure = item.config.getoption("allure_report_dir", None)
    to_junit = item.config.getoption("xmlpath", None)
    frames = allure_report.key_frames(result) if to_allure or to_junit else []
    item.user_properties += [
        ("outcome", result.outcome),
        ("subtype", result.subtype or ""),
        ("run_dir", printable(str(result.run_dir))),
        *(("attachment", printable(str(path))) for _, path in frames),
    ]
    if to_allure:
        allure_report.describe(result, frames)


def _refuse_remote_workers(config: pytest.Config) -> None:
    for worker in config.getoption("tx", None) or ():
        if not worker.rpartition("*")[2].startswith("popen"):
            raise UsageError(
                f"The worker {worker} is remote, and its run folders would not come back. "
                "Use -n, and run pytest on each machine with its share of the games."
            )
