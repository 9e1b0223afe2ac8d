"""The cost ledger: what each roll, chain and batch has spent or still holds."""

import os
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, Literal, Protocol

from filelock import FileLock
from pydantic import Field, ValidationError

from playwitness_contracts.base import Record
from playwitness_contracts.models import CostCaps
from playwitness_contracts.money import Money, exact_sum, total_cost
from playwitness_contracts.verdict import TesterError

LOCK_SECONDS = 60
"""The lock is held for one short write. A longer wait means that its holder is stuck."""

Level = Literal["roll", "chain", "batch"]


@dataclass(frozen=True)
class Account:
    """A chain is named within its batch, and a roll within its chain."""

    batch: str
    chain: str
    roll: str


class Ledger(Protocol):
    def post(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Applies an `Entry` whole or not at all, and gives a `Balance`; both as plain JSON."""


class Entry(Record):
    kind: Literal["reserve", "settle", "charge", "stop", "read"]
    account: tuple[str, str, str]
    amounts: dict[str, Money] = Field(default_factory=dict)
    """By the id of what is reserved or settled, or by what a charge is for."""
    caps: CostCaps | None = None
    cause: str | None = None
    at: str

    @property
    def scopes(self) -> dict[Level, tuple[str, ...]]:
        return {"roll": self.account, "chain": self.account[:2], "batch": self.account[:1]}


class Balance(Record):
    totals: dict[Level, Decimal] = Field(default_factory=dict)
    """Exact: what is spent, plus what is held."""
    refusal: str | None = None


class Book:
    """One account's view of a ledger. Whatever is refused raises `budget_unavailable`."""

    def __init__(self, ledger: Ledger, account: Account) -> None:
        self._ledger = ledger
        self._account = account

    def reserve(self, amounts: Mapping[str, Decimal], caps: CostCaps) -> None:
        self._post(kind="reserve", amounts=amounts, caps=caps)

    def settle(self, reserved_as: str, charged: Decimal) -> None:
        self._post(kind="settle", amounts={reserved_as: charged})

    def charge(self, purpose: str, amount: Decimal) -> None:
        """For money that is already spent, so no cap refuses it."""
        self._post(kind="charge", amounts={purpose: amount})

    def stop_batch(self, cause: str) -> None:
        self._post(kind="stop", cause=cause)

    def total(self, level: Level) -> Decimal:
        return total_cost([self._post(kind="read").totals[level]])

    def _post(self, **fields: Any) -> Balance:
        # A name may come from a file name that is not UTF-8.
        account = [name.encode(errors="backslashreplace") for name in astuple(self._account)]
        entry = Entry.model_validate({"account": account, "at": now(), **fields})
        balance = Balance.model_validate(self._ledger.post(entry.model_dump(mode="json")))
        if balance.refusal:
            raise TesterError("budget_unavailable", balance.refusal)
        return balance


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class _Tally:
    """The sum of the entries so far."""

    def __init__(self) -> None:
        self.totals: defaultdict[tuple[str, ...], Decimal] = defaultdict(Decimal)
        self._reserved: dict[tuple[str, ...], Decimal] = {}
        self._stops: dict[str, str | None] = {}

    def refusal(self, entry: Entry) -> str | None:
        is_open = [(*entry.account, name) in self._reserved for name in entry.amounts]
        if entry.kind == "settle" and not all(is_open):
            return "The cost ledger has no open reservation for this request."
        if entry.kind != "reserve":
            return None
        if any(is_open):
            return "The cost ledger already holds this reservation."
        if (batch := entry.account[0]) in self._stops:
            return f"No more models are called in this batch. {self._stops[batch]}"
        return self._shortfall(entry, entry.caps or CostCaps())

    def _shortfall(self, entry: Entry, caps: CostCaps) -> str | None:
        needed = exact_sum(entry.amounts.values())
        for level, scope in entry.scopes.items():
            cap = getattr(caps, level)
            if needed and exact_sum([self.totals[scope], needed]) > cap:
                left = max(cap - self.totals[scope], Decimal(0))
                return (
                    f"Asking needs a reservation of {needed.normalize():f} {caps.currency}, and "
                    f"the {level} has {left.normalize():f} left of {cap:f}. "
                    f"Raise {level} under [cost], or lower the model's max_tokens."
                )
        return None

    def add(self, entry: Entry) -> None:
        if entry.kind == "stop":
            self._stops.setdefault(entry.account[0], entry.cause)
        changes = list(entry.amounts.values())
        for name, amount in entry.amounts.items():
            if entry.kind == "reserve":
                self._reserved[*entry.account, name] = amount
            elif entry.kind == "settle":
                changes.append(self._reserved.pop((*entry.account, name)).copy_negate())
        for scope in entry.scopes.values():
            self.totals[scope] = exact_sum([self.totals[scope], *changes])


class FileLedger:
    """Append-only JSON lines under a file lock. Keep one per process: it reads each line once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._tally = _Tally()
        self._offset = 0

    def post(self, entry: dict[str, Any]) -> dict[str, Any]:
        try:
            balance = self._post(Entry.model_validate(entry))
        except OSError as error:
            balance = Balance(refusal=f"The cost ledger {self.path} cannot be used: {error}.")
        return balance.model_dump(mode="json")

    def _post(self, entry: Entry) -> Balance:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        file_lock = FileLock(f"{self.path}.lock", timeout=LOCK_SECONDS)
        with self._lock, file_lock, self.path.open("a+b") as file:
            refusal = self._catch_up(file) or self._tally.refusal(entry)
            if not refusal and entry.kind != "read":
                file.write(entry.model_dump_json(exclude_none=True).encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
                refusal = self._catch_up(file)
            totals = {level: self._tally.totals[scope] for level, scope in entry.scopes.items()}
        return Balance(totals=totals, refusal=refusal)

    def _catch_up(self, file: BinaryIO) -> str | None:
        """Adds the lines that are new. Says so if the file is damaged."""
        damaged = f"The cost ledger {self.path} is damaged. Restore it, or start a new batch."
        if file.seek(0, os.SEEK_END) < self._offset:
            return damaged
        file.seek(self._offset)
        for line in file.readlines():
            if not line.endswith(b"\n"):
                # Its writer died before it could act on this entry.
                file.truncate(self._offset)
                break
            try:
                self._tally.add(Entry.model_validate_json(line))
            except ValidationError, KeyError:
                return damaged
            self._offset += len(line)
        return None
