"""The files that a comparison is written to: a page, and three tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from playwitness.batch import comparison_wording
from playwitness.batch.comparison import Comparison, Pair, Rate, Sample
from playwitness.batch.spreadsheet import Cell, write_csv
from playwitness.evidence.layout import mark_output
from playwitness.evidence.seal import encode_text
from playwitness.review.markup import render

PAGE = "compare.html"
SUMMARY = "compare-summary.csv"
PAIRS = "compare-pairs.csv"
GAMES = "compare-games.csv"
EVERY_GENRE = "(all)"
RESULT_COLUMNS = (
    *("game", "model", "variant", "label", "genre", "profile", "mode", "outcome", "subtype"),
    *("rescued_by_roll", "seconds", "cost", "artifact_hash"),
)
GAME_COLUMNS = ("group", "task", "folder", *RESULT_COLUMNS, "first_pass", "reason", "run_dir")


def write_comparison(out: Path, comparison: Comparison, found: Sequence[Sample]) -> None:
    mark_output(out)
    genres = sorted({genre for group in comparison.groups for genre in group.genres})
    page = render("compare", comparison=comparison, genres=genres, words=comparison_wording)
    (out / PAGE).write_bytes(encode_text(page))
    write_csv(out / SUMMARY, ("group", "genre", *Rate.model_fields), _summary_rows(comparison))
    pairs = (list(pair.model_dump().values()) for pair in comparison.pairs)
    write_csv(out / PAIRS, list(Pair.model_fields), pairs)
    write_csv(out / GAMES, GAME_COLUMNS, map(_game_row, found))


def _summary_rows(comparison: Comparison) -> Iterator[list[Cell]]:
    for group in comparison.groups:
        for genre, rate in ((EVERY_GENRE, group.overall), *group.genres.items()):
            yield [group.name, genre, *rate.model_dump().values()]


def _game_row(sample: Sample) -> list[Cell]:
    result = sample.latest
    return [
        *(sample.group, sample.task, sample.folder),
        *(getattr(result, column) for column in RESULT_COLUMNS),
        *(sample.first_pass, result.failure.reason, str(result.run_dir)),
    ]
