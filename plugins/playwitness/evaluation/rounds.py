"""One round of the behaviour gate: ask, score, seal the bundle, and enter it in the ledger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from playwitness.evaluation.bundle import (
    bundle_folder,
    oversize,
    sample_files,
    shared_files,
    within,
    write_bundle,
)
from playwitness.evaluation.code import git_state
from playwitness.evaluation.exam import Exam
from playwitness.evaluation.fixtures import files_hash
from playwitness.evaluation.gates import gate
from playwitness.evaluation.ledger import enter
from playwitness.evaluation.samples import Sample
from playwitness.evidence.folder import new_run_id
from playwitness.intake.models import identities
from playwitness.models.purse import Purse
from playwitness.models.spending import Spending, Tab
from playwitness_contracts.evaluation import Evaluation, RunManifest, Score
from playwitness_contracts.models import Call, ModelConfig
from playwitness_contracts.money import total_cost
from playwitness_contracts.verdict import TesterError

THE_MODELS_FAULT = "model_answer_error"
"""Any other failure of a call says nothing about the model, so the round has no verdict."""


@dataclass
class _Round:
    """What a round has come to so far."""

    exam: Exam
    run_id: str = field(default_factory=new_run_id)
    files: dict[str, bytes] = field(default_factory=dict)
    samples: list[str] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)


def run_round(
    exam: Exam, spending: Spending, out: Path, say: Callable[[str], None] = lambda _: None
) -> Evaluation:
    """To the cost caps a sample is a roll, and a round is a chain."""
    played = _Round(exam, files=shared_files(exam))
    tab, reasons = Tab(spending, played.run_id), list[str]()
    for number, (name, sample) in enumerate(exam.samples.items(), 1):
        say(f"asking {number} of {len(exam.samples)}: {sample.input.eval_key}")
        try:
            _ask(played, name, sample, tab.purse(number, "eval"))
        except TesterError as error:
            reasons.append(f"The round stopped at {name} ({error.verdict.subtype}): {error}")
            break
    reasons += oversize({name: len(data) for name, data in played.files.items()})
    manifest = _manifest(played, tab.calls, reasons)
    write_bundle(bundle_folder(out, played.run_id), played.files, manifest)
    return enter(out, result_of(manifest))


def result_of(manifest: RunManifest) -> Evaluation:
    result = (
        gate("behaviour", manifest.scores)
        if manifest.audit_complete
        else no_verdict(manifest.incomplete_reasons)
    )
    known = {name: getattr(manifest, name) for name in ("run_id", "seats", "binding", "cost")}
    return result.model_copy(update=known)


def no_verdict(reasons: Sequence[str]) -> Evaluation:
    return Evaluation(gate="behaviour", verdict=None, faults=tuple(reasons))


def _ask(played: _Round, name: str, sample: Sample, purse: Purse) -> None:
    seats = played.exam.seats
    calls = purse.ask_together([(seats[seat], each) for seat, each in sample.questions.items()])
    marked = sample.mark(calls)
    files = sample_files(sample, calls, marked) | within("attempts", purse.files)
    played.files |= within(f"samples/{name}", files)
    played.samples.append(name)
    for error in (call.error for call in calls):
        if error and error.subtype != THE_MODELS_FAULT:
            raise TesterError(str(error.subtype), error.reason)
    played.scores += marked.scores


def _manifest(played: _Round, calls: Sequence[Call], reasons: Sequence[str]) -> RunManifest:
    exam, (head, is_dirty) = played.exam, git_state()
    models = identities(dict(exam.models))
    return RunManifest(
        run_id=played.run_id,
        binding=exam.binding,
        seats=dict(exam.seats),
        models={name: ModelConfig.model_validate(each) for name, each in models.items()},
        git_head=head,
        git_dirty=is_dirty,
        samples=tuple(played.samples),
        scores=tuple(played.scores),
        cost=total_cost(call.cost for call in calls),
        audit_complete=not reasons,
        incomplete_reasons=tuple(reasons),
        bundle_hash=files_hash(played.files),
    )
