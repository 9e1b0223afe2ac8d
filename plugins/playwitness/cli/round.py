"""`playwitness round`: checks a generator's five games, and adds them to its ledger."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from playwitness.cli.options import Config, Out, WriterCommand, WriterKind
from playwitness.cli.status import EXIT_STATUS

if TYPE_CHECKING:
    from playwitness_contracts.rounds import RunRecord

STOPPED_BY_A_GUARDRAIL = 1


def one_round(
    manifest: Annotated[
        Path, Argument(help="Five games (path, model, variant) or, with a writer, five briefs.")
    ],
    ledger: Annotated[Path, Option(metavar="FILE", help="The model's run records.")],
    out: Out = None,
    config: Config = None,
    as_json: Annotated[bool, Option("--json", help="Print each record as it is saved.")] = False,
    good: Annotated[
        Path | None,
        Option(metavar="PATH", exists=True, help="Your game that must pass before round one."),
    ] = None,
    bad: Annotated[
        Path | None, Option(metavar="PATH", exists=True, help="Your game that must not.")
    ] = None,
    writer: WriterKind = None,
    writer_command: WriterCommand = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="With a writer: what the ledger calls it.")
    ] = None,
) -> None:
    """Run or resume one round of five games: written already, or by a writer now.

    Exit status: 0 the round is saved, with any failures; 1 a guardrail; 2 usage; 4 tester error.
    """
    from playwitness.batch.ledger import Ledger
    from playwitness.batch.preflight import preflight
    from playwitness.batch.rounds import GuardrailError, run_round
    from playwitness.batch.rounds_briefs import to_be_written
    from playwitness.batch.rounds_manifest import already_written
    from playwitness.browser.sealed import SealedBrowser
    from playwitness.writer.choosing import checker_with_writer
    from playwitness_contracts.verdict import TesterError

    book, options = Ledger(ledger), {"out": out}
    try:
        with SealedBrowser() as browser:
            if (writer, writer_command, model) == (None, None, None):
                plan = already_written(manifest, config, options, browser)
            else:
                checker = checker_with_writer([], config, options, writer, writer_command)
                plan = to_be_written(manifest, checker, model, browser)
            records = run_round(
                book,
                plan.model,
                [variant for variant, _ in plan.makers],
                lambda variant: dict(plan.makers)[variant](),
                limits=plan.checker.settings.round,
                preflight=partial(
                    preflight, browser, config, options, good=good, bad=bad, checks=plan.checks
                ),
                on_record=partial(_show, as_json=as_json),
            )
    except (GuardrailError, TesterError) as error:
        _tell(f"playwitness: {type(error).__name__}: {error}")
        _tell(f"Records saved in {ledger}: {len(book.read().records)}.")
        is_ours = isinstance(error, TesterError)
        raise typer.Exit(
            EXIT_STATUS["tester_error"] if is_ours else STOPPED_BY_A_GUARDRAIL
        ) from error
    failed = sum(record.failed for record in records)
    _tell(f"Round {records[0].round}: {failed} of {len(records)} games failed.")
    _tell(f"Records saved in {ledger}: {len(book.read().records)}.")
    _tell(f"Next: playwitness converge {ledger}")


def _show(record: RunRecord, as_json: bool) -> None:
    from playwitness.batch.ledger_lines import as_line
    from playwitness.harness.wording import printable, shown

    facts = [record.fail_system, None if record.finished else "unfinished", *record.infra_flags]
    name = " ".join([record.run_id, *(f"({fact})" for fact in facts if fact)])
    evidence = shown(Path(record.run_dir, "evidence.html")) if record.run_dir else "no game"
    line = printable(f"{'FAILED' if record.failed else 'PASSED'} {name}: {evidence}")
    print(as_line(record) if as_json else line, flush=True)


def _tell(text: str) -> None:
    """Standard output holds the records alone."""
    from playwitness.harness.wording import printable

    print(printable(text), file=sys.stderr)
