"""`results.jsonl`: one line for each game of a batch."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from playwitness.intake.errors import UsageError
from playwitness_contracts.result import Result

RESULTS_FILE = "results.jsonl"


def as_json(result: Result) -> str:
    """ASCII, so that no character in a game's text can end the line or upset a terminal."""
    return json.dumps(result.model_dump(mode="json"))


def append_result(out: Path, result: Result) -> None:
    with (out / RESULTS_FILE).open("a", encoding="utf-8") as file:
        file.write(as_json(result) + "\n")


def write_results(out: Path, results: Sequence[Result]) -> None:
    (out / RESULTS_FILE).write_text("".join(f"{as_json(each)}\n" for each in results), "utf-8")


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


def surviving_results(out: Path) -> Iterator[Result]:
    """The lines that a run left whole, however it ended."""
    with suppress(OSError):
        for line in (out / RESULTS_FILE).read_bytes().splitlines():
            with suppress(ValidationError):
                yield Result.model_validate_json(line)


def blocking(results: Sequence[Result], *, allow_inconclusive: bool) -> list[Result]:
    """The results that keep a batch from passing."""
    passing = ("accept", "inconclusive") if allow_inconclusive else ("accept",)
    return [each for each in results if each.outcome not in passing]


def _anchored(line: bytes, folder: Path) -> Result:
    result = Result.model_validate(json.loads(line))
    parts = str(result.run_dir).replace("\\", "/").split("/")[-2:]
    return result.model_copy(update={"run_dir": folder.absolute().joinpath(*parts)})
