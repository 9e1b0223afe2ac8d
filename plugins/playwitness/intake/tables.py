"""A table as people save it: CSV from a spreadsheet, or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from playwitness.intake.errors import UsageError

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
SEPARATORS = ",;\t"
MAX_BYTES = 64 * 2**20
"""Room for a hundred thousand games with briefs."""
MAX_TITLE_ROWS = 50
"""How far down a sheet the header may be."""
FENCE = re.compile(r"\A\s*```\w*$|^```\s*\Z", re.MULTILINE)
"""A model writes a table inside one."""

Cells = tuple[int, dict[str, str]]
"""A line's number, and its cells that are not blank, by column."""


def is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def read_table(file: Path, columns: Sequence[str]) -> list[Cells]:
    """The first of `columns` is required in every row. Columns of the user's own are kept."""
    text = _text(file)
    is_json = file.suffix.lower().endswith(("jsonl", "json"))
    rows = list(_json_rows(file, text, columns) if is_json else _csv_rows(file, text, columns))
    for line, cells in rows:
        if columns[0] not in cells:
            raise mistake(file, line, f"it has no {columns[0]}. Fill that in, or delete the row")
    if not rows:
        raise UsageError(f"{file} has no rows.")
    return rows


def mistake(file: Path, line: int, what: str) -> UsageError:
    return UsageError(f"{file}, line {line}: {what.removesuffix('.')}.")


def _text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise UsageError(f"{file} is over {MAX_BYTES >> 20} MiB. Split it.")
        return FENCE.sub("", file.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{file} is not UTF-8. Save it as CSV UTF-8.") from error


def _json_rows(file: Path, text: str, columns: Sequence[str]) -> Iterator[Cells]:
    # Not `splitlines`, which also ends a line at characters that a JSON string may hold.
    for line, source in enumerate(text.split("\n"), 1):
        if not source.strip():
            continue
        try:
            row = json.loads(source)
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", error)
            raise mistake(file, line, f"it is not one JSON object ({why})") from error
        if not isinstance(row, dict):
            raise mistake(file, line, "write one JSON object on each line")
        names = _header(file, line, row, columns)
        yield line, _filled(dict(zip(names, map(_as_text, row.values()), strict=True)))


def _csv_rows(file: Path, text: str, columns: Sequence[str]) -> Iterator[Cells]:
    separator = max(SEPARATORS, key=lambda each: _known_columns(file, text, each, columns))
    rows = _split(file, text, separator)
    for line, cells in islice(rows, MAX_TITLE_ROWS):
        if columns[0] in map(_name, cells):
            header = _header(file, line, cells, columns)
            break
    else:
        names = ", ".join(columns)
        raise UsageError(f"{file} has no column called {columns[0]}. The columns are: {names}.")
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            advice = f"Put quotes around a cell that holds {separator!r}"
            raise mistake(file, line, f"it has more cells than the header. {advice}")
        is_header_again = list(map(_name, cells)) == header
        if (filled := _filled(dict(zip(header, cells, strict=False)))) and not is_header_again:
            yield line, filled


def _known_columns(file: Path, text: str, separator: str, columns: Sequence[str]) -> int:
    with suppress(UsageError):
        for _, cells in islice(_split(file, text, separator), MAX_TITLE_ROWS):
            if columns[0] in (names := set(map(_name, cells))):
                return len(names.intersection(columns))
    return 0


def _split(file: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise mistake(file, line, f"a quote is not closed, or is not doubled ({error})") from error


def _header(file: Path, line: int, typed: Iterable[str], columns: Sequence[str]) -> list[str]:
    names = [_name(each) for each in typed]
    for name in filter(None, names):
        if names.count(name) > 1:
            raise mistake(file, line, f"the column {name} is there twice")
    if slip := misspelling(names, columns):
        raise mistake(file, line, slip)
    return names


def misspelling(names: Collection[str], known: Sequence[str], kind: str = "column") -> str | None:
    """Where names of the user's own are allowed, one that is very like an absent one is a slip."""
    # It needs pydantic, and pytest loads this module in every project.
    from playwitness.proof.mistakes import MISSPELT, nearest

    absent = [each for each in known if each not in names]
    for name in names:
        if name not in known and (close := nearest(name, absent, MISSPELT)):
            return f"{name} is not a known {kind}. Rename it to {close}"
    return None


def _name(typed: str) -> str:
    return re.sub(r"[\s_-]+", "_", typed.strip().lower())


def _as_text(value: object) -> str:
    """JSON can spell half a character, which no file or hash can hold."""
    if isinstance(value, str):
        return value.encode("utf-8", "backslashreplace").decode()
    return "" if value is None else json.dumps(value)


def _filled(cells: Mapping[str, str]) -> dict[str, str]:
    return {name: cell.strip() for name, cell in cells.items() if name and cell.strip()}
