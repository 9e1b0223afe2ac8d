"""`playwitness judge`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from playwitness.cli.options import AsLines, Config, JudgeNames
from playwitness.cli.status import worst_status

DEFAULT_OUT = Path("reports/judged-again")
"""Not the usual output folder, whose results.jsonl lists the batch that was played."""


def judge_again(
    folders: Annotated[
        list[Path], Argument(exists=True, help="Run folders, or output folders of check.")
    ],
    judge: JudgeNames = None,
    brief: Annotated[str | None, Option(help="Default: each run's own.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the new runs go.")] = DEFAULT_OUT,
    as_json: AsLines = False,
    config: Config = None,
) -> None:
    """Judge stored evidence again without playing. The exit status is that of check."""
    from playwitness.batch.judging import judge_stored, stored_runs
    from playwitness.cli.display import Display
    from playwitness.intake.checker import Checker

    checker = Checker([], config, {"judges": judge or None, "brief": brief, "out": out})
    stored = stored_runs(folders, checker.settings.out)
    with Display(len(stored), "json" if as_json else "words") as display:
        if estimate := checker.estimate(len(stored), plays=False):
            display.problem(estimate)
        results = judge_stored(stored, checker, display.result)
    display.summary(results)
    raise typer.Exit(worst_status(result.outcome for result in results))
