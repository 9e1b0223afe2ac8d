"""One ephemeral thread, on a process that is started when a message needs it."""

import time
from contextlib import ExitStack
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwitness.evidence.redaction import redact
from playwitness.models.keys import Key
from playwitness.writer.codex import isolation, tools
from playwitness.writer.codex.connection import Connection, Message
from playwitness.writer.codex.desk import Desk, refusal_of
from playwitness.writer.codex.diagnostics import Diagnostics
from playwitness.writer.codex.errors import failure
from playwitness.writer.codex.meter import Meter
from playwitness.writer.codex.turn import Turn
from playwitness.writer.protocol import OutOfBounds, Reply
from playwitness_contracts.codex import CodexSettings

START_SECONDS = 30
"""Codex starts in under a second on an idle machine."""
RESTARTED = (
    "Your earlier work on this game was cut off and may be half done. "
    "Read the files as they are now, and repeat nothing without looking.\n\n"
)


class _Live(NamedTuple):
    connection: Connection
    thread_id: str
    meter: Meter


class CodexThread:
    def __init__(
        self, settings: CodexSettings, key: Key | None, workspace: Path, instructions: str
    ) -> None:
        self._settings, self._key = settings, key
        self._workspace, self._instructions = workspace.resolve(), instructions
        self._cleanup = ExitStack()
        self._live: _Live | None = None
        self._has_spoken = False

    def turn(self, message: str, *, seconds: float, funds: Decimal) -> Reply:
        """Unless the turn ends well, the process is ended too, so that it has stopped editing."""
        try:
            return self._redacted(self._turn(message, time.monotonic() + seconds, funds))
        except BaseException as error:
            self.close()
            if isinstance(error, OutOfBounds):
                error.spent = self._redacted(error.spent)
            raise

    def close(self) -> None:
        self._live = None
        self._cleanup.close()

    def _turn(self, message: str, deadline: float, funds: Decimal) -> Reply:
        if self._live is None or not self._live.connection.is_alive:
            self.close()
            self._live = self._start()
            message = RESTARTED + message if self._has_spoken else message
        self._has_spoken = True
        connection, thread_id, meter = self._live
        desk = Desk(self._workspace, lambda text: redact(self._without_key(text)))
        turn = Turn(connection, thread_id, desk, meter)
        return turn.run(self._without_key(message), deadline, funds)

    def _start(self) -> _Live:
        connection = self._launch()
        client = {"name": "playwitness", "version": version("playwitness")}
        # Tools that the client serves are in the experimental part of the protocol.
        capabilities = {"experimentalApi": True}
        hello = {"clientInfo": client, "capabilities": capabilities}
        _call(connection, "initialize", hello)
        connection.send({"method": "initialized"})
        match _call(connection, "thread/start", self._thread_params()):
            case {"thread": {"id": str(thread_id)}} as started:
                if not isolation.is_confined(started, self._workspace):
                    raise failure("sandbox_differs")
                return _Live(connection, thread_id, Meter(self._settings.provider))
        raise failure("garbled")

    def _launch(self) -> Connection:
        home = Path(self._cleanup.enter_context(TemporaryDirectory(prefix="playwitness-codex-")))
        provider = self._settings.provider
        isolation.write_config(home, self._workspace, provider, self._key)
        connection = Connection(
            self._settings.program,
            self._workspace,
            isolation.environment(home, provider, self._key),
            Diagnostics(self._settings.diagnostics, self._without_key),
        )
        self._cleanup.callback(connection.close)
        return connection

    def _thread_params(self) -> Message:
        return isolation.permissions(self._workspace) | {
            "sandbox": "workspace-write",
            "ephemeral": True,
            "model": self._settings.model,
            "baseInstructions": self._without_key(self._instructions),
            # Codex explains its patches only in the base instructions, which ours replace.
            "developerInstructions": tools.GUIDE,
            "dynamicTools": tools.specifications(),
        }

    def _without_key(self, text: str) -> str:
        return self._key.redact(text) if self._key else text

    def _redacted(self, reply: Reply) -> Reply:
        return reply._replace(text=self._without_key(reply.text))


def _call(connection: Connection, method: str, params: Message) -> Message:
    """Time that runs out here is a fault of the program: no model has been asked yet."""
    request_id = connection.request(method, params)
    deadline = time.monotonic() + START_SECONDS
    while (message := connection.receive(deadline)) is not None:
        match message:
            case {"method": _, "id": _}:
                connection.send(refusal_of(message))
            case {"result": dict(result)} if message.get("id") == request_id:
                return result
            case {"error": _}:
                raise failure("rejected")
    raise failure("silent")
