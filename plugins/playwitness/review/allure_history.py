"""Allure's history file, with each line marked by its batch so that none is counted twice."""

import json
from pathlib import Path

from playwitness_contracts.verdict import TesterError

BATCH = "playwitnessBatch"
MAX_BATCHES = 20
"""Every game's page carries its whole history, so it cannot grow for ever."""


def read_history(file: Path, without: str) -> bytes:
    """The lines of the other batches: reporting a batch again must not make it its own past."""
    lines = file.read_bytes().splitlines(keepends=True) if file.is_file() else []
    try:
        return b"".join(line for line in lines if json.loads(line).get(BATCH) != without)
    except ValueError as error:
        reason = f"{file} is damaged ({error}). Delete it to start a new history."
        raise TesterError("environment_error", reason) from error


def write_history(file: Path, from_allure: bytes, batch: str) -> None:
    """Allure has added the last line, for `batch`."""
    *earlier, latest = from_allure.splitlines()[-MAX_BATCHES:]
    marked = json.dumps(json.loads(latest) | {BATCH: batch}).encode()
    draft = file.with_suffix(".tmp")
    draft.write_bytes(b"\n".join((*earlier, marked, b"")))
    draft.replace(file)
