"""The threads that do the jobs, and what becomes of a job when the service stops or starts."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from playwitness.browser.sealed import SealedBrowser
from playwitness.intake.errors import UsageError
from playwitness.service.jobs import Jobs
from playwitness.service.runner import Runner
from playwitness_contracts.result import Result
from playwitness_contracts.service import Job
from playwitness_contracts.verdict import TesterError

PAUSE_SECONDS = 0.5
"""Enough for an idle worker to close its browser."""
STOP_SECONDS = 8
"""Docker kills a process 10 s after asking it to stop."""
INTERRUPTED = (
    "The service stopped during this request. What the writer had done or spent is unknown, so "
    "it was not run again."
)

log = logging.getLogger(__name__)


class _Stopped(BaseException):
    """Not an `Exception`, so that nothing on its way up seals it as an outcome."""


@contextmanager
def working(jobs: Jobs, runner: Runner, count: int) -> Iterator[None]:
    for job in jobs.in_state("running"):
        jobs.record(_recovered(job, runner))
    threads = [
        threading.Thread(target=_work, args=(jobs, runner, SealedBrowser()), daemon=True)
        for _ in range(count)
    ]
    try:
        for thread in threads:
            thread.start()
        yield
    finally:
        jobs.stop()
        _wind_down(threads)


def _recovered(job: Job, runner: Runner) -> Job:
    if job.kind == "check":
        return job.model_copy(update={"state": "queued"})
    try:
        runner.restore(job)
        project = "The project is at its last good version."
    except (OSError, TesterError, UsageError) as error:
        project = f"The project holds whatever the writer left. {error}"
    advice = "To try again, use a new key."
    return _without_result(job, "interrupted", f"{INTERRUPTED} {project} {advice}")


def _work(jobs: Jobs, runner: Runner, browser: SealedBrowser) -> None:
    # Closing fails if the signal that stops the service has also ended the browser's driver.
    with suppress(Exception, _Stopped), browser:
        while job := jobs.take():
            try:
                jobs.record(_after(job, jobs, runner, browser))
            except OSError:
                log.exception("%s could not be saved.", job.id)


def _after(job: Job, jobs: Jobs, runner: Runner, browser: SealedBrowser) -> Job:
    """The job as it is once the worker has done with it."""
    try:
        result = _result(job, jobs, runner, browser)
    except Exception as error:
        return _without_result(job, "failed", str(error))
    if jobs.stopping and result.outcome == "tester_error":
        # The stop may be its cause. The job stays running, for the next start to recover.
        return job.model_copy(update={"attempt": job.attempt + 1})
    return job.model_copy(update={"state": "done", "result": result})


def _result(job: Job, jobs: Jobs, runner: Runner, browser: SealedBrowser) -> Result:
    def on_progress(text: str) -> None:
        if jobs.stopping:
            raise _Stopped
        jobs.report(job, text)

    try:
        runner.store.save(job)  # Before any side effect, so that none is ever replayed.
        return runner.run(job, browser, on_progress)
    except UsageError:
        raise
    except Exception as error:
        if jobs.stopping:
            raise _Stopped from error
        log.exception("%s failed.", job.id)
        return runner.blame_tester(job, error)


def _without_result(job: Job, state: str, error: str) -> Job:
    return job.model_copy(update={"state": state, "error": error})


def _wind_down(threads: list[threading.Thread]) -> None:
    """A busy worker is waiting for a browser or a writer, and ending that wakes it."""
    deadline = time.monotonic() + STOP_SECONDS
    for thread in threads:
        while thread.is_alive() and time.monotonic() < deadline:
            thread.join(PAUSE_SECONDS)
            if thread.is_alive():
                _for_each_descendant(psutil.Process.terminate)
    _for_each_descendant(psutil.Process.kill)


def _for_each_descendant(end: Callable[[psutil.Process], None]) -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            end(process)
