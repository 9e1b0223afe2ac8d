"""`playwitness report`: the Allure report of an output folder, or of a folder of Allure results."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from allure_commons.logger import AllureFileLogger

from playwitness.batch.results import RESULTS_FILE, read_results
from playwitness.evidence.folder import began
from playwitness.evidence.seal import BrokenEvidence
from playwitness.harness.allure_report import key_frames
from playwitness.harness.allure_result import allure_result
from playwitness.harness.wording import shown
from playwitness.intake.errors import UsageError
from playwitness.intake.games import absolute
from playwitness.intake.settings import load_settings
from playwitness.review.allure_site import (
    RESULT_FILES,
    build_report,
    find_generator,
    fits_one_file,
)
from playwitness_contracts.base import content_hash
from playwitness_contracts.result import Result


def report(folder: Path | None, out: Path | None, config: Path | None) -> str:
    """Builds the report, and says how to open it."""
    usual = load_settings(config, {"out": out}).out
    folder = absolute(folder) if folder else load_settings(config).out
    if (folder / RESULTS_FILE).is_file():
        return _from_runs(_batch(folder), usual if out else folder)
    if names := sorted(file.name for file in folder.glob(RESULT_FILES)):
        # Not among the results, where --clean-alluredir would erase the history.
        return _build(find_generator(), folder, usual, names)
    raise UsageError(
        f"{shown(folder)} holds neither {RESULTS_FILE} nor Allure results. "
        "Name the output folder of `playwitness check`, or the folder given to --alluredir."
    )


def _from_runs(batch: list[Result], out: Path) -> str:
    generator = find_generator()
    with TemporaryDirectory() as results:
        for result in batch:
            _write(result, AllureFileLogger(results))
        return _build(generator, Path(results), out, sorted(each.run_dir.name for each in batch))


def _batch(folder: Path) -> list[Result]:
    if not (batch := read_results(folder)):
        raise UsageError(f"{shown(folder / RESULTS_FILE)} is empty. Run the check again.")
    return batch


def _write(result: Result, results: AllureFileLogger) -> None:
    try:
        frames = key_frames(result)
    except BrokenEvidence as error:
        raise UsageError(f"Cannot report {shown(result.run_dir)}: {error}") from error
    ended = began(result.run_dir.name).timestamp() + result.seconds
    described, files = allure_result(result, frames, round(ended * 1000))
    for name, body in files.items():
        results.report_attached_data(body, name)
    results.report_result(described)


def _build(generator: str, results: Path, out: Path, names: list[str]) -> str:
    built = build_report(generator, results, out, content_hash(names))
    if fits_one_file(results):
        return f"Allure report: {shown(built / 'index.html')}"
    # Not `allure open`, which serves the report to every machine that can reach this one.
    server = ["python3", "-m", "http.server", "--bind", "127.0.0.1"]
    command = shlex.join([*server, "--directory", shown(built)])
    return f"The Allure report is too large for one file, so it needs a server. Run: {command}"
