"""The writer that the loop sees."""

from contextlib import AbstractContextManager
from pathlib import Path

from playwitness.writer.protocol import Thread
from playwitness_contracts.codex import CodexSettings


class Codex:
    name = "codex"

    def __init__(self, settings: CodexSettings) -> None:
        self._settings = settings

    def check(self) -> None:
        raise NotImplementedError

    def thread(self, workspace: Path, instructions: str) -> AbstractContextManager[Thread]:
        raise NotImplementedError
