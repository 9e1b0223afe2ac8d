"""`playwitness check`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from playwitness.cli.head_start import starting_browser
from playwitness.cli.options import (
    AllowInconclusive,
    AsLines,
    Config,
    JudgeNames,
    Out,
    Resume,
    Root,
    Task,
    Workers,
)
from playwitness.harness.importing import kept_for_good
from playwitness.intake.submission import submitted


def check(
    paths: Annotated[
        list[Path],
        Argument(help="HTML files, folders with an index page, folders of those, or a manifest."),
    ],
    profile: Annotated[
        str | None, Option(metavar="ID", help="What to prove. Default: game.toml's, else auto.")
    ] = None,
    brief: Annotated[str | None, Option(help="What the game was asked to be.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed of the first roll.")] = None,
    viewport: Annotated[
        str | None, Option(metavar="SIZE", help="desktop, mobile, 1280x720 or '390x844 touch'.")
    ] = None,
    out: Out = None,
    as_json: AsLines = False,
    workers: Workers = None,
    config: Config = None,
    actor: Annotated[str | None, Option(metavar="NAME", help="Who chooses the actions.")] = None,
    fallback_actor: Annotated[
        str | None, Option(metavar="NAME", help="A model that takes over where the actor is stuck.")
    ] = None,
    judge: JudgeNames = None,
    root: Root = None,
    shadow: Annotated[bool, Option("--shadow", help="Run in full, but never publish.")] = False,
    task: Task = None,
    key: Annotated[
        str | None, Option(help="Reuse the decision sealed for this key, task and game.")
    ] = None,
    allow_inconclusive: AllowInconclusive = False,
    resume: Resume = False,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Play only this share of the games.")
    ] = None,
    tx: Annotated[
        list[str] | None, Option(metavar="SPEC", help="A remote worker: ssh=HOST//python=PATH.")
    ] = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Say what the models may cost, and play nothing.")
    ] = False,
    alluredir: Annotated[Path | None, Option(metavar="DIR", help="Write Allure results.")] = None,
) -> None:
    """Play games and decide each one.

    Exit status: 0 all accepted, 1 a reject, 2 usage, 3 inconclusive, 4 tester error.
    """
    options = {
        **{"profile": profile, "brief": brief, "seed": seed, "viewport": viewport, "out": out},
        **{"config": config, "actor": actor, "judge": judge, "root": root, "shadow": shadow},
        **{"task": task, "key": key, "allow-inconclusive": allow_inconclusive},
        **{"resume": resume, "shard": shard, "fallback-actor": fallback_actor},
    }
    is_played_here = not (estimate or resume or key or shard or tx) and len(submitted(paths)) == 1
    with starting_browser() if is_played_here else nullcontext() as browser:
        with kept_for_good():
            from playwitness.cli.batch_run import estimate_for, run_batch

        if estimate:
            agents = {"actor": actor, "fallback_actor": fallback_actor, "judges": judge or None}
            print(estimate_for(paths, config, agents))
            return
        batch = run_batch(
            paths, options, workers, browser, as_json=as_json, remote=tx or (), alluredir=alluredir
        )
    raise typer.Exit(batch.status)
