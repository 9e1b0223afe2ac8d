"""`playwitness merge`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from playwitness.cli.options import AllowInconclusive, AsLines, Config, Out
from playwitness.cli.status import worst_status


def merge(
    folders: Annotated[
        list[Path], Argument(help="The shards' output folders, or a folder that holds them.")
    ],
    out: Out = None,
    as_json: AsLines = False,
    allow_inconclusive: AllowInconclusive = False,
    config: Config = None,
) -> None:
    """Join the shards of a batch into one output folder. The exit status is that of check."""
    from collections import Counter

    from playwitness.batch import results, shards
    from playwitness.harness.totals import tally, where_to_look
    from playwitness.intake.settings import load_settings

    settings = load_settings(config, {"out": out, "allow_inconclusive": allow_inconclusive or None})
    merged = shards.merge(folders, settings.out)
    if as_json:
        print(*map(results.as_json, merged), sep="\n")
    else:
        print(f"{len(merged)} games: {tally(Counter(each.outcome for each in merged))}")
        print(where_to_look(merged))
    blocking = results.blocking(merged, allow_inconclusive=settings.allow_inconclusive)
    raise typer.Exit(worst_status(each.outcome for each in blocking))
