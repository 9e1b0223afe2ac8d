"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Config = Annotated[Path | None, Option(metavar="FILE", help="The settings file.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where the evidence goes.")]
Workers = Annotated[
    int | None, Option("-n", min=0, metavar="N", help="How many games to play at once.")
]
Resume = Annotated[
    bool, Option("--resume", help="Keep each decision whose game and settings are unchanged.")
]
Task = Annotated[str | None, Option(metavar="ID", help="The task that the evidence is bound to.")]
Root = Annotated[
    Path | None, Option(metavar="DIR", help="A folder above the game that holds its web assets.")
]
AsLines = Annotated[bool, Option("--json", help="Print one JSON line per game.")]
AllowInconclusive = Annotated[
    bool, Option("--allow-inconclusive", help="Exit 0 when games are only inconclusive.")
]
JudgeNames = Annotated[list[str] | None, Option(metavar="NAME", help="A judge; up to two.")]
WriterKind = Annotated[str | None, Option(metavar="codex", help="A built-in writer.")]
WriterCommand = Annotated[
    str | None, Option(metavar="CMD", help="Runs in the game's folder, with the prompt as input.")
]
