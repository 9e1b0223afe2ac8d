"""A batch of stored runs, judged again into an output folder of their own."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from playwitness.acceptance import seal_evidence
from playwitness.batch.results import (
    RESULTS_FILE,
    append_result,
    read_results,
    sole_writer,
    write_results,
)
from playwitness.evidence.folder import open_run
from playwitness.evidence.seal import SEAL
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness.rejudging import judged_again
from playwitness.review.index import write_index
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

Stored = tuple[str, Path, dict[str, str | None]]
"""A game's id, its run folder, and what the batch manifest said of it."""


def stored_runs(folders: Sequence[Path], out: Path) -> list[Stored]:
    runs: list[Stored] = []
    for folder in folders:
        if folder.resolve() == out.resolve():
            raise UsageError(f"{folder} would lose its {RESULTS_FILE}. Choose another --out.")
        if (folder / SEAL).is_file():
            runs.append((folder.resolve().parent.name, folder, {}))
        else:
            cells = {"model", "variant", "label"}
            runs += [(r.game, r.run_dir, r.model_dump(include=cells)) for r in read_results(folder)]
    return runs


def judge_stored(
    runs: Sequence[Stored], checker: Checker, on_result: Callable[[Result], None]
) -> list[Result]:
    out, results = checker.output_folder(), []
    with sole_writer(out):
        write_results(out, [])
        for game_id, run_dir, cells in runs:
            results.append(_judged(game_id, run_dir, checker).model_copy(update=cells))
            append_result(out, results[-1])
            on_result(results[-1])
        write_index(out, results)
    return results


def _judged(game_id: str, run_dir: Path, checker: Checker) -> Result:
    started, plugins, settings = time.monotonic(), checker.plugins, checker.settings
    try:
        old = open_run(run_dir)
        evidence = judged_again(old, checker.judges, plugins, checker.spending, settings.brief)
        run = seal_evidence(evidence, plugins, settings.out)
    except TesterError as error:
        return checker.refuse(Game(game_id, run_dir), error)
    return Result.of(
        run.playtest.request.game_id, run.playtest, run.run_dir, time.monotonic() - started
    )
