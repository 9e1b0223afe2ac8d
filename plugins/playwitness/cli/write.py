"""`playwitness create`, `modify` and `restore`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from playwitness.cli.options import (
    AllowInconclusive,
    AsLines,
    Config,
    Out,
    Task,
    WriterCommand,
    WriterKind,
)
from playwitness.cli.status import worst_status

Folder = Annotated[Path, Argument(help="The game's folder.")]
SUMMARIES = {
    "create": "Have a coding agent write a game from a brief, then decide it.",
    "modify": "Have a coding agent change a game, then decide it.",
}


def writing(kind: Literal["create", "modify"]) -> Callable[..., None]:
    def command(
        folder: Folder,
        brief: Annotated[str, Option(help="What the game is to be, or what is to change.")],
        profile: Annotated[
            str | None,
            Option(metavar="ID", help="What to prove. Default: the game's, or play-loop."),
        ] = None,
        writer: WriterKind = None,
        writer_command: WriterCommand = None,
        lock: Annotated[
            list[str] | None, Option(metavar="FILE", help="A file that must stay as it is.")
        ] = None,
        out: Out = None,
        as_json: AsLines = False,
        config: Config = None,
        task: Task = None,
        allow_inconclusive: AllowInconclusive = False,
    ) -> None:
        from playwitness.batch.results import blocking, sole_writer, write_results
        from playwitness.browser.sealed import SealedBrowser
        from playwitness.cli.display import Display
        from playwitness.intake.games import absolute, game_at
        from playwitness.writer.choosing import checker_with_writer
        from playwitness.writer.loop import Order, generate

        options = {"profile": profile, "out": out, "task": task}
        game = game_at(absolute(folder))
        checker = checker_with_writer([game], config, options, writer, writer_command)
        order = Order(kind, brief, locked=tuple(lock or ()))
        with (
            sole_writer(checker.output_folder()),
            Display(1, "json" if as_json else "words") as display,
            SealedBrowser() as browser,
        ):
            display.started(game.id)
            try:
                result = generate(folder, order, checker, browser, display.progress)
            except KeyboardInterrupt:
                display.problem("Interrupted. The folder may hold a draft: see `restore --list`.")
                raise
            write_results(checker.output_folder(), [result])
            display.result(result)
        lenient = allow_inconclusive or checker.settings.allow_inconclusive
        is_finished = result.generation is not None and result.generation.finished
        failed = blocking([result], allow_inconclusive=lenient and is_finished)
        raise typer.Exit(worst_status(each.outcome for each in failed))

    command.__doc__ = f"{SUMMARIES[kind]}\n\nThe exit status is that of check."
    return command


def restore(
    folder: Folder,
    version: Annotated[str | None, Argument(help="Default: the last good one.")] = None,
    only_list: Annotated[bool, Option("--list", help="List the versions instead.")] = False,
) -> None:
    """Bring back a version of a game. What the folder holds now is kept as a draft."""
    from playwitness.harness.wording import printable
    from playwitness.writer.project import Project

    project = Project(folder)
    if not only_list:
        print(printable(f"{folder} is now {project.restore(version).id}."))
        return
    project.load()
    for each in project.manifest.versions:
        marks = [each.outcome, "current" * (each == project.current)]
        marks.append("last good" * (each == project.last_good))
        print(printable(f"{each.id}: {', '.join(filter(None, marks)) or 'never decided'}"))
