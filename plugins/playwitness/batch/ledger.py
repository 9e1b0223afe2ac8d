"""The ledger of one model: a JSON Lines file of run records, which only ever grows."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from playwitness.batch.ledger_lines import as_line, is_torn, parse_line
from playwitness.intake.errors import UsageError
from playwitness_contracts.rounds import ROUND_SIZE, RunRecord

Round = tuple[RunRecord, ...]
Numbered = dict[int, RunRecord]
"""Records by their line."""


@dataclass(frozen=True)
class History:
    """What a ledger holds: one model, one set of variants, and each once in a round."""

    records: tuple[RunRecord, ...] = ()
    notes: tuple[str, ...] = ()
    """About the lines that were not counted."""

    @property
    def rounds(self) -> list[Round]:
        """In the order of their numbers, short ones too."""
        numbers = sorted({record.round for record in self.records})
        return [tuple(r for r in self.records if r.round == number) for number in numbers]

    @property
    def models(self) -> set[str]:
        return folded(record.model for record in self.records)

    @property
    def variants(self) -> set[str]:
        return folded(record.variant for record in self.records)


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(f"{path.resolve()}.lock")

    def read(self) -> History:
        """Takes no lock and writes nothing, so it is safe while a round is running."""
        try:
            whole, torn = _split(self.path.read_bytes())
        except OSError as error:
            raise UsageError(f"Cannot read the ledger {self.path}: {error.strerror}.") from error
        lines = dict(enumerate(whole.splitlines(), 1))
        parsed = {
            number: parse_line(line, f"{self.path}, line {number}")
            for number, line in lines.items()
            if line.decode("utf-8-sig", "replace").strip()
        }
        records, notes = self._once_each(parsed)
        self._refuse_mixtures(records)
        if torn:
            notes.append(f"{self.path}, line {len(lines) + 1} was cut off and is not counted.")
        return History(tuple(records.values()), tuple(notes))

    def append(self, record: RunRecord) -> None:
        """On the disk when this returns. A line that a kill cut off is first moved aside."""
        with self._lock, self.path.open("ab") as file:
            whole, torn = _split(self.path.read_bytes())
            if torn:
                with Path(f"{self.path}.torn").open("ab") as aside:
                    aside.write(torn + b"\n")
                file.truncate(len(whole))
            gap = "\n" if whole and not whole.endswith(b"\n") else ""
            file.write(f"{gap}{as_line(record)}\n".encode())
            file.flush()
            os.fsync(file.fileno())

    @contextmanager
    def held(self) -> Iterator[None]:
        """Create the ledger and keep other rounds out, since they would repeat our variants."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.open("ab").close()
            self._lock.acquire(blocking=False)
        except Timeout as error:
            raise UsageError(f"Another round is writing to {self.path}. Wait for it.") from error
        except OSError as error:
            raise UsageError(f"Cannot write the ledger {self.path}: {error.strerror}.") from error
        try:
            yield
        finally:
            self._lock.release()

    def _once_each(self, records: Numbered) -> tuple[Numbered, list[str]]:
        """A copy counts once. Of two different records, nobody can tell which one is true."""
        first_lines: dict[object, int] = {}
        notes = []
        for line, record in records.items():
            name = record.variant or record.run_id
            game = line if record.names_only_its_round else (record.round, fold(name))
            first = first_lines.setdefault(game, line)
            if records[first] != record:
                raise UsageError(
                    f"{self.path}, lines {first} and {line} are different records of {name} in "
                    f"round {record.round} (run_id {record.run_id}). A round has each variant "
                    "once: keep the first attempt, or give each game a run_id of its own."
                )
            if first != line:
                notes.append(f"{self.path}, line {line} repeats line {first} and is not counted.")
        return {line: records[line] for line in first_lines.values()}, notes

    def _refuse_mixtures(self, records: Numbered) -> None:
        """Round by round, so that the earliest round fixes the model and the variants."""
        seen: list[RunRecord] = []
        for line, record in sorted(records.items(), key=lambda item: item[1].round):
            if problem := _misfit(record, History(tuple(seen))):
                raise UsageError(f"{self.path}, line {line}: {problem}")
            seen.append(record)


def fold(name: str) -> str:
    """A name as it is compared."""
    return unicodedata.normalize("NFC", name).casefold()


def folded(names: Iterable[str | None]) -> set[str]:
    return {fold(name) for name in names if name}


def listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The whole lines, and the torn one after them if there is one."""
    before, newline, last = data.rpartition(b"\n")
    return (before + newline, last) if is_torn(last) else (data, b"")


def _misfit(record: RunRecord, earlier: History) -> str | None:
    if len(earlier.models | folded([record.model])) > 1:
        return (
            f"model is {record.model}, but other lines have {listed(earlier.models)}. "
            "Give each model a ledger of its own."
        )
    if sum(each.round == record.round for each in earlier.records) == ROUND_SIZE:
        return (
            f"run_id {record.run_id} is one too many for round {record.round}, which has its "
            f"{ROUND_SIZE} games. Correct its round, or take it out."
        )
    if len(earlier.variants | folded([record.variant])) > ROUND_SIZE:
        return (
            f"variant {record.variant} is unknown. Every round has the same variants: "
            f"{listed(earlier.variants)}."
        )
    return None
