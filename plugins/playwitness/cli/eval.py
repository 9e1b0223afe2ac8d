"""`playwitness eval`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from playwitness.cli.options import Config
from playwitness.cli.status import EXIT_STATUS
from playwitness.intake.errors import UsageError

DEFAULT_OUT = Path("reports/eval")
STATUS = {"pass": 0, "fail": EXIT_STATUS["reject"], None: EXIT_STATUS["tester_error"]}


def evaluate(
    actor: Annotated[str | None, Option(metavar="NAME", help="A model, as the actor.")] = None,
    judge: Annotated[
        list[str] | None, Option(metavar="NAME", help="A model for both judges, or one for each.")
    ] = None,
    baseline: Annotated[
        bool, Option("--baseline", help="Run up to four rounds, until a baseline is confirmed.")
    ] = False,
    offline: Annotated[
        bool, Option("--offline", help="Only the gate that needs no model.")
    ] = False,
    replay: Annotated[
        Path | None,
        Option(metavar="BUNDLE", exists=True, file_okay=False, help="Score a stored round again."),
    ] = None,
    config: Config = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where samples and bundles go.")] = DEFAULT_OUT,
    as_json: Annotated[bool, Option("--json", help="Print one JSON line per round.")] = False,
) -> None:
    """Try models as the actor or the judges, on labelled samples. Default: those of the settings.

    Exit status: 0 passed; 1 failed; 2 usage; 4 no verdict.
    """
    from playwitness.cli import eval_rounds

    if sum(map(bool, (replay, offline, actor or judge or baseline))) > 1:
        raise UsageError("--offline and --replay ask no model. Give each without the others.")
    report = eval_rounds.Report(out, as_json)
    if replay:
        verdict = eval_rounds.replay_bundle(replay, report)
    elif offline:
        verdict = eval_rounds.check_offline(report)
    else:
        verdict = eval_rounds.ask_models(actor, judge or [], config, report, to_baseline=baseline)
    raise typer.Exit(STATUS[verdict])
