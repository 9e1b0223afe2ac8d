"""Reads from the run folders what a gate asks and a result does not say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from playwitness.batch.baseline_input import read_label
from playwitness.batch.baseline_measures import Case, Unchecked
from playwitness.batch.chains import Chain, chains
from playwitness.decision.final import adopted_roll
from playwitness.evidence.folder import DECISION, Evidence, open_run
from playwitness.evidence.seal import BrokenEvidence
from playwitness.intake.games import Game, Row
from playwitness.intake.tables import misspelling, mistake
from playwitness.models.spending import NO_SPENDING
from playwitness.plugins import Plugins
from playwitness.rejudging import judged_again
from playwitness.verification import DEFAULT_JUDGES, verify
from playwitness_contracts.base import content_hash
from playwitness_contracts.baseline import BaselineGate, Label
from playwitness_contracts.decision import Playtest
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import Outcome, TesterError

LABEL_SOURCE = "label_source"
STORED_RUN = "stored_run"
"""The manifest's column for the run folder in which a game was falsely accepted."""


@dataclass(frozen=True)
class Known:
    """What a manifest's row says of a game."""

    label: Label | None
    source: str | None = None
    stored_run: Path | None = None


def read_rows(games: Sequence[Game]) -> dict[str, Known]:
    """By game id. Call it before play, so that a slip in a label costs no time."""
    for listed in (game.row for game in games if game.row):
        if slip := misspelling(listed.extra, (LABEL_SOURCE, STORED_RUN)):
            raise mistake(listed.file, listed.line, slip)
    return {
        game.id: Known(
            read_label(row.label, f"{row.file}, line {row.line},"),
            row.extra.get(LABEL_SOURCE) or None,
            _stored_run(row),
        )
        for game in games
        if (row := game.row)
    }


def _stored_run(row: Row) -> Path | None:
    """A manifest that was written on Windows has backslashes."""
    typed = row.extra.get(STORED_RUN)
    return row.file.parent / typed.replace("\\", "/") if typed else None


def read_cases(
    gate: BaselineGate, results: Sequence[Result], rows: Mapping[str, Known], plugins: Plugins
) -> Iterator[Case]:
    """Judging evidence again is slow, so it is done only for a gate that asks."""
    measures = {criterion.measure for criterion in gate.criteria}
    for chain in chains(results, _parents(results)):
        known = rows.get(chain.latest.game, Known(None))
        case = _with_decision(_labelled(chain, known))
        if "unverified_accepts" in measures:
            case = replace(case, evidence_problems=_evidence_problems(chain.latest, plugins))
        if "stored_accepts" in measures:
            case = replace(case, stored_outcome=_stored_outcome(chain.latest, known, plugins))
        yield case


def _labelled(chain: Chain, known: Known) -> Case:
    labels = (read_label(run.label, f"The record of {run.game}") for run in chain.runs)
    recorded = next(filter(None, labels), None)
    return Case(chain.runs, known.label or recorded, known.source, recorded)


def _parents(results: Sequence[Result]) -> Iterator[Result]:
    """The runs that these are repairs of, wherever in their output folders they were sealed."""
    repairs = [each for each in results if each.parent_run_id]
    folders = {each.run_dir.parent.parent for each in repairs}
    sealed = {run_dir.name: run_dir for out in folders for run_dir in out.glob("*/*")}
    while repairs:
        run_dir = sealed.pop(repairs.pop().parent_run_id or "", None)
        if run_dir and (playtest := _decision(run_dir)):
            repairs.append(parent := Result.of(playtest.request.game_id, playtest, run_dir, 0))
            yield parent


def _decision(run_dir: Path) -> Playtest | None:
    try:
        return Playtest.model_validate_json((run_dir / DECISION).read_bytes())
    except OSError, ValueError:
        return None


def _with_decision(case: Case) -> Case:
    if (playtest := _decision(case.latest.run_dir)) is None:
        lost = Unchecked(f"{case.latest.run_dir / DECISION} cannot be read")
        return replace(case, brief=lost, setup=lost, proof_problems=lost)
    brief, problems = playtest.request.brief.strip(), tuple(_proof_problems(playtest))
    return replace(case, brief=brief, setup=_setup(playtest), proof_problems=problems)


def _setup(playtest: Playtest) -> dict[str, str] | Unchecked | None:
    request = playtest.request
    if not playtest.rolls:
        return None
    if request.tester_hash is None:
        return Unchecked("its request has no tester_hash")
    settings = {"seed", "actor", "solver", "max_actions", "words"}
    return {
        "tester": request.tester_hash,
        "registry": request.proof_registry_version,
        "browser": playtest.rolls[0].environment.browser_version,
        "sandbox": str(playtest.rolls[0].environment.sandboxed),
        **{
            name: content_hash(value)
            for name, value in request.model_dump(mode="json", include=settings).items()
        },
    }


def _proof_problems(playtest: Playtest) -> Iterator[str]:
    yield from playtest.final_postguard.problems
    if (roll := adopted_roll(playtest.rolls, playtest.merge)) is None:
        yield "no roll was adopted"
        return
    if roll.problem:
        yield roll.problem.reason
    yield from roll.consensus.conflicts if roll.consensus else ()
    for result in filter(None, (slot.result for slot in roll.judges)):
        yield from (*result.problems, *result.contradictions)


def _evidence_problems(result: Result, plugins: Plugins) -> tuple[str, ...]:
    """A result is not evidence, so it must also say what its run folder says."""
    if playtest := _decision(result.run_dir):
        if playtest.accepted != result.accepted:
            return (f"its record says {result.outcome}, and {DECISION} says {playtest.outcome}",)
        if playtest.request.artifact_hash != result.artifact_hash:
            return (f"its record and {DECISION} name different artifacts",)
    return verify(result.run_dir, plugins) if result.accepted else ()


def _stored_outcome(result: Result, known: Known, plugins: Plugins) -> Outcome | Unchecked:
    """Evidence that is lost or cannot be judged has not been shown to be refused."""
    if known.stored_run is None:
        return Unchecked(f"no manifest gives its old run folder in a {STORED_RUN} column")
    try:
        evidence = open_run(known.stored_run)
        snapshot = evidence.snapshot
        if snapshot is None or snapshot.artifact_hash != result.artifact_hash:
            return Unchecked(f"{known.stored_run} is not a run of this artifact")
        if not evidence.playtest.accepted:
            return Unchecked(f"{known.stored_run} was never an accept")
        again = _decided_today(evidence, plugins)
    except (BrokenEvidence, TesterError) as error:
        return Unchecked(f"{known.stored_run}: {error}")
    if again.outcome == "tester_error":
        return Unchecked(f"{known.stored_run}: {again.failure.reason}")
    return again.outcome


def _decided_today(evidence: Evidence, plugins: Plugins) -> Playtest:
    """The old takes under the installed profiles. `verify` would use the ones that were sealed."""
    first, second = map(plugins.judge, DEFAULT_JUDGES)
    return judged_again(evidence, (first, second), plugins, NO_SPENDING).playtest
