"""A batch from the command line: the pytest run, with our display and a status from the records."""

import gc
import io
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

import pytest
import typer

from playwitness.browser.sealed import SealedBrowser
from playwitness.cli.display import Display, Shown
from playwitness.cli.status import EXIT_STATUS, INTERRUPTED, worst_status
from playwitness.harness.fixtures import RUN_PLUGIN, STARTED_BROWSER
from playwitness.harness.isolation import isolate
from playwitness.harness.recorder import RECORDER_PLUGIN, Recorder
from playwitness.intake.checker import Checker
from playwitness.intake.submission import Shard, submitted
from playwitness_contracts.result import Result

MAX_DEFAULT_WORKERS = 4
"""Each worker has a browser of its own, which can take a gigabyte."""


class Batch(NamedTuple):
    status: int
    results: list[Result]
    out: Path


def run_batch(
    paths: Sequence[Path],
    options: Mapping[str, Any],
    workers: int | None = None,
    browser: SealedBrowser | None = None,
    *,
    quiet: bool = False,
    as_json: bool = False,
    remote: Sequence[str] = (),
    alluredir: Path | None = None,
) -> Batch:
    """`options` are pytest's without `--game-`. A batch that cannot end raises `typer.Exit`."""
    shard = Shard(1, 1) if options.get("shard") is None else Shard.parse(options["shard"])
    count = len(shard.share(game.id for game in submitted(paths)))
    arguments = [*isolate(), *_game_options({**options, "path": list(paths)})]
    arguments += _worker_options(workers, remote, count)
    arguments += [f"--alluredir={alluredir}"] if alluredir else []
    shown: Shown = "nothing" if quiet else "json" if as_json else "words"
    with (
        _hanging_up_interrupts(),
        Display(count, shown) as display,
        redirect_stdout(io.StringIO()) as log,
    ):
        front = _Front(display, browser)
        status = pytest.main(arguments, plugins=[front])
    if status == pytest.ExitCode.USAGE_ERROR:
        raise typer.Exit(EXIT_STATUS["usage"])
    if status == pytest.ExitCode.INTERRUPTED:
        display.problem("Interrupted. Add --resume to go on from here.")
        raise typer.Exit(INTERRUPTED)
    return front.finish(log.getvalue())


def estimate_for(paths: Sequence[Path], config: Path | None, options: Mapping[str, Any]) -> str:
    games = submitted(paths)
    words = Checker(games, config, options, needs_keys=False).estimate(len(games))
    return words or "No model is in use, so this costs nothing."


class _Front:
    """A pytest plugin that passes what happens on to the display."""

    def __init__(self, display: Display, browser: SealedBrowser | None) -> None:
        self._display, self._browser = display, browser
        self._recorder: Recorder | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugin: Any = session.config.pluginmanager.get_plugin
        session.config.stash[STARTED_BROWSER] = self._browser
        plugin(RUN_PLUGIN).on_progress = self._display.progress
        self._recorder = recorder = plugin(RECORDER_PLUGIN)
        recorder.records_unplayed = True
        recorder.on_result = self._display.result
        if estimate := recorder.checker.estimate(len(recorder.games)):
            self._display.problem(estimate)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self._recorder and (game := self._recorder.game_of(nodeid)):
            self._display.started(game.id)

    def pytest_unconfigure(self) -> None:
        gc.freeze()  # pytest is about to collect garbage five times, for warnings that we drop.

    def finish(self, log: str) -> Batch:
        recorder = self._recorder
        if recorder is None or recorder.disk_failure or len(recorder.results) < len(recorder.games):
            self._display.problem((recorder and recorder.disk_failure) or log)
            raise typer.Exit(EXIT_STATUS["tester_error"])
        if recorder.unplayed:
            self._display.problem(log)
        self._display.summary(recorder.results)
        status = worst_status(result.outcome for result in recorder.blocking())
        return Batch(status, recorder.results, recorder.checker.settings.out)


@contextmanager
def _hanging_up_interrupts() -> Iterator[None]:
    """A closed terminal ends a batch as tidily as Ctrl-C, unless `nohup` has said otherwise."""
    if not hasattr(signal, "SIGHUP") or signal.getsignal(signal.SIGHUP) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, signal.SIG_DFL)


def _game_options(options: Mapping[str, Any]) -> list[str]:
    arguments = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                arguments.append(f"--game-{name}")
            elif value is not None and value is not False:
                arguments.append(f"--game-{name}={value}")
    return arguments


def _worker_options(workers: int | None, remote: Sequence[str], games: int) -> list[str]:
    if remote and games:
        return [f"--tx={spec}" for spec in (*remote, *["popen"] * (workers or 0))]
    if workers is None:
        workers = min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)
    return [f"-n{min(workers, games) if min(workers, games) > 1 else 0}"]
