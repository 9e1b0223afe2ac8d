"""CSV that a spreadsheet opens as UTF-8, and in which no text can become a formula."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

Cell = str | int | float | Decimal | None

FORMULA_STARTS = ("=", "+", "-", "@", "\N{MINUS SIGN}")
PIECES = re.compile(r"[^;\t\r\n]+")
"""Where the list separator is not a comma, a spreadsheet starts a new cell inside our quotes."""


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Text is quoted and numbers are not. Excel needs the byte order mark to choose UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        writer.writerows([inert(c) if isinstance(c, str) else c for c in row] for row in rows)


def inert(text: str) -> str:
    """An apostrophe goes before whatever could start a formula."""
    text = PIECES.sub(lambda piece: "'" * _starts_a_formula(piece[0]) + piece[0], text)
    return "'" + text if text.startswith(("\t", "\r", "\n")) else text


def _starts_a_formula(text: str) -> bool:
    """A spreadsheet may drop blanks, quotes and unseen marks, and narrow full-width signs."""
    first = next((c for c in text if c.isprintable() and c not in ' "'), "")
    return unicodedata.normalize("NFKC", first).startswith(FORMULA_STARTS)
