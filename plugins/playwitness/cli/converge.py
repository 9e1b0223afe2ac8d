"""`playwitness converge`: go or no-go for a generator, from its ledger."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from playwitness.cli.status import EXIT_STATUS
from playwitness.intake.errors import UsageError

if TYPE_CHECKING:
    from playwitness_contracts.rounds import Convergence, RoundFigures


def converge(
    ledger: Annotated[Path, Argument(help="Run records of one model, as JSON Lines.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    stronger: Annotated[
        Path | None, Option(metavar="LEDGER", help="A stronger model's, on the same variants.")
    ] = None,
) -> None:
    """Say whether a generator is reliable, from its rounds of five games.

    Exit status: 0 decided, whatever the exit; 2 bad input, no complete round, or more than four.
    """
    from playwitness.batch.converge import converge as decide
    from playwitness.batch.ledger import Ledger
    from playwitness_contracts.rounds import Convergence

    try:
        decided = decide(Ledger(ledger).read(), Ledger(stronger).read() if stronger else None)
    except UsageError as error:
        if as_json:
            _show(Convergence(exit="refused", reasons=(str(error),)), as_json)
        raise
    _show(decided, as_json)
    raise typer.Exit(EXIT_STATUS["usage"] if decided.exit == "refused" else 0)


def _show(decided: Convergence, as_json: bool) -> None:
    from playwitness.harness.wording import printable

    if as_json:
        print(json.dumps(decided.model_dump(mode="json")))
        return
    print(decided.exit + (" (provisional)" if decided.provisional else ""))
    for reason in decided.reasons:
        print(f"  {printable(reason)}")
    if decided.figures:
        print("Figures, which never decide:")
        for label, figure in _rows(decided.figures):
            print(f"  {label:<20}{figure}")


def _rows(figures: RoundFigures) -> Iterator[tuple[str, str]]:
    yield "pass rate", f"{figures.pass_rate:.0%} of {figures.games} games"
    for by, counts in ("round", figures.failures_by_round), ("system", figures.failures_by_system):
        if counts:
            yield f"failures by {by}", ", ".join(f"{name}: {n}" for name, n in counts.items())
    if figures.cost is not None:
        yield "recorded cost", f"{figures.cost.normalize():f}"
    if figures.median_repairs is not None:
        yield "median repairs", f"{figures.median_repairs:g}"
