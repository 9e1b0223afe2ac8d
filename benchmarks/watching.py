"""Runs a command, and measures it from outside."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.batch import family, megabytes
from tests.support.processes import of_kind

SAMPLE_SECONDS = 0.5
"""Reading a browser's memory takes some milliseconds, from the cores that are being measured."""


class Watched(NamedTuple):
    output: bytes
    seconds: float
    busy: float
    """The share of the whole machine's CPU time that was used, in percent."""
    peak: int
    """The largest proportional set size of a worker with its browser, in MiB."""


def watched(command: Sequence[object], folder: Path | None = None) -> Watched:
    peak, began = 0, time.monotonic()
    psutil.cpu_percent()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=SAMPLE_SECONDS)
                return Watched(output, time.monotonic() - began, psutil.cpu_percent(), peak)
            with suppress(psutil.Error):
                for worker in of_kind("worker", family(process)) or [process]:
                    peak = max(peak, megabytes(worker).total())
