"""`results.jsonl`: one line for each game of a batch."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from playwitness.evidence.disk import STAGING, append_whole, replace_file, sweep
from playwitness.intake.errors import UsageError
from playwitness_contracts.result import Result

RESULTS_FILE = "results.jsonl"
EARLIER_FILE = "results.earlier.jsonl"
"""The records that a batch has taken the place of, until it has all of its own."""
LOCK_FILE = ".results.lock"
LOCK_SECONDS = 1
"""Long enough to wait for a command that writes a single record."""


@contextmanager
def sole_writer(out: Path) -> Iterator[None]:
    """Keep other processes from these records. A lock ends with its process, so none is stale."""
    lock = FileLock(out.resolve() / LOCK_FILE, timeout=LOCK_SECONDS, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        advice = "Wait for it to end, or choose another output folder."
        raise UsageError(f"Another run is writing to {out}. {advice}") from None
    except OSError as error:
        raise UsageError(f"Cannot write to {out}: {error.strerror}. Change --out.") from error
    try:
        yield
    finally:
        lock.release()


def sweep_output(out: Path) -> None:
    for folder in (out, *{each.parent for each in out.glob(f"*/{STAGING}*")}):
        sweep(folder, STAGING)


def as_json(result: Result) -> str:
    """ASCII, so that no character in a game's text can end the line or upset a terminal."""
    return json.dumps(result.model_dump(mode="json"))


def append_result(out: Path, result: Result) -> None:
    append_whole(out / RESULTS_FILE, _lines([result]))


def write_results(out: Path, results: Sequence[Result]) -> None:
    with sole_writer(out):
        replace_file(out / RESULTS_FILE, _lines(results))


def set_aside_results(out: Path) -> list[Result]:
    """Empty the records for a new batch. Returns the latest that each game has had."""
    both = (*_surviving(out / EARLIER_FILE), *_surviving(out / RESULTS_FILE))
    if earlier := list({each.game: each for each in both}.values()):
        replace_file(out / EARLIER_FILE, _lines(earlier))
    write_results(out, [])
    return earlier


def read_results(path: Path) -> list[Result]:
    """Runs are looked for beside the records, so a folder that came from another machine works."""
    file = path / RESULTS_FILE if path.is_dir() else path
    if not (file.is_file() and file.suffix == ".jsonl"):
        raise UsageError(
            f"{path} holds no {RESULTS_FILE}. Name the output folder of `playwitness check`."
        )
    results = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            results += [_anchored(line, file.parent)] if line.strip() else []
        except ValueError as error:
            advice = "Run the check again with --resume."
            raise UsageError(f"{file} is damaged at line {number}. {advice}") from error
    return results


def blocking(results: Sequence[Result], *, allow_inconclusive: bool) -> list[Result]:
    """The results that keep a batch from passing."""
    passing = ("accept", "inconclusive") if allow_inconclusive else ("accept",)
    return [each for each in results if each.outcome not in passing]


def _lines(results: Sequence[Result]) -> bytes:
    return "".join(f"{as_json(each)}\n" for each in results).encode()


def _surviving(file: Path) -> Iterator[Result]:
    """The lines that a run left whole, however it ended."""
    with suppress(FileNotFoundError):
        for line in file.read_bytes().splitlines():
            with suppress(ValueError):
                yield Result.model_validate(json.loads(line))


def _anchored(line: bytes, folder: Path) -> Result:
    result = Result.model_validate(json.loads(line))
    parts = str(result.run_dir).replace("\\", "/").split("/")[-2:]
    return result.model_copy(update={"run_dir": folder.absolute().joinpath(*parts)})
