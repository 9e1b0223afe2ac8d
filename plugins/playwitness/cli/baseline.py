"""`playwitness baseline`: plays a set of games, or reads their results, and applies a gate."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from playwitness.cli.options import Config, Out, Resume, Workers
from playwitness.intake.errors import UsageError, as_usage_error

if TYPE_CHECKING:
    from playwitness.intake.games import Game
    from playwitness_contracts.result import Result

BASELINE_FILE = "baseline.json"


def baseline(
    gate: Annotated[
        str, Argument(help="gold, fresh-25, historical, shadow-20, or a gate's TOML file.")
    ],
    paths: Annotated[
        list[Path],
        Argument(help="Games or batch manifests. With an output folder, nothing is played."),
    ],
    out: Out = None,
    workers: Workers = None,
    config: Config = None,
    resume: Resume = False,
    as_json: Annotated[bool, Option("--json", help="Print baseline.json on one line.")] = False,
) -> None:
    """Say whether playwitness judges a set of games well enough to enforce.

    Exit status: 0 the gate is passed, 1 it is missed, 2 usage.
    """
    import json

    from playwitness.batch.baseline import evaluate
    from playwitness.batch.baseline_evidence import read_cases, read_rows
    from playwitness.batch.baseline_input import load_gate
    from playwitness.cli.baseline_display import counted, show
    from playwitness.evidence.layout import mark_output
    from playwitness.evidence.seal import encode_json
    from playwitness.intake.settings import load_settings
    from playwitness.intake.submission import submitted
    from playwitness.plugins import Plugins

    definition = load_gate(gate)
    written = [path for path in paths if _is_output(path)]
    games = submitted([path for path in paths if path not in written]) if paths != written else []
    rows = read_rows(games)
    settings = load_settings(config, {}, games)
    with as_usage_error():
        plugins = Plugins(settings.plugins, settings.profiles)
    if written:
        results = _recorded(written, games)
        out = out or (written[0] if written[0].is_dir() else written[0].parent)
    else:
        from playwitness.cli.batch_run import run_batch

        options = {"out": out, "config": config, "resume": resume, "shadow": definition.shadow}
        batch = run_batch(paths, options, workers, quiet=as_json)
        results, out = batch.results, batch.out
    report = evaluate(definition, counted(read_cases(definition, results, rows, plugins)))
    mark_output(out)
    (out / BASELINE_FILE).write_bytes(encode_json(report))
    if as_json:
        print(json.dumps(report.model_dump(mode="json")))
    else:
        show(report, out / BASELINE_FILE)
    raise typer.Exit(0 if report.passed else 1)


def _is_output(path: Path) -> bool:
    from playwitness.batch.results import RESULTS_FILE

    return path.name == RESULTS_FILE or (path / RESULTS_FILE).is_file()


def _recorded(written: Sequence[Path], games: Sequence[Game]) -> list[Result]:
    """Beside an output folder, a manifest only adds its columns to the games played there."""
    from playwitness.batch.results import read_results

    by_run = {each.run_dir.name: each for path in written for each in read_results(path)}
    played = {each.game for each in by_run.values()}
    for game in games:
        if game.row is None or game.id not in played:
            raise UsageError(
                f"Beside the output folder {written[0]}, nothing is played, so {game.id} must be "
                "a manifest's row with a result there. To play games, name the folder with --out."
            )
    return list(by_run.values())
