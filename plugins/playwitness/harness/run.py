"""The part of a pytest run that plays games. Under xdist, it runs in each worker."""

import pickle
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest
from execnet import Channel

from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.disk import TEMPORARY, held_folder, temporary_root
from playwitness.harness import allure_report
from playwitness.harness.collection import Collection
from playwitness.harness.fixtures import HANDED, RUN_PLUGIN
from playwitness.harness.item import test_playable
from playwitness.harness.receiving import Parcel, RemoteChecker
from playwitness.harness.recorder import RECORDER_PLUGIN, RESULT_FIELD, Recorder
from playwitness.harness.sending import Sender
from playwitness.harness.wording import as_text, headline, printable
from playwitness.harness.workers import has_remote_workers, refuse_what_cannot_travel, steal_work
from playwitness.hookspecs import Judges
from playwitness.intake.checker import Checker
from playwitness.intake.games import Game
from playwitness.intake.submission import Shard
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

BATCH = "playwitness_batch"
"""In a local worker's input: the batch whose cost cap it shares."""
RESULT = pytest.StashKey[Result]()


def start_run(
    config: pytest.Config, games: list[Game], collected: set[Path], options: Mapping[str, Any]
) -> None:
    register, typed = config.pluginmanager.register, config.option.game_shard
    batch, is_remote = getattr(config, "workerinput", {}).get(BATCH), has_remote_workers(config)
    needs_keys = not (is_remote or config.option.collectonly)
    checker = Checker(games, config.option.game_config, options, batch=batch, needs_keys=needs_keys)
    if shard := None if typed is None else Shard.parse(typed):
        checker.share_budget(shard.of)
    share = (shard or Shard(1, 1)).share(game.id for game in games)
    register(Collection(games, collected, share))
    register(GameRun(checker), RUN_PLUGIN)
    if hasattr(config, "workerinput"):
        # The controller has cleaned it. A replacement worker would erase the results so far.
        config.option.clean_alluredir = False
        return
    recorder = Recorder(checker, games, shard, writes_allure=is_remote)
    register(recorder, RECORDER_PLUGIN)
    steal_work(config, len(share), recorder.is_undecided)
    if is_remote:
        refuse_what_cannot_travel(config)
        register(Sender(config, checker, recorder.games))
    else:
        register(
            _Handing({HANDED: pickle.dumps((games, collected)), BATCH: checker.spending.batch})
        )


def start_remote_run(config: pytest.Config, channel: Channel, sent: str) -> None:
    held = ExitStack()
    folder = held.enter_context(held_folder(temporary_root(), TEMPORARY))
    config.add_cleanup(held.close)
    parcel = Parcel.model_validate_json(sent)
    games = [Game(game_id, Path()) for game_id in parcel.games]
    config.pluginmanager.register(Collection(games, set(), set(parcel.games)))
    checker = RemoteChecker(channel, parcel, folder)
    config.pluginmanager.register(GameRun(checker), RUN_PLUGIN)


class _Handing:
    def __init__(self, handed: dict[str, object]) -> None:
        self._handed = handed

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput.update(self._handed)


class GameRun:
    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.on_progress: Callable[[str], None] | None = None
        self._decided: dict[str, list[tuple[object, Result]]] = {}

    def verdict(
        self,
        item: pytest.Item,
        game: Game,
        browser: SealedBrowser,
        clock: VirtualClock,
        judges: Judges,
    ) -> Result:
        """Tests that ask about the same game with the same fixtures share one run."""
        asked, decided = (game, browser, clock, judges), self._decided.setdefault(game.id, [])
        result = next((result for known, result in decided if known == asked), None)
        if result is None:
            result = self.checker.check(*asked, self.on_progress)
            decided.append((asked, result))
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
