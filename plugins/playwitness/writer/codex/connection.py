"""One app-server process, and JSON lines to and from it that never outlast a deadline."""

import json
import os
import selectors
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from playwitness.writer.codex.diagnostics import Diagnostics
from playwitness.writer.codex.errors import failure

MAX_LINE_BYTES = 32 * 2**20
"""A line can repeat the largest file or image that the tools handle, escaped."""
CHUNK_BYTES = 2**16
"""What a pipe holds."""
EXIT_SECONDS = 1
"""For Codex to end its helpers, which have process groups of their own."""

Message = dict[str, Any]


class Connection:
    def __init__(
        self, program: str, workspace: Path, variables: dict[str, str], diagnostics: Diagnostics
    ) -> None:
        self._diagnostics = diagnostics
        self._unsent, self._unread = bytearray(), bytearray()
        self._requests = 0
        try:
            self._process = subprocess.Popen(
                [program, "app-server", "--strict-config"],
                cwd=workspace,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        except OSError:
            raise failure("not_started") from None
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)
        os.set_blocking(self._input.fileno(), False)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: Message) -> None:
        """It leaves during `receive`, so that neither side waits for the other to read."""
        self._diagnostics.note("sent", message)
        self._unsent += json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"

    def request(self, method: str, params: Message) -> int:
        self._requests += 1
        self.send({"id": self._requests, "method": method, "params": params})
        return self._requests

    def receive(self, deadline: float) -> Message | None:
        """None once `time.monotonic()` has reached the deadline."""
        while (seconds := deadline - time.monotonic()) > 0:
            if (end := self._unread.find(b"\n", 0, MAX_LINE_BYTES)) >= 0:
                return self._take_line(end)
            if len(self._unread) >= MAX_LINE_BYTES:
                raise failure("garbled")
            self._exchange(seconds)
        return None

    def close(self) -> None:
        try:
            self._input.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(EXIT_SECONDS)
        finally:
            # macOS answers with a PermissionError when only a zombie is left.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._output.close()
        self._diagnostics.note_exit(self._process.wait())

    def _take_line(self, end: int) -> Message:
        line, message = self._unread[:end], None
        del self._unread[: end + 1]
        with suppress(ValueError, RecursionError):
            message = json.loads(line)
        if not isinstance(message, dict):
            raise failure("garbled")
        self._diagnostics.note("received", message)
        return message

    def _exchange(self, seconds: float) -> None:
        with selectors.PollSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ)
            if self._unsent:
                selector.register(self._input, selectors.EVENT_WRITE)
            ready = [key.fileobj for key, _ in selector.select(min(seconds, EXIT_SECONDS))]
        if self._output in ready:
            self._read()
        elif not self.is_alive:  # A child that it left can keep the pipe open.
            raise failure("exited")
        if self._input in ready:
            self._write()

    def _read(self) -> None:
        if not (chunk := self._output.read(CHUNK_BYTES)):
            raise failure("exited")
        self._unread += chunk

    def _write(self) -> None:
        try:
            del self._unsent[: self._input.write(self._unsent[:CHUNK_BYTES]) or 0]
        except BrokenPipeError:
            raise failure("exited") from None
