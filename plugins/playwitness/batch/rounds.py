"""Runs one round within its guardrails. Whoever calls it says how a variant's game is made."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from playwitness.batch.ledger import History, Ledger, Round, fold, folded, listed
from playwitness.batch.ledger_lines import parse_record
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness_contracts.money import total_cost
from playwitness_contracts.result import Result
from playwitness_contracts.rounds import (
    FAIL_SYSTEMS,
    MAX_ROUNDS,
    ROUND_SIZE,
    UNLIMITED,
    RoundLimits,
    RunRecord,
)
from playwitness_contracts.verdict import TesterError

MAX_RECORDS = MAX_ROUNDS * ROUND_SIZE


@dataclass(frozen=True)
class Attempt:
    """What came of one variant."""

    result: Result | None
    """The last decision on the game. None when the model produced no game."""
    finished: bool = True
    """Whether the writer finished by itself, within its limits."""
    cost: Decimal | None = None
    """Everything but `result.cost`, which the round adds."""
    earlier_seconds: float = 0
    """Time spent before the round asked. The round times its own call."""
    tokens_out: int | None = None
    repairs: int | None = None
    infra_flags: tuple[str, ...] = ()
    is_generated_now: bool = False
    """If so, the same bytes as before are a new sample all the same."""


class RoundPlan(NamedTuple):
    model: str
    makers: Sequence[tuple[str, Callable[[], Attempt]]]
    """By variant."""
    checker: Checker
    checks: tuple[Callable[[], None], ...] = ()
    """The writer's own, before round one."""


class GuardrailError(Exception):
    """A limit stopped the round. Nothing is rolled back."""


class RoundCapExceeded(GuardrailError):
    """The ledger has had all its rounds."""


class BatchBudgetExceeded(GuardrailError):
    """A total of the round is over its cap."""


def run_round(
    ledger: Ledger,
    model: str,
    variants: Sequence[str],
    make: Callable[[str], Attempt],
    *,
    limits: RoundLimits,
    preflight: Callable[[], None],
    on_record: Callable[[RunRecord], None] = lambda record: None,
) -> Round:
    """Finish the ledger's open round, or run its next one, and return that round's records.

    `make` makes and checks the game of one variant. It raises `TesterError` when the machine or
    the build environment is at fault: that ends the round with no record, to be resumed.
    `preflight` is called first, for as long as the ledger has no complete round.
    """
    _require_caps(limits)
    with ledger.held():
        history = ledger.read()
        _refuse_past_the_cap(history, ledger)
        _refuse_another_experiment(history, model, variants)
        number, saved = _open_round(history)
        _check_budget(saved, limits)
        if all(len(each) < ROUND_SIZE for each in history.rounds):
            preflight()
        for variant in variants:
            if fold(variant) not in folded(record.variant for record in saved):
                record = _attempted(number, model, variant, make, history)
                ledger.append(record)
                saved += (record,)
                on_record(record)
                _check_budget(saved, limits)
        return saved


def _require_caps(limits: RoundLimits) -> None:
    if unset := [name for name, cap in limits if cap is None]:
        raise UsageError(
            f"A convergence round needs all three caps, but [round] leaves {listed(unset)} "
            f"{UNLIMITED}. Give a number in the settings."
        )


def _refuse_past_the_cap(history: History, ledger: Ledger) -> None:
    if len(history.records) >= MAX_RECORDS:
        raise RoundCapExceeded(
            f"No round may start once a ledger has {MAX_RECORDS} records. "
            f"Decide with: playwitness converge {ledger.path}"
        )


def _refuse_another_experiment(history: History, model: str, variants: Sequence[str]) -> None:
    if not len(variants) == len(folded(variants)) == ROUND_SIZE:
        raise UsageError(
            f"A round is {ROUND_SIZE} different variants, once each, but these {len(variants)} "
            f"were given: {listed(variants)}."
        )
    if others := history.models - folded([model]):
        raise UsageError(f"The ledger is of {listed(others)}. Give {model} a ledger of its own.")
    if missing := history.variants - folded(variants):
        raise UsageError(
            f"Unknown variant: {listed(folded(variants) - history.variants)}. "
            f"Round one fixed the variants, and this round lacks {listed(missing)}."
        )


def _open_round(history: History) -> tuple[int, Round]:
    """The round's number, and the records that it already has."""
    if not history.records:
        return 1, ()
    last = history.rounds[-1]
    if len(last) == ROUND_SIZE:
        return last[0].round + 1, ()
    if unnamed := [record.run_id for record in last if record.variant is None]:
        raise UsageError(
            f"Round {last[0].round} cannot be resumed: the ledger has no variant for "
            f"{listed(unnamed)}. Add that field."
        )
    return last[0].round, last


def _check_budget(saved: Round, limits: RoundLimits) -> None:
    totals: dict[str, Decimal | float] = {
        "cost": total_cost(record.cost or Decimal(0) for record in saved),
        "wall_seconds": round(sum(record.wall_seconds or 0 for record in saved), 2),
        "tokens_out": sum(record.tokens_out or 0 for record in saved),
    }
    over = [f"{name} {totals[name]} > {cap}" for name, cap in limits if totals[name] > cap]
    if over:
        advice = " Raise the cap under [round] to resume it." if len(saved) < ROUND_SIZE else ""
        raise BatchBudgetExceeded(
            f"Round {saved[0].round} is over its budget after {len(saved)} of {ROUND_SIZE} games: "
            f"{', '.join(over)}.{advice}"
        )


def _attempted(
    number: int, model: str, variant: str, make: Callable[[str], Attempt], history: History
) -> RunRecord:
    started = time.monotonic()
    attempt = make(variant)
    seconds = attempt.earlier_seconds + time.monotonic() - started
    fields: dict[str, object] = {
        **{"run_id": f"r{number}-{variant}", "model": model, "variant": variant},
        **{"decision": "fix", "pass_gate": False, "finished": attempt.finished},
        **{"cost": attempt.cost, "wall_seconds": round(seconds, 2)},
        **{"tokens_out": attempt.tokens_out, "repairs": attempt.repairs},
        "infra_flags": attempt.infra_flags,
    }
    if attempt.result:
        _refuse_tester_error(attempt.result, variant)
        if not attempt.is_generated_now:
            _refuse_an_old_game(attempt.result, variant, history)
        fields |= _decided(attempt, attempt.result)
    return parse_record(fields, f"The record of {variant}")


def _refuse_tester_error(result: Result, variant: str) -> None:
    if result.outcome == "tester_error":
        raise TesterError(
            result.subtype or "environment_error",
            f"{variant} ended in a tester error, which says nothing about the model and is not "
            f"recorded: {result.failure.reason}",
        )


def _refuse_an_old_game(result: Result, variant: str, history: History) -> None:
    """Counted twice, one lucky round would confirm itself."""
    for record in history.records:
        if (fold(record.variant or ""), record.artifact_hash) == (
            fold(variant),
            result.artifact_hash,
        ):
            raise UsageError(
                f"{variant} is the very game that {record.run_id} counted. "
                "Each round needs games that were generated anew."
            )


def _decided(attempt: Attempt, result: Result) -> dict[str, object]:
    system = result.failure.fail_system
    undecided = ["inconclusive"] if result.outcome == "inconclusive" else []
    return {
        "decision": "accept" if result.accepted else "fix",
        "pass_gate": result.accepted,
        "fail_system": system if system in FAIL_SYSTEMS else None,
        "infra_flags": [*attempt.infra_flags, *undecided],
        "cost": (attempt.cost or 0) + result.cost if result.cost else attempt.cost,
        "artifact_hash": result.artifact_hash,
        "run_dir": str(result.run_dir),
    }
