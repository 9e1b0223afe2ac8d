"""A writer's turns in one request, within the time and the money that it has."""

import time
from decimal import Decimal

from playwitness.models.ledger import Account, Book
from playwitness.models.spending import Spending
from playwitness.writer.protocol import OutOfBounds, Reply, Thread


class Session:
    def __init__(self, spending: Spending, chain: str, seconds: float) -> None:
        self.replies: list[Reply] = []
        self._book = Book(spending.ledger, Account(spending.batch, chain, "writer"))
        self._caps = spending.caps
        self._deadline = time.monotonic() + seconds

    @property
    def cost(self) -> Decimal:
        return self._book.total("chain")

    @property
    def tokens_out(self) -> int | None:
        counts = [reply.tokens_out for reply in self.replies if reply.tokens_out is not None]
        return sum(counts) if counts else None

    def turn(self, thread: Thread, message: str) -> None:
        """Raises `OutOfBounds` before a turn with nothing left, and after one that overspent."""
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise OutOfBounds("seconds", Reply(""))
        if (funds := self._funds()) <= 0 < self._book.total("batch"):
            raise OutOfBounds("cost", Reply(""))
        reply = Reply("")
        try:
            reply = thread.turn(message, seconds=seconds, funds=funds)
        except OutOfBounds as stop:
            reply = stop.spent
            raise
        finally:
            self.replies.append(reply)
            if reply.cost:
                self._book.charge(f"turn {len(self.replies)}", reply.cost)
        if self._funds() < 0:
            raise OutOfBounds("cost", reply)

    def _funds(self) -> Decimal:
        return min(self._caps.chain - self.cost, self._caps.batch - self._book.total("batch"))
