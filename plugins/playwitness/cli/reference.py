"""`playwitness reference`: approves an example game, and prints the settings that trust it."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from playwitness.intake.errors import UsageError, as_usage_error


def reference(
    root: Annotated[Path, Argument(help="The trusted folder. The registry is written there.")],
    game_folder: Annotated[Path, Argument(help="The signed-off game, beneath the root.")],
    record_id: Annotated[str, Option("--id", metavar="ID", help="The record to add or update.")],
    role: Annotated[
        str | None,
        Option(help="generation_exemplar (the default), game_content_gold or harness_fixture."),
    ] = None,
    file: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A file that the writer may see. Default: the whole game."),
    ] = None,
) -> None:
    """Approve an example game for writers, and print the settings that trust it."""
    from playwitness.harness.wording import printable
    from playwitness.intake.games import absolute
    from playwitness.intake.typed import validated
    from playwitness.references.authoring import DEFAULT_ROLE, approve
    from playwitness_contracts.references import PinnedRecord

    typed = {"record_id": record_id, "role": DEFAULT_ROLE if role is None else role}
    pin = validated(PinnedRecord, typed, "Option")
    game, *paths = (_beneath(root, path) for path in (game_folder, *(file or ())))
    with as_usage_error():
        approval = approve(absolute(root), game, record_id, pin.role if role else None, paths)
    print(f"Approved {record_id}. A writer may see:", file=sys.stderr)
    for path in approval.paths:
        print(f"  {printable(path)}", file=sys.stderr)
    print(approval.settings(root), end="")


def _beneath(root: Path, path: Path) -> str:
    """By spelling alone: resolving would hide the links that the verifier refuses."""
    relative = Path(os.path.relpath(path, root))
    if relative.parts[:1] in ((), ("..",)):
        raise UsageError(f"{path} is not beneath the root {root}. Copy it into that folder.")
    return relative.as_posix()
