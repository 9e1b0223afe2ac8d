"""Keeps one record for each game, whatever became of its test, and fails the run by them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from playwitness.batch.results import (
    EARLIER_FILE,
    RESULTS_FILE,
    append_result,
    blocking,
    set_aside_results,
    sole_writer,
    sweep_output,
)
from playwitness.batch.shards import note_shard, shard_record
from playwitness.evidence.disk import TEMPORARY, sweep, temporary_root
from playwitness.harness import allure_report
from playwitness.harness.item import test_playable
from playwitness.harness.totals import spent, tally, where_to_look
from playwitness.harness.wording import as_text, printable, shown
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness.intake.submission import Shard
from playwitness.review.index import write_index
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

RECORDER_PLUGIN = "playwitness-recorder"
RESULT_FIELD = "playwitness_result"
"""The attribute of a test report that carries a result from a worker."""
UNPLAYED = "The run ended before this game. Run it again with --resume."
STOPPED = (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR)


class Recorder:
    """`writes_allure` is for remote workers, whose own Allure results would stay with them."""

    def __init__(
        self, checker: Checker, batch: Sequence[Game], shard: Shard | None, *, writes_allure: bool
    ) -> None:
        ids = [game.id for game in batch]
        share = shard.share(ids) if shard else set(ids)
        self.checker = checker
        self.games = [game for game in batch if game.id in share]
        self.results: list[Result] = []
        self.unplayed: list[Game] = []
        self.on_result: Callable[[Result], None] | None = None
        self.disk_failure: str | None = None
        """Why nothing more could be recorded."""
        self.records_unplayed = False
        """Whether a game that pytest never reached gets a record, unless the user stopped it."""
        self._shard = shard and shard_record(shard, ids, checker)
        self._writes_allure = writes_allure
        self._recorded: set[str] = set()
        self._seconds: dict[str, float] = {}
        self._by_test_name = {name: game for game in self.games for name in _test_names(game)}

    def game_of(self, nodeid: str) -> Game | None:
        """The game of a built-in test. Under xdist, its id is all that the controller has."""
        return self._by_test_name.get(nodeid.partition("::")[2])

    def is_undecided(self, nodeid: str) -> bool:
        return self.game_of(nodeid) is not None and nodeid not in self._recorded

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """An unwritable output folder is better met before the first game than after it."""
        try:
            if not session.config.option.collectonly:
                held = ExitStack()
                held.enter_context(sole_writer(self.checker.output_folder()))
                session.config.add_cleanup(held.close)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from error

    def pytest_report_header(self) -> str | None:
        return self.checker.estimate(len(self.games))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid in self._recorded:
            return
        if line := getattr(report, RESULT_FIELD, None):
            self._record(report.nodeid, Result.model_validate_json(line))
        elif report.failed and (game := self.game_of(report.nodeid)):
            cause = getattr(report.longrepr, "reprcrash", report.longrepr)
            self._record_lost(report.nodeid, game, f"The check could not be run: {cause}")

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        if not (game := self.game_of(crashitem)):
            return
        reason = (
            "The worker that was playing this game died, perhaps out of memory. "
            "Run it again with --resume."
        )
        if crashitem not in self._recorded:
            result = self._record_lost(crashitem, game, reason)
            if not self._writes_allure:
                allure_report.report_for_worker(crashitem, result)
            report.longrepr = as_text(result)
        # A failure in set-up is how pytest spells "error", as opposed to "failed".
        report.when = "setup"

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """After xdist has ended the workers, whose leavings are then free to be swept."""
        if session.config.option.collectonly:
            return
        sweep(temporary_root(), TEMPORARY)
        sweep_output(self.checker.settings.out)
        if not self.disk_failure:
            with suppress(pytest.exit.Exception), self._writing():
                self._finish(session)
        if self.disk_failure:
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR
        if session.exitstatus == pytest.ExitCode.OK and self.blocking():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.disk_failure:
            terminalreporter.line(self.disk_failure, red=True)
        if self.disk_failure or not self.results:
            return
        terminalreporter.section("playwitness")
        inconclusive = [each for each in self.results if each.outcome == "inconclusive"]
        for result in inconclusive:
            terminalreporter.line(as_text(result), yellow=True)
        records = printable(shown(self.checker.settings.out / RESULTS_FILE))
        counts = tally(Counter(result.outcome for result in self.results))
        terminalreporter.line(f"{counts}{spent(self.results)}; records in {records}")
        if len(self.results) > 1:
            terminalreporter.line(where_to_look(self.results))
        if inconclusive and not self.checker.settings.allow_inconclusive:
            terminalreporter.line(
                "An inconclusive game fails the run. Pass --game-allow-inconclusive to let it by.",
                red=True,
            )

    def blocking(self) -> list[Result]:
        return blocking(self.results, allow_inconclusive=self.checker.settings.allow_inconclusive)

    def _finish(self, session: pytest.Session) -> None:
        if not self.games:  # More shards than games.
            self._begin()
            if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
                session.exitstatus = pytest.ExitCode.OK
        decided = {result.game for result in self.results}
        self.unplayed = [game for game in self.games if game.id not in decided]
        if self.records_unplayed and session.exitstatus not in STOPPED:
            for game in self.unplayed:
                self._record_lost(game.id, game, UNPLAYED)
        if len(self.results) >= len(self.games):
            (self.checker.settings.out / EARLIER_FILE).unlink(missing_ok=True)
        self._write_index()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """To play on when nothing can be kept would waste the night, and any model's fee."""
        try:
            yield
        except (OSError, TesterError, UsageError) as error:
            self.disk_failure = printable(
                f"Stopped with {len(self.results)} of {len(self.games)} games recorded: "
                f"{error.__cause__ or error}. Make room in {self.checker.settings.out}, or make it "
                "writable, and run again with --resume."
            )
            pytest.exit(self.disk_failure, pytest.ExitCode.INTERNAL_ERROR)

    def _write_index(self) -> None:
        """With an index page, a folder that holds games would itself be taken for one."""
        out = self.checker.settings.out.resolve()
        holds_games = any(game.path.resolve().is_relative_to(out) for game in self.games)
        if self.results and not holds_games:
            write_index(out, self.results)

    def _record_lost(self, nodeid: str, game: Game, reason: str) -> Result:
        with self._writing():
            result = self.checker.refuse(game, TesterError("environment_error", printable(reason)))
        self._record(nodeid, result)
        return result

    def _begin(self) -> Path:
        """The last batch's records stay until this one has a first of its own."""
        out = self.checker.output_folder()
        if not self.results:
            self._seconds = {each.run_dir.name: each.seconds for each in set_aside_results(out)}
            note_shard(out, self._shard)
        return out

    def _record(self, nodeid: str, result: Result) -> None:
        with self._writing():
            out = self._begin()
            if result.run_dir.name in self._seconds:  # A kept decision keeps its whole record.
                result = result.model_copy(update={"seconds": self._seconds[result.run_dir.name]})
            append_result(out, result)
        self._recorded.add(nodeid)
        self.results.append(result)
        if self._writes_allure:
            allure_report.report_for_worker(nodeid, result)
        if self.on_result:
            self.on_result(result)


def _test_names(game: Game) -> set[str]:
    """pytest escapes an id that is not ASCII, unless the project has told it not to."""
    ids = (game.id, game.id.encode("unicode_escape").decode())
    return {f"{test_playable.__name__}[{each}]" for each in ids}
