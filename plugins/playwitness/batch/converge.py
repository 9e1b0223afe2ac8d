"""Whether a generator is reliable, from its rounds of five. Pure: records in, a record out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from playwitness.batch.ledger import History, listed
from playwitness.intake.errors import UsageError
from playwitness_contracts.money import total_cost
from playwitness_contracts.rounds import (
    FAIL_SYSTEMS,
    MAX_ROUNDS,
    ROUND_SIZE,
    Convergence,
    Exit,
    RoundFigures,
    RunRecord,
)

Rounds = Sequence[Sequence[RunRecord]]

CONCENTRATED = 0.5
"""The share of all failures from which one system is the thing to mend."""
PASSES: tuple[Exit, ...] = ("go", "keep_watch")
FALLBACKS: tuple[Exit, ...] = ("r1_template", "r2_scaffold", "r3_ceiling", "r3_conditional")
UNATTRIBUTED = "unattributed"


def decide_n5(rounds: Rounds, has_strong_baseline: bool) -> Convergence:
    """`rounds` are oldest first. `has_strong_baseline`: a stronger model is known to pass."""
    if any(len(each) > ROUND_SIZE for each in rounds):
        raise ValueError(f"A round has at most {ROUND_SIZE} records.")
    complete = [each for each in rounds if len(each) == ROUND_SIZE]
    name, why = _first_match(complete, has_strong_baseline)
    provisional = name in FALLBACKS and len(complete) < MAX_ROUNDS
    reasons = [why]
    if provisional:
        reasons.append(
            f"Provisional, with {len(complete)} of {MAX_ROUNDS} rounds used: if a small fix exists "
            "(one new gate, or narrowing what the writer may edit), make it and run another round."
        )
    return Convergence(
        exit=name,
        reasons=(*reasons, *_observations(complete, rounds)),
        provisional=provisional,
        figures=_figures(complete) if complete else None,
    )


def converge(history: History, stronger: History | None = None) -> Convergence:
    """The decision for a ledger. A stronger model passes by the same table, in its own ledger."""
    notes = history.notes
    passes = False
    if stronger is not None:
        _refuse_unfair_comparison(history, stronger)
        theirs = decide_n5(stronger.rounds, False)
        passes = theirs.exit in PASSES
        notes += (_about_stronger(theirs), *stronger.notes)
    decided = decide_n5(history.rounds, passes)
    return decided.model_copy(update={"reasons": decided.reasons + notes})


def _first_match(rounds: Rounds, has_strong_baseline: bool) -> tuple[Exit, str]:
    if len(rounds) > MAX_ROUNDS:
        return "refused", (
            f"There are {len(rounds)} rounds, and the limit is {MAX_ROUNDS}: with enough rounds "
            f"one is lucky. Decide on the first {MAX_ROUNDS}, or start a new ledger."
        )
    if not rounds:
        return "refused", f"No round has its {ROUND_SIZE} records yet. Finish one."
    failures = _failures(rounds[-1:])
    last = f"Round {rounds[-1][0].round} had {len(failures)} of {ROUND_SIZE} games fail"
    if len(failures) > 1:
        name, advice = _fallback(_failures(rounds), has_strong_baseline)
        return name, f"{last}. {advice}"
    if len(rounds) == 1:
        return "needs_confirmation", f"{last}, but one round can be luck. Repeat it unchanged."
    if not failures:
        return "go", f"{last}, as the last of {len(rounds)} rounds. Go."
    return "keep_watch", f"{last}. Go, and watch {failures[0].variant or failures[0].run_id}."


def _fallback(failures: list[RunRecord], has_strong_baseline: bool) -> tuple[Exit, str]:
    counts = _by_system(failures)
    systems = [name for name in FAIL_SYSTEMS if counts[name] / len(failures) >= CONCENTRATED]
    shares = " and ".join(f"{name} has {counts[name]}" for name in systems)
    found = f"Of all {len(failures)} failures, {shares or 'no system has half'}"
    if "presentation" in systems:
        return "r1_template", f"{found}. Template more of the presentation."
    if systems:
        return "r2_scaffold", f"{found}. Scaffold {' and '.join(systems)}."
    if has_strong_baseline:
        return "r3_ceiling", f"{found}, and a stronger model passes. Change the model."
    return "r3_conditional", f"{found}. No-go, until a stronger model is shown to pass."


def _observations(complete: Rounds, rounds: Rounds) -> Iterator[str]:
    for each in rounds:
        if 0 < len(each) < ROUND_SIZE:
            yield (
                f"Round {each[0].round} has {len(each)} of {ROUND_SIZE} records "
                f"({len(_failures([each]))} failed) and is not counted."
            )
    if failures := _failures(complete):
        named = sum(record.fail_system is not None for record in failures)
        yield (
            f"Attribution coverage: {named} of {len(failures)} failures name a system "
            f"({named / len(failures):.0%})."
        )
    flags = Counter(flag for each in rounds for record in each for flag in set(record.infra_flags))
    if flags:
        counted = listed(f"{flag} ({count})" for flag, count in flags.items())
        yield f"infra_flags, which never decide: {counted}."


def _figures(rounds: Rounds) -> RoundFigures:
    records = [record for each in rounds for record in each]
    costs = [record.cost for record in records if record.cost is not None]
    repairs = [record.repairs for record in records if record.repairs is not None]
    return RoundFigures(
        games=len(records),
        pass_rate=sum(not record.failed for record in records) / len(records),
        failures_by_round={f"r{each[0].round}": len(_failures([each])) for each in rounds},
        failures_by_system=dict(sorted(_by_system(_failures(rounds)).items())),
        cost=total_cost(costs) if costs else None,
        median_repairs=median(repairs) if repairs else None,
    )


def _failures(rounds: Rounds) -> list[RunRecord]:
    return [record for each in rounds for record in each if record.failed]


def _by_system(failures: list[RunRecord]) -> Counter[str]:
    return Counter(record.fail_system or UNATTRIBUTED for record in failures)


def _about_stronger(theirs: Convergence) -> str:
    if theirs.exit in PASSES:
        return f"The stronger model passes ({theirs.exit})."
    if theirs.exit in FALLBACKS:
        return f"The stronger model fails ({theirs.exit}). Suspect the brief or the gates."
    return f"The stronger model has not passed ({theirs.exit}). {theirs.reasons[0]}"


def _refuse_unfair_comparison(history: History, stronger: History) -> None:
    if same := history.models & stronger.models:
        raise UsageError(f"Both ledgers are of {listed(same)}. Name another model's ledger.")
    if len(history.variants | stronger.variants) > ROUND_SIZE:
        raise UsageError(
            f"The stronger model ran {listed(stronger.variants)}, and this one "
            f"{listed(history.variants)}. Run both on the same variants."
        )
