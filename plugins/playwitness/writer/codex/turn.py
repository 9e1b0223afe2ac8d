"""One turn: following Codex's messages until it ends or reaches a limit."""

import time
from contextlib import suppress
from decimal import Decimal
from typing import Any

from playwitness.writer.codex.connection import Connection, Message
from playwitness.writer.codex.desk import Desk, refusal_of
from playwitness.writer.codex.errors import failure, problem_in
from playwitness.writer.codex.meter import Meter
from playwitness.writer.protocol import OutOfBounds, Reply
from playwitness_contracts.verdict import TesterError

INTERRUPT_SECONDS = 2
"""For Codex to confirm that it stopped, and to report its last tokens."""
TOOLS_THAT_ARE_OFF = {"commandExecution", "mcpToolCall", "webSearch", "imageGeneration"}
TOOLS_THAT_ARE_OFF |= {"imageView", "collabAgentToolCall", "subAgentActivity"}
MCP_LISTINGS = ("list_mcp_resources", "list_mcp_resource_templates")
"""Codex offers these even with no server, and a model that misses its shell may try them."""


class Turn:
    def __init__(self, connection: Connection, thread_id: str, desk: Desk, meter: Meter) -> None:
        self._connection, self._thread_id = connection, thread_id
        self._desk, self._meter = desk, meter
        self._id: str | None = None
        self._said: dict[str, str] = {}
        self._ending: Message | None = None

    def run(self, text: str, deadline: float, funds: Decimal) -> Reply:
        self._meter.start_turn()
        params = {"threadId": self._thread_id, "input": [{"type": "text", "text": text}]}
        self._connection.request("turn/start", params)
        while self._ending is None:
            if not self._follow(deadline):
                raise self._interrupted("seconds")
            if self._meter.exceeds(funds):
                raise self._interrupted("cost")
        if self._ending.get("status") != "completed":
            raise failure(problem_in(self._ending.get("error")))
        if self._desk.every_edit_failed:
            raise failure("edits_failed")
        return self._reply()

    def _reply(self) -> Reply:
        return self._meter.reply(next(reversed(self._said.values()), ""))

    def _interrupted(self, limit: str) -> OutOfBounds:
        if self._id and self._ending is None:
            ids = {"threadId": self._thread_id, "turnId": self._id}
            self._connection.request("turn/interrupt", ids)
            deadline = time.monotonic() + INTERRUPT_SECONDS
            with suppress(TesterError):
                while self._ending is None and self._follow(deadline, is_stopping=True):
                    pass
        return OutOfBounds(limit, self._reply())

    def _follow(self, deadline: float, *, is_stopping: bool = False) -> bool:
        """Deal with one message. False if none came in time."""
        match message := self._connection.receive(deadline):
            case None:
                return False
            case {"method": _, "id": _}:
                allowed = not is_stopping and self._is_ours(message.get("params"))
                self._connection.send((self._desk.answer if allowed else refusal_of)(message))
            case {"result": {"turn": {"id": str(turn_id)}}}:
                self._id = turn_id
            case {"method": "turn/started", "params": {"turn": {"id": str(turn_id)}} as params}:
                if params.get("threadId") == self._thread_id:
                    self._id = self._id or turn_id
            case {"method": str(method), "params": params} if self._is_ours(params):
                self._note(method, params)
            case {"error": _}:
                raise failure("rejected")
        return True

    def _is_ours(self, params: Any) -> bool:
        match params:
            case {"threadId": self._thread_id, "turnId": str(turn_id)}:
                return turn_id == self._id
            case {"threadId": self._thread_id, "turn": {"id": str(turn_id)}}:
                return turn_id == self._id
        return False

    def _note(self, method: str, params: Message) -> None:
        match method, params:
            case "item/started" | "item/completed", {"item": dict(item)}:
                self._note_item(item, is_complete=method == "item/completed")
            case "thread/tokenUsage/updated", {"tokenUsage": {"total": total}}:
                self._meter.update(total)
            case "turn/completed", {"turn": dict(turn)}:
                self._ending = turn

    def _note_item(self, item: Message, *, is_complete: bool) -> None:
        """A whole message is kept under its id, so neither deltas nor repeats can double it."""
        match item:
            case {"type": "agentMessage", "id": str(item_id), "text": str(text)} if is_complete:
                self._said[item_id] = text
            case {"type": "fileChange", "id": str(item_id), "changes": list(changes)}:
                self._desk.note_change(item_id, changes, str(item.get("status")))
            case {"type": "mcpToolCall", "tool": tool} if tool in MCP_LISTINGS:
                pass
            case {"type": str(kind)} if kind in TOOLS_THAT_ARE_OFF and is_complete:
                if item.get("status") not in ("declined", "failed") or item.get("exitCode"):
                    raise failure("tool_not_off")
