"""The `playwitness` command. Each command imports what it needs, so that `--help` is quick."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer
from typer import Argument, Option

from playwitness.cli.baseline import baseline
from playwitness.cli.check import check
from playwitness.cli.compare import compare
from playwitness.cli.converge import converge
from playwitness.cli.eval import evaluate
from playwitness.cli.judge import judge_again
from playwitness.cli.merge import merge
from playwitness.cli.options import (
    Config,
    Root,
    Task,
)
from playwitness.cli.reference import reference
from playwitness.cli.round import one_round
from playwitness.cli.serve import serve
from playwitness.cli.status import EXIT_STATUS
from playwitness.cli.write import restore, writing
from playwitness.intake.errors import UsageError

if TYPE_CHECKING:
    from playwitness.plugins import Plugins

app = typer.Typer(
    help="Prove that a browser game can really be played.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

COMMANDS = "playwitness.commands"

RunDir = Annotated[Path, Argument(exists=True, file_okay=False, help="A run folder.")]


class Source(StrEnum):
    CDN = "cdn"
    NPM = "npm"


def main() -> None:
    # numpy's idle threads would otherwise spin, on a core that the browser needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    atexit.register(gc.freeze)  # Python would collect its garbage only to exit.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # So that `timeout`, or a CI job that is cancelled, ends a run as tidily as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _add_plugin_commands()
        app()
    except (UsageError, OSError) as error:
        _stop(error, EXIT_STATUS["usage"])
    except Exception as error:
        from playwitness_contracts.verdict import TesterError

        if not isinstance(error, TesterError):
            sys.excepthook(type(error), error, error.__traceback__)
        # Python's own status for an exception is 1, which would read as a reject.
        _stop(error, EXIT_STATUS["tester_error"])
    finally:
        signal.signal(signal.SIGTERM, before)


@cache
def _add_plugin_commands() -> None:
    """Each entry point is a typer command, and loads no other part of its plugin."""
    for point in entry_points(group=COMMANDS):
        app.command(point.name)(point.load())


def _show_version(asked: bool) -> None:
    if asked:
        print(f"playwitness {version('playwitness')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None: ...


app.command()(check)
app.command("create")(writing("create"))
app.command("modify")(writing("modify"))
app.command()(restore)
app.command()(merge)
app.command("judge")(judge_again)
app.command("round")(one_round)
app.command()(converge)
app.command()(baseline)
app.command()(compare)
app.command("eval")(evaluate)
app.command()(reference)
app.command()(serve)


@app.command()
def report(
    folder: Annotated[
        Path | None,
        Argument(help="An output folder of check, or Allure results. Default: the usual output."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where the report and its history go.")
    ] = None,
    config: Config = None,
) -> None:
    """Build the Allure report of a batch, with Allure's own generator."""
    from playwitness.cli.report import report as build

    _say(build(folder, out, config))


@app.command()
def verify(run_dir: RunDir, config: Config = None) -> None:
    """Check, with no browser, that a run's evidence supports its decision."""
    from playwitness import verification

    problems = verification.verify(run_dir, _plugins(config))
    _conclude(problems, "Verified: the evidence supports the decision.", "Not verified:")


@app.command()
def replay(
    run_dir: RunDir,
    full_paint: Annotated[bool, Option("--full-paint", help="Skip no painting.")] = False,
) -> None:
    """Play a run's actions again and compare the frames."""
    from playwitness import replay as replaying
    from playwitness.browser.sealed import SealedBrowser
    from playwitness.review.wording import describe_place

    with SealedBrowser() as browser:
        again = replaying.replay(run_dir, browser, skip_paint=False if full_paint else None)
    for fault in again.faults:
        _say(f"{fault.kind} {describe_place(fault)}: {fault.message}")
    _conclude(again.differing, f"The same: all {again.frames} frames match.", "Not the same:")


@app.command()
def publishable(
    run_dir: RunDir,
    path: Annotated[Path, Argument(help="The game as it is about to be published.")],
    allow: Annotated[
        list[str] | None, Option(metavar="ID", help="A profile that the game may have chosen.")
    ] = None,
    task: Task = None,
    root: Root = None,
    config: Config = None,
) -> None:
    """Say whether a run allows these very bytes to be published."""
    from playwitness.cli.publishable import refusal_to_publish

    refusal = refusal_to_publish(run_dir, path, allow or [], config, {"task": task, "root": root})
    _conclude([refusal] if refusal else [], "Publishable.", "Not publishable:")


@app.command()
def pin(
    paths: Annotated[list[str], Argument(help="Games, as for check, or single URLs.")],
    source: Annotated[
        Source, Option("--from", help="Each URL itself, or the npm package that it names.")
    ] = Source.CDN,
    update: Annotated[bool, Option("--update", help="Fetch again, and change the lock.")] = False,
    root: Root = None,
    config: Config = None,
) -> None:
    """Fetch the libraries that games load from CDNs, so that they can be played with no network.

    Exit status: 0 every needed script is pinned or known not to exist, 2 usage, 4 otherwise.
    """
    from playwitness.cli.pin import pin as pin_all

    done = pin_all(paths, config, root, from_npm=source == Source.NPM, update=update)
    raise typer.Exit(0 if done else EXIT_STATUS["tester_error"])


@app.command()
def doctor() -> None:
    """Try the browser, sandbox, clock, WebGL and fonts, and give the fix for each failure."""
    from playwitness.cli.doctor import trials

    failed = False
    for trial in trials():
        failed |= trial.state == "failed"
        print(f"{trial.state:<9}{trial.name:<12}{trial.detail}".rstrip())
    raise typer.Exit(EXIT_STATUS["tester_error"] if failed else 0)


@app.command()
def guide(
    genre: Annotated[str, Argument(help="A genre or a profile's id.")], config: Config = None
) -> None:
    """Print the text to give to a model that is to write a game of this genre."""
    from playwitness.intake.errors import as_usage_error
    from playwitness.proof.guide import guide as guide_for

    with as_usage_error():
        print(guide_for(_plugins(config).registry.select(genre)))


@app.command()
def init(
    genre: Annotated[str, Argument(help="The genre of the example game to copy.")],
    folder: Annotated[Path | None, Argument(help="Where to put it. Default: the genre.")] = None,
) -> None:
    """Copy a genre's example game, to start from."""
    from playwitness.cli.templates import copy_template

    folder = folder or Path(genre)
    copy_template(genre, folder)
    _say(f"Created {folder}. To play it, serve it: python -m http.server -b localhost -d {folder}")
    _say(f"To check it: playwitness check {folder}")


def _plugins(config: Path | None) -> Plugins:
    from playwitness.intake.settings import load_settings
    from playwitness.plugins import Plugins

    settings = load_settings(config)
    return Plugins(settings.plugins, settings.profiles)


def _conclude(problems: Iterable[str], good: str, bad: str) -> NoReturn:
    problems = list(problems)
    print(bad if problems else good)
    for problem in problems:
        _say(problem, indent="  ")
    raise typer.Exit(1 if problems else 0)


def _say(text: str, indent: str = "") -> None:
    from playwitness.harness.wording import printable

    print(indent + printable(text))


def _stop(error: Exception, status: int) -> NoReturn:
    from playwitness.harness.wording import printable

    print(f"playwitness: {printable(str(error))}", file=sys.stderr)
    sys.exit(status)
