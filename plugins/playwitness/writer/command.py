"""Any command as the writer. It runs in the game's folder, with its prompt on standard input."""

import os
import re
import signal
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from playwitness.evidence.redaction import redact
from playwitness.evidence.seal import encode_text
from playwitness.writer.protocol import OutOfBounds, Reply
from playwitness_contracts.verdict import TesterError
from playwitness_contracts.writing import WriterUsage

MAX_REPLY_BYTES = 4000
MAX_ERROR_BYTES = 400
"""Both are taken from the end, where an agent sums up."""
ON_A_LEASH = '{{ cat /dev/fd/{}; kill -s KILL 0; }} >/dev/null 2>&1 & exec sh -c "$1"'
"""The pipe closes however we end, even by SIGKILL, and then the writer's whole group does."""
NOT_FOUND = re.compile("not found|No such file|cannot open")


class Command:
    name = "command"

    def __init__(self, command: str, withheld: Collection[str] = ()) -> None:
        """`withheld` names the variables that hold keys which are not the writer's."""
        self._command, self._withheld = command, withheld

    def check(self) -> None:
        """Only the shell can tell what a command line needs."""

    @contextmanager
    def thread(self, workspace: Path, instructions: str) -> Iterator[_Thread]:
        yield _Thread(self._command, workspace, instructions, self._withheld)


class _Thread:
    """A command remembers nothing, so each turn is given all that went before."""

    def __init__(
        self, command: str, workspace: Path, instructions: str, withheld: Collection[str]
    ) -> None:
        self._command, self._workspace = command, workspace
        self._withheld = sorted(name for name in withheld if name in os.environ)
        self._said = [instructions]
        self._turns = 0

    def turn(self, message: str, *, seconds: float, funds: Decimal) -> Reply:
        self._turns += 1
        self._said.append(f"# Message {self._turns}\n\n{message}")
        with TemporaryDirectory(prefix="playwitness-") as name:
            files = Path(name)
            (files / "prompt").write_bytes(encode_text("\n\n".join(self._said) + "\n"))
            status = self._run(files, seconds, funds)
            usage = _usage(files / "usage")
            reply = Reply(_tail(files / "out", MAX_REPLY_BYTES), usage.cost, usage.tokens_out)
            if status is None:
                raise OutOfBounds("seconds", reply)
            if status:
                said = _tail(files / "err", MAX_ERROR_BYTES) or reply.text
                raise _failure(status, said, self._withheld)
        self._said.append(f"# Your reply {self._turns}\n\n{reply.text}")
        return reply

    def _run(self, files: Path, seconds: float, funds: Decimal) -> int | None:
        """None if time ran out. Whatever it left running is ended, so that the files hold still."""
        told = {"TURN": self._turns, "USAGE": files / "usage", "FUNDS": f"{funds:f}"}
        inherited = {name: os.environ[name] for name in os.environ if name not in self._withheld}
        theirs, ours = os.pipe()
        with (
            os.fdopen(theirs),
            os.fdopen(ours, "w"),
            (files / "prompt").open("rb") as prompt,
            (files / "out").open("wb") as out,
            (files / "err").open("wb") as err,
            subprocess.Popen(
                ["sh", "-c", ON_A_LEASH.format(theirs), "sh", self._command],
                pass_fds=[theirs],
                cwd=self._workspace,
                env=inherited | {f"PLAYWITNESS_{key}": str(value) for key, value in told.items()},
                stdin=prompt,
                stdout=out,
                stderr=err,
                start_new_session=True,
            ) as process,
        ):
            try:
                return process.wait(seconds)
            except subprocess.TimeoutExpired:
                return None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def _tail(file: Path, most: int) -> str:
    """More is read than is kept, so that the cut leaves no half of a key unrecognised."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - 4 * most))
        return redact(stream.read(4 * most).decode("utf-8", "replace"))[-most:].strip()


def _usage(file: Path) -> WriterUsage:
    try:
        text = file.read_text("utf-8-sig", "replace") if file.is_file() else "{}"
        return WriterUsage.model_validate_json(text)
    except ValidationError:
        form = '{"cost": 0.25, "tokens_out": 9000}'
        reason = f"The writer's PLAYWITNESS_USAGE file cannot be read. Write it as {form}."
        raise TesterError("writer_process_exit", reason) from None


def _failure(status: int, said: str, withheld: Collection[str]) -> TesterError:
    said = said[-MAX_ERROR_BYTES:]
    reason = f"The writer command ended with status {status}" + (f": {said}" if said else ".")
    if NOT_FOUND.search(said):
        reason += " (It runs in the game's folder, so name its own files by their full paths.)"
    if withheld:
        reason += (
            f" (It was not given {', '.join(withheld)}. If it needs that, set key_env or "
            "token_env to another name.)"
        )
    return TesterError("writer_process_exit", reason)
