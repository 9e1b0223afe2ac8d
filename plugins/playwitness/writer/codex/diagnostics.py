"""An outline of the conversation with Codex: kinds and states, never text or paths."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwitness.writer.codex.errors import code_of
from playwitness_contracts.verdict import TesterError

PROTOCOL_WORDS = re.compile(r"[A-Za-z][A-Za-z0-9/ ]{0,79}")


class Diagnostics:
    def __init__(self, file: str | None, redact: Callable[[str], str]) -> None:
        self._file, self._redact = file, redact

    def note(self, direction: str, message: dict[str, Any]) -> None:
        if self._file and not str(message.get("method")).lower().endswith("delta"):
            words = {k: self._redact(v) for k, v in _outline(message).items() if isinstance(v, str)}
            kept = {name: word for name, word in words.items() if PROTOCOL_WORDS.fullmatch(word)}
            self._append({"event": direction, **kept})

    def note_exit(self, status: int) -> None:
        self._append({"event": "exited", "status": status})

    def _append(self, line: dict[str, Any]) -> None:
        if not self._file:
            return
        try:
            with Path(self._file).expanduser().open("a", encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise TesterError(
                "environment_error",
                f"Cannot write Codex's diagnostics ({error.strerror}). "
                "Set diagnostics in [writer.codex] to a file in a folder that exists.",
            ) from None


def _outline(message: dict[str, Any]) -> dict[str, Any]:
    outline = {"method": message.get("method")}
    match message:
        case {"params": {"item": dict(item)}}:
            outline |= {"item": item.get("type"), "status": item.get("status")}
        case {"params": {"turn": {"status": status, "error": dict(error)}}}:
            outline |= {"status": status, "error": code_of(error)}
        case {"params": {"turn": {"status": status}}} | {"result": {"decision": status}}:
            outline["status"] = status
        case {"error": _} | {"result": {"success": False}}:
            outline["status"] = "refused"
    return outline
