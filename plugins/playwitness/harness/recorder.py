"""Keeps one record for each game, whatever became of its test, and fails the run by them."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import pytest

from playwitness.harness import allure_report
from playwitness.harness.item import test_playable
from playwitness.harness.wording import OUTCOME_WORDS, as_text, printable, shown
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness.review.index import INDEX, is_index, write_index
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

RECORDER_PLUGIN = "playwitness-recorder"
RESULT_FIELD = "playwitness_result"
"""The attribute of a test report that carries a result from a worker."""
RESULTS_FILE = "results.jsonl"


class Recorder:
    def __init__(self, checker: Checker, games: Iterable[Game]) -> None:
        self.checker = checker
        self.results: list[Result] = []
        self.on_result: Callable[[Result], None] | None = None
        self._recorded: set[str] = set()
        self._games = list(games)
        self._by_test_name = {name: game for game in self._games for name in _test_names(game)}

    def game_of(self, nodeid: str) -> Game | None:
        """The game of a built-in test. Under xdist, its id is all that the controller has."""
        return self._by_test_name.get(nodeid.partition("::")[2])

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """An unwritable output folder is better met before the first game than after it."""
        try:
            if not session.config.option.collectonly:
                self.checker.output_folder()
        except UsageError as error:
            raise pytest.UsageError(str(error)) from error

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
        reason = "The worker that was playing this game died, perhaps out of memory. Run it again."
        if crashitem not in self._recorded:
            result = self._record_lost(crashitem, game, reason)
            allure_report.report_lost(crashitem, game, result)
            report.longrepr = as_text(result)
        # A failure in set-up is how pytest spells "error", as opposed to "failed".
        report.when = "setup"

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._write_index()
        if session.exitstatus == pytest.ExitCode.OK and self.blocking():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if not self.results:
            return
        terminalreporter.section("playwitness")
        inconclusive = [each for each in self.results if each.outcome == "inconclusive"]
        for result in inconclusive:
            terminalreporter.line(as_text(result), yellow=True)
        records = printable(shown(self.checker.settings.out / RESULTS_FILE))
        terminalreporter.line(f"{tally(self.results)}; records in {records}")
        if len(self.results) > 1:
            terminalreporter.line(where_to_look(self.results))
        if inconclusive and not self.checker.settings.allow_inconclusive:
            terminalreporter.line(
                "An inconclusive game fails the run. Pass --game-allow-inconclusive to let it by.",
                red=True,
            )

    def blocking(self) -> list[Result]:
        """The results that keep the run from passing."""
        lenient = self.checker.settings.allow_inconclusive
        passing = ("accept", "inconclusive") if lenient else ("accept",)
        return [each for each in self.results if each.outcome not in passing]

    def record_unplayed(self, games: Iterable[Game]) -> None:
        decided = {result.game for result in self.results}
        unplayed = [game for game in games if game.id not in decided]
        for game in unplayed:
            self._record_lost(game.id, game, "The run ended before this game. Run it again.")
        if unplayed:
            self._write_index()

    def _write_index(self) -> None:
        """With an index page, a folder that holds games would itself be taken for one."""
        out = self.checker.settings.out.resolve()
        holds_games = any(game.path.resolve().is_relative_to(out) for game in self._games)
        if self.results and not holds_games:
            profiles = self.checker.plugins.registry.profiles
            write_index(out, self.results, {profile.id: profile.genre for profile in profiles})

    def _record_lost(self, nodeid: str, game: Game, reason: str) -> Result:
        result = self.checker.refuse(game, TesterError("environment_error", printable(reason)))
        self._record(nodeid, result)
        return result

    def _record(self, nodeid: str, result: Result) -> None:
        path = self.checker.output_folder() / RESULTS_FILE
        with path.open("a" if self.results else "w", encoding="utf-8") as file:
            file.write(as_json(result) + "\n")
        self._recorded.add(nodeid)
        self.results.append(result)
        if self.on_result:
            self.on_result(result)


def as_json(result: Result) -> str:
    """ASCII, so that no character in a game's text can end the line or upset a terminal."""
    return json.dumps(result.model_dump(mode="json"))


def tally(results: Sequence[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    return ", ".join(f"{counts[key]} {word}" for key, word in OUTCOME_WORDS.items() if counts[key])


def where_to_look(results: Sequence[Result]) -> str:
    out = results[0].run_dir.parents[1]
    if is_index(out / INDEX):
        return printable(f"See them all in {shown(out / INDEX)}")
    why = f"{shown(out)} holds games, or an {INDEX} of its own"
    return printable(f"No index was written: {why}. Choose another output folder.")


def _test_names(game: Game) -> set[str]:
    """pytest escapes an id that is not ASCII, unless the project has told it not to."""
    ids = (game.id, game.id.encode("unicode_escape").decode())
    return {f"{test_playable.__name__}[{each}]" for each in ids}
