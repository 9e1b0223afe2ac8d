"""The writer that the loop sees."""

import os
import shutil
from contextlib import AbstractContextManager, closing
from pathlib import Path

from playwitness.models.keys import Key, read_key
from playwitness.writer.codex.errors import failure
from playwitness.writer.codex.thread import CodexThread
from playwitness.writer.protocol import Thread
from playwitness_contracts.codex import CodexSettings
from playwitness_contracts.verdict import TesterError


class Codex:
    name = "codex"

    def __init__(self, settings: CodexSettings) -> None:
        self._settings = settings

    def check(self) -> None:
        self._program()
        self._key()

    def thread(self, workspace: Path, instructions: str) -> AbstractContextManager[Thread]:
        settings = self._settings.model_copy(update={"program": self._program()})
        return closing(CodexThread(settings, self._key(), workspace, instructions))

    def _program(self) -> str:
        """A full path, as a relative one would be looked up in the workspace."""
        if found := shutil.which(os.path.expanduser(self._settings.program)):  # noqa: PTH111 (Path drops "./")
            return str(Path(found).absolute())
        raise failure("not_started")

    def _key(self) -> Key | None:
        try:
            return read_key(self.name, self._settings.provider)
        except TesterError as error:
            reason = error.verdict.reason.replace("[models.codex]", "[writer.codex]", 1)
            raise TesterError(
                "writer_authentication", f"{reason} Codex's own login is not used."
            ) from None
