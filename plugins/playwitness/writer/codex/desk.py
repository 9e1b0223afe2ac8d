"""Answering what Codex asks during one turn: yes to files in the workspace, no to the rest."""

from pathlib import Path
from typing import Any

from playwitness.writer.codex.connection import Message
from playwitness.writer.codex.tools import Redact, Refusal, confined, parse_call, text_content

METHOD_NOT_FOUND = -32601

_NO: dict[str, Message] = {
    "item/fileChange/requestApproval": {"decision": "decline"},
    "item/commandExecution/requestApproval": {"decision": "decline"},
    "item/permissions/requestApproval": {"permissions": {}},
    "item/tool/requestUserInput": {"answers": {}},
    "mcpServer/elicitation/request": {"action": "decline"},
}


def refusal_of(request: Message) -> Message:
    if result := _NO.get(str(request["method"])):
        return {"id": request["id"], "result": result}
    return {"id": request["id"], "error": {"code": METHOD_NOT_FOUND, "message": "Not allowed."}}


class Desk:
    def __init__(self, workspace: Path, redact: Redact) -> None:
        self._workspace, self._redact = workspace, redact
        self._changes: dict[str, list[Any]] = {}
        self._results: dict[str, Message] = {}
        self._edits: set[str] = set()

    @property
    def every_edit_failed(self) -> bool:
        """A refused edit is the model's mistake, and does not count."""
        return "failed" in self._edits and "completed" not in self._edits

    def note_change(self, item_id: str, changes: list[Any], status: str) -> None:
        """A request for approval names no paths, only an item that was announced before it."""
        self._changes[item_id] = changes
        self._edits.add(status)

    def answer(self, request: Message) -> Message:
        match request["method"], request["params"]:
            case "item/fileChange/requestApproval", {"itemId": str(item_id)} as params:
                changes = self._changes.get(item_id)
                if changes and not params.get("grantRoot") and all(map(self._allows, changes)):
                    return {"id": request["id"], "result": {"decision": "accept"}}
            case "item/tool/call", {"callId": str(call_id), "tool": tool, "arguments": arguments}:
                if call_id not in self._results:
                    self._results[call_id] = self._call(tool, arguments)
                return {"id": request["id"], "result": self._results[call_id]}
        return refusal_of(request)

    def _allows(self, change: Any) -> bool:
        match change:
            case {"path": str(source), "kind": {"move_path": str(target)}}:
                return self._is_inside(source) and self._is_inside(target)
            case {"path": str(path), "kind": {"type": "add" | "delete" | "update"}}:
                return self._is_inside(path)
        return False

    def _is_inside(self, name: str) -> bool:
        """Deleting or moving a link acts on its folder, so that must be inside too."""
        try:
            confined(self._workspace, name)
            confined(self._workspace, str(Path(name).parent))
        except Refusal:
            return False
        return True

    def _call(self, name: Any, arguments: Any) -> Message:
        try:
            return {"success": True, "contentItems": [self._run(name, arguments)]}
        except (Refusal, UnicodeError) as refusal:
            return {"success": False, "contentItems": [text_content(str(refusal))]}

    def _run(self, name: Any, arguments: Any) -> dict[str, str]:
        tool, status = parse_call(name, arguments), "declined"
        try:
            content, status = tool.run(self._workspace, self._redact), "completed"
        except OSError as error:
            status = "failed"
            raise Refusal(f"That failed: {error.strerror}.") from None
        finally:
            if tool.edits:
                self._edits.add(status)
        return content
