"""The only way to a model: nothing is sent before its worst case is reserved."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import count
from typing import TYPE_CHECKING
from uuid import uuid4

from playwitness.models.ledger import Account, Book, Ledger
from playwitness.models.question import Question
from playwitness.proof.values import printable
from playwitness_contracts.models import Call, CostCaps, ModelConfig
from playwitness_contracts.verdict import TesterError

if TYPE_CHECKING:
    from playwitness.models.calling import Caller

_FILE_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Purse:
    """One roll's calls and their audit files. Threads may share it."""

    def __init__(
        self, models: Mapping[str, ModelConfig], caps: CostCaps, ledger: Ledger, account: Account
    ) -> None:
        self.models = models
        self.calls: list[Call] = []
        self.files: dict[str, bytes] = {}
        self._caps = caps
        self._book = Book(ledger, account)
        self._lock = threading.Lock()
        self._numbers = count(1)

    def ask(self, name: str, question: Question) -> Call:
        return self.ask_together([(name, question)])[0]

    def ask_together(self, questions: Sequence[tuple[str, Question]]) -> list[Call]:
        """Reserves for all or for none, then calls in parallel, each on its own client.

        Without funds, a price or an estimate it raises `budget_unavailable`. Every other
        failure is in `Call.error`.
        """
        # Not at the top: httpx takes a fifth of the start-up, and most runs call no model.
        from playwitness.models.calling import Caller, Funds

        funds = Funds(self._book, self._caps, uuid4().hex)
        callers = [
            Caller(name, self._config(name), question, funds, slot)
            for slot, (name, question) in enumerate(questions)
        ]
        self._book.reserve({each.reserved_as: each.amount for each in callers}, self._caps)
        calls = self._run(callers)
        with self._lock:
            self.calls.extend(calls)
        return calls

    def keep(self, name: str, data: bytes) -> None:
        """Adds an audit file. A name is plain ASCII with at most one folder, and is used once."""
        if not _FILE_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a plain file name with at most one folder")
        with self._lock:
            if self.files.setdefault(name, data) != data:
                raise ValueError(f"{name} is already kept, with other content")

    def _config(self, name: str) -> ModelConfig:
        if name not in self.models:
            reason = f"The settings have no [models.{name}], so it has no price. Add that table."
            raise TesterError("budget_unavailable", printable(reason))
        return self.models[name]

    def _run(self, callers: list[Caller]) -> list[Call]:
        try:
            for caller in callers:
                caller.prepare()
        except TesterError as error:
            # Answers that are wanted together are useless apart, so none is paid for.
            return [caller.cancel(error.verdict) for caller in callers]
        with self._lock:
            keepers = [partial(self._keep_response, next(self._numbers)) for _ in callers]
        running = [
            _in_background(partial(caller.run, keep))
            for caller, keep in zip(callers, keepers, strict=True)
        ]
        return [future.result() for future in running]

    def _keep_response(self, call: int, attempt: int, body: bytes) -> str:
        name = f"responses/call-{call:04}-attempt-{attempt}.txt"
        self.keep(name, body)
        return name


def _in_background(work: Callable[[], Call]) -> Future[Call]:
    """On a daemon thread, unlike an executor's, so that Ctrl-C does not wait for the model."""
    future: Future[Call] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
