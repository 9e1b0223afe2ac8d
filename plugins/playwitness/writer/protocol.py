"""What the loop needs of a coding agent."""

from contextlib import AbstractContextManager
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple, Protocol


class Reply(NamedTuple):
    """A figure that the writer did not report is None."""

    text: str
    """Its final message. Nothing is concluded from it."""
    cost: Decimal | None = None
    tokens_out: int | None = None


class OutOfBounds(Exception):
    """The turn was stopped at a limit. The model is to blame, unlike for a `TesterError`."""

    def __init__(self, limit: str, spent: Reply) -> None:
        """`limit` is `seconds` or `cost`."""
        super().__init__(limit)
        self.limit, self.spent = limit, spent


class Thread(Protocol):
    def turn(self, message: str, *, seconds: float, funds: Decimal) -> Reply:
        """Returns once the writer has stopped editing. A failure is a `TesterError`."""


class Writer(Protocol):
    name: str

    def check(self) -> None:
        """Raise `TesterError`, with the fix, if no turn could work: no program, or no key."""

    def thread(self, workspace: Path, instructions: str) -> AbstractContextManager[Thread]:
        """Nothing that it started is left when the block ends."""
