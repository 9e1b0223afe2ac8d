"""What `baseline` shows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from playwitness.batch.baseline_measures import Case
from playwitness.harness.wording import OUTCOME_WORDS, printable, shown
from playwitness.review.page import EVIDENCE_PAGE
from playwitness_contracts.baseline import Baseline, Breach, CriterionResult, ReviewItem

STYLES = {"passed": "green", "missed": "bold red", "unchecked": "bold yellow", "no_cases": "dim"}
INDENT = " " * 13
MAX_BREACHES = 10
"""Under one criterion. More would hide the next, and the report's file has them all."""


def counted(cases: Iterable[Case]) -> list[Case]:
    """Verifying takes seconds a game, so a terminal is shown how far it is."""
    read: list[Case] = []
    with Console(stderr=True).status("Reading the evidence") as status:
        for case in cases:
            read.append(case)
            status.update(f"Reading the evidence: {len(read)} games")
    return read


def show(report: Baseline, file: Path) -> None:
    console = Console(soft_wrap=True)
    for line in _lines(report, file):
        console.print(line)


def _lines(report: Baseline, file: Path) -> Iterator[Text]:
    yield Text(f"\nBaseline {printable(report.gate)}", "bold")
    yield from (Text(f"  {printable(fact)}") for fact in _facts(report))
    yield Text()
    width = max(len(printable(each.title)) for each in report.criteria)
    for criterion in report.criteria:
        yield _criterion(criterion, width)
        yield from _breaches(criterion.breaking, "")
        yield from _breaches(criterion.unchecked, "not checked: ")
    yield Text("\nFor people to review", "bold")
    yield from (Text(f"  {'confirm':<17}{printable(each)}") for each in report.confirm)
    yield from map(_review_item, report.review)
    verdict = ("PASSED", "bold green") if report.passed else ("MISSED", "bold red")
    yield Text.assemble("\n", verdict, f"  {report.advice}")
    yield Text(printable(f"The report is in {shown(file)}"))


def _facts(report: Baseline) -> Iterator[str]:
    tally = ", ".join(f"{count} {OUTCOME_WORDS[key]}" for key, count in report.outcomes.items())
    yield f"Games: {report.games} ({tally})"
    if report.accepted_after_repair:
        yield f"Accepted only after a repair: {report.accepted_after_repair}"
    if sources := report.label_sources:
        yield "Label sources: " + ", ".join(f"{name} ({count})" for name, count in sources.items())
    if report.excluded:
        yield f"Excluded as suspect or unlabelled: {', '.join(report.excluded)}"


def _criterion(criterion: CriterionResult, width: int) -> Text:
    unit = "%" if criterion.percent else ""
    figure = "-" if criterion.figure is None else f"{criterion.figure:g}{unit}"
    limit = f"{criterion.relation.replace('_', ' ')} {criterion.limit:g}{unit}"
    return Text.assemble(
        (f"  {criterion.status.replace('_', ' '):<11}", STYLES[criterion.status]),
        f"{printable(criterion.title):<{width}} {figure:>8}  {limit}",
        (f"  ({printable(criterion.note)})" if criterion.note else "", "dim"),
    )


def _breaches(breaches: Sequence[Breach], prefix: str) -> Iterator[Text]:
    for each in breaches[:MAX_BREACHES]:
        yield Text(f"{INDENT}- " + printable(f"{each.game}: {prefix}{each.why}"))
    if (more := len(breaches) - MAX_BREACHES) > 0:
        yield Text(f"{INDENT}- and {more} more in the report")


def _review_item(item: ReviewItem) -> Text:
    label = f", labelled {item.label}" if item.label else ""
    source = f" by {item.label_source}" if item.label and item.label_source else ""
    return Text.assemble(
        f"  {item.reason.replace('_', ' '):<17}",
        printable(f"{item.game}: {OUTCOME_WORDS[item.outcome]}{label}{source}"),
        (f"  {printable(shown(item.run_dir / EVIDENCE_PAGE))}", "dim"),
    )
