"""Runs Allure's own generator on a folder of results, and keeps the report off the network."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwitness.evidence.layout import mark_output
from playwitness.review.allure_history import read_history, write_history
from playwitness_contracts.verdict import Outcome, TesterError

ALLURE_VERSION = "3.34.1"
"""What `make setup` installs and the tests run."""
ALLURE_VARIABLE = "PLAYWITNESS_ALLURE"
HOW_TO_GET = (
    f"With Node.js 26 or later, run: npm install --global allure@{ALLURE_VERSION} "
    f"(it needs no Java). {ALLURE_VARIABLE} can name a copy that is not on PATH."
)
RESULT_FILES = "*-result.json"
REPORT = "allure-report"
HISTORY = "allure-history.jsonl"
OUTCOME_LABEL = "outcome"
CAUSE_LABEL = "cause"
CATEGORIES: dict[Outcome, str] = {
    "reject": "Rejected: a defect of the game",
    "tester_error": "Tester error: the game is not to blame",
    "inconclusive": "Inconclusive: no proof either way",
    "accept": "Accepted",
}
ENVIRONMENT = ("browser", "actor", "judges", "mode")
"""The parameters of the games' results that the report's first page sums up."""
CHARTS = [
    {"type": "currentStatus", "title": "This batch"},
    {"type": "statusDynamics", "title": "Batch by batch"},
    {"type": "statusTransitions", "title": "Changes of outcome"},
    {"type": "durations", "title": "Time for a game", "groupBy": "none"},
]
MAX_ONE_FILE_BYTES = 100_000_000
"""A report in one file opens with no server, but the browser must hold all of it at once."""

OUTSIDE_SCRIPT = re.compile(rb'<script[^>]* src="https?://[^>]*></script>')
"""Allure 3 has no setting that turns its analytics off."""
POLICY = (
    b'<meta http-equiv="Content-Security-Policy" '
    b"content=\"default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'\">"
)
"""Holds for whatever another version of Allure, or an attachment, may ask for."""

Facts = dict[str, str]
"""A result's parameters and labels."""


def find_generator() -> str:
    """Beside this Python is where `make setup` puts it."""
    named = os.environ.get(ALLURE_VARIABLE) or "allure"
    found = shutil.which(named, path=Path(sys.executable).parent) or shutil.which(named)
    if not found:
        raise _cannot(f"Allure's generator, {named}, was not found. {HOW_TO_GET}")
    answer = _run([found, "--version"], Path.cwd())
    if not answer.stdout.startswith("3."):
        said = (answer.stdout or answer.stderr).strip()
        raise _cannot(f"{found} is not a working Allure 3; it said: {said}. {HOW_TO_GET}")
    return str(Path(found).absolute())


def fits_one_file(results: Path) -> bool:
    return sum(file.stat().st_size for file in _files(results)) <= MAX_ONE_FILE_BYTES


def build_report(generator: str, results: Path, out: Path, batch: str) -> Path:
    """Returns the report's folder. `batch` tells new results from those that were reported."""
    with TemporaryDirectory() as scratch:
        # Allure reads its paths as patterns, so it gets only plain ones, in a folder of ours.
        home = Path(scratch)
        (home / "results").mkdir()
        for file in _files(results):
            shutil.copyfile(file, home / "results" / file.name)
        (home / HISTORY).write_bytes(read_history(out / HISTORY, without=batch))
        (home / "allurerc.json").write_text(json.dumps(_configuration(results)))
        done = _run([generator, "generate", "results"], home)
        page = home / REPORT / "index.html"
        if done.returncode or not page.is_file():
            raise _cannot(f"Allure could not build the report: {done.stderr or done.stdout}")
        offline = OUTSIDE_SCRIPT.sub(b"", page.read_bytes())
        page.write_bytes(offline.replace(b"<head>", b"<head>" + POLICY, 1))
        _replace(out / REPORT, home / REPORT)
        write_history(out / HISTORY, (home / HISTORY).read_bytes(), batch)
    return out / REPORT


def _files(results: Path) -> list[Path]:
    return [each for each in results.iterdir() if each.is_file()]


def _configuration(results: Path) -> dict[str, Any]:
    look = {"singleFile": fits_one_file(results), "groupBy": ["suite"], "charts": CHARTS}
    tests = _latest(results)
    games = [each for each in tests if OUTCOME_LABEL in each]
    return {
        "name": _title(games, len(tests) - len(games)),
        "hideLabels": ["framework", "host", "language", "thread"],
        "output": REPORT,
        "historyPath": HISTORY,
        "variables": _environment(games),
        "categories": [_category(outcome, name) for outcome, name in CATEGORIES.items()],
        "plugins": {"awesome": {"options": look}},
    }


def _category(outcome: Outcome, name: str) -> dict[str, Any]:
    return {
        "name": name,
        "matchers": {"labels": {OUTCOME_LABEL: f"^{outcome}$"}},
        "groupBy": [] if outcome == "accept" else [{"label": CAUSE_LABEL}],
        "groupByMessage": False,
        "expand": outcome != "accept",
    }


def _title(games: list[Facts], others: int) -> str:
    """Allure's own pass rate leaves out what is skipped, so it would flatter a doubtful batch."""
    accepted = sum(game[OUTCOME_LABEL] == "accept" for game in games)
    rest = f"; other tests: {others}" if others else ""
    return f"playwitness: {accepted} of {len(games)} accepted{rest}"


def _environment(games: list[Facts]) -> dict[str, str]:
    seen = {name: {game[name] for game in games if name in game} for name in ENVIRONMENT}
    return {name: "; ".join(sorted(values)) for name, values in seen.items() if values}


def _latest(results: Path) -> list[Facts]:
    """Each test's latest result, as Allure takes the earlier ones for retries."""
    every = sorted(map(_read_result, results.glob(RESULT_FILES)), key=lambda each: each[0])
    return list({test: facts for _, test, facts in every}.values())


def _read_result(file: Path) -> tuple[int, str, Facts]:
    try:
        result = json.loads(file.read_bytes())
    except ValueError as error:
        raise _cannot(f"{file} is not an Allure result ({error}). Remove it.") from error
    pairs = (*result.get("parameters", ()), *result.get("labels", ()))
    facts = {pair.get("name"): pair.get("value") for pair in pairs}
    return result.get("start", 0), result.get("historyId", ""), facts


def _replace(report: Path, built: Path) -> None:
    """Only Allure's own folders go: a game of the same name would have its runs here."""
    mark_output(report)
    for name in ("data", "widgets"):
        shutil.rmtree(report / name, ignore_errors=True)
    shutil.copytree(built, report, dirs_exist_ok=True)


def _run(command: list[str], cwd: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")


def _cannot(reason: str) -> TesterError:
    return TesterError("environment_error", reason)
