"""What `compare` shows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from playwitness.batch import comparison_wording as words
from playwitness.batch.comparison import Comparison, Group, Pair
from playwitness.batch.comparison_files import GAMES, PAGE, PAIRS, SUMMARY
from playwitness.harness.wording import printable, shown

MAX_PAIRS = 15
"""Every pair of six groups. The page has the rest."""
PIPE_WIDTH = 240
"""A log has no edge, so names need not be folded to fit 80 columns."""


def show(comparison: Comparison, out: Path) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    for title, table in _tables(comparison):
        console.print(Text(title, "bold"), table, "", sep="\n")
    files = f"See {shown(out / PAGE)}, and beside it {SUMMARY}, {PAIRS} and {GAMES}"
    for line in (*comparison.notes, files):
        console.print(Text(printable(line)), soft_wrap=True)


def _tables(comparison: Comparison) -> Iterator[tuple[str, Table]]:
    groups, by = comparison.groups, comparison.by
    header = (by, "accepted", "rate", "95% interval", "reject", "inconcl.", "error", "shadow")
    yield (
        "Accept rates; undecided games are in the denominator",
        _table(header, map(_rates, groups)),
    )
    if comparison.pairs:
        pairs = sorted(comparison.pairs, key=lambda pair: pair.p)[:MAX_PAIRS]
        some = f" ({len(pairs)} of {len(comparison.pairs)})" if comparison.pairs[MAX_PAIRS:] else ""
        header = ("pair", "tasks", "won-lost", "points", "95% interval", "p", "Holm p", "left out")
        yield f"Paired differences, the clearest first{some}", _table(header, map(_paired, pairs))
    genres = sorted({genre for group in groups for genre in group.genres})
    if len(genres) > 1 and by != "genre":
        yield "Accepted by genre", _table((by, *genres), (_genres(g, genres) for g in groups))


def _rates(group: Group) -> list[str]:
    rate = group.overall
    counts = (rate.rejected, rate.inconclusive, rate.tester_error, rate.shadow)
    figures = (words.share(rate), words.percent(rate), words.interval(rate))
    return [group.name, *figures, *map(str, counts)]


def _paired(pair: Pair) -> list[str]:
    return [
        f"{pair.first} vs {pair.second}",
        *(str(pair.tasks), f"{pair.first_better}-{pair.second_better}"),
        *(words.points(pair.difference), words.paired_range(pair)),
        *(words.chance(pair.p), words.chance(pair.p_holm), str(pair.games_left_out)),
    ]


def _genres(group: Group, genres: Sequence[str]) -> list[str]:
    rates = map(group.genres.get, genres)
    return [group.name, *(words.share(rate) if rate else "-" for rate in rates)]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(header):
        table.add_column(
            Text(printable(name)), justify="right" if index else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
