"""The writer that the settings name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness.intake.settings import Settings
from playwitness.intake.typed import validated
from playwitness.writer.command import Command
from playwitness.writer.protocol import Writer
from playwitness_contracts.writing import WriterSettings


def writer_for(settings: Settings) -> Writer:
    if settings.writer.kind == "codex":
        from playwitness.writer.codex import Codex

        return Codex(settings.writer.codex)
    if settings.writer.command is None:
        raise UsageError(
            "No writer is named. Pass --writer codex or --writer-command CMD, "
            "or set one under [writer] in the settings."
        )
    keys = {model.key_env for model in settings.models.values() if model.key_env}
    return Command(settings.writer.command, {*keys, settings.serve.token_env})


def checker_with_writer(
    games: Sequence[Game],
    config: Path | None,
    options: Mapping[str, Any],
    kind: str | None,
    command: str | None,
) -> Checker:
    """`kind` and `command` are laid over the `[writer]` table."""
    if command is not None and kind not in (None, "command"):
        raise UsageError(f"--writer {kind} takes no --writer-command. Leave one of them out.")
    given = {"kind": "command", "command": command} if command is not None else {"kind": kind}
    said = {name: value for name, value in given.items() if value is not None}
    typed, checker = validated(WriterSettings, said, "The writer"), Checker(games, config, options)
    table = checker.settings.writer.model_copy(update={name: getattr(typed, name) for name in said})
    return checker.derived(writer=table)
