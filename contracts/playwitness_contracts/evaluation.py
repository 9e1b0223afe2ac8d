"""Labelled samples for a model, how it did on them, and the audit bundle that shows it."""

from typing import Annotated, Literal

from pydantic import Field

from playwitness_contracts.actions import Key, Wait
from playwitness_contracts.base import Hash, Record
from playwitness_contracts.judging import FailureClass, JudgePackage
from playwitness_contracts.models import ModelConfig
from playwitness_contracts.money import Money
from playwitness_contracts.proof import ObjectiveProgress, Status
from playwitness_contracts.recording import Box
from playwitness_contracts.verdict import Outcome

Seat = Literal["actor", "judge-a", "judge-b"]
EvalKey = Annotated[str, Field(pattern=r"^[a-z0-9-]+$")]


class ActorInput(Record):
    role: Literal["actor"] = "actor"
    eval_key: EvalKey
    brief: str
    frame_hash: Hash
    touch: bool
    progress: ObjectiveProgress


class JudgeInput(Record):
    role: Literal["judge"] = "judge"
    eval_key: EvalKey
    package: JudgePackage
    seeds: int
    """How often it is asked in one round. Every answer must be right."""


class ActorLabel(Record):
    """It names no target, so it holds whatever proposes them."""

    role: Literal["actor"] = "actor"
    masks: tuple[Box, ...] = ()
    """A tap in any of these is right."""
    action: Key | Wait | None = None
    """What is right where no tap is. Its duration does not matter."""


class JudgeLabel(Record):
    """Each list holds all that is right. The first of each make one right answer."""

    role: Literal["judge"] = "judge"
    decisions: tuple[Outcome, ...]
    classes: tuple[FailureClass, ...] = ()
    """For a reject."""
    statuses: dict[str, tuple[Status, ...]] = Field(default_factory=dict)
    """By obligation. One that is not listed must be satisfied."""
    objects: bool | None = None
    """Whether the answer lists a problem or a contradiction. None if it is free to."""


class Score(Record):
    """One answer, held against its label."""

    eval_key: EvalKey
    seat: Seat
    is_valid: bool
    """It passed the parser and, for a judge, the reference checks."""
    is_right: bool
    fault: str = ""
    selected_right: bool | None = None
    """Only for an actor."""
    resolved_right: bool | None = None
    """Only for a tap whose selection was right."""
    covered: bool | None = None
    """Only for an actor: a right answer could be given."""
    covered_by_primary: bool | None = None
    """Only for a tap: without the fallback grid."""
    false_accept: bool = False
    """The two judges' consensus accepted what must not be."""


class Measure(Record):
    name: str
    count: int
    of: int
    needed: int | None
    """None for a figure that decides nothing."""

    @property
    def holds(self) -> bool:
        return self.count >= (self.needed or 0)


class Binding(Record):
    """What a baseline is bound to, besides its bundles."""

    prompts: Hash
    fixtures: Hash
    models: Hash
    seed_strategy: str
    code: Hash
    requests: Hash


class RunManifest(Record):
    """`run-manifest.json` of a PromptEvalAudit bundle."""

    format_version: Literal["prompt-eval-audit-1"] = "prompt-eval-audit-1"
    run_id: str
    binding: Binding
    seats: dict[Seat, str]
    models: dict[str, ModelConfig]
    """Only what may change an answer: nothing on keys or prices."""
    git_head: str | None
    git_dirty: bool | None
    samples: tuple[str, ...]
    """Their folders, in the order of asking."""
    scores: tuple[Score, ...]
    cost: Money
    audit_complete: bool
    incomplete_reasons: tuple[str, ...]
    bundle_hash: Hash
    """Of the names and hashes of all other files."""


class Standing(Record):
    """How far consecutive rounds have come towards a baseline."""

    state: Literal["none", "building", "created", "confirmed"] = "none"
    rounds: dict[str, Hash] = Field(default_factory=dict)
    """The hash of each round's run manifest, by run id, oldest first."""
    voided: str | None = None
    """Why the rounds before no longer count."""


class Evaluation(Record):
    """One round's result: a line of the daily ledger, and of `--json`."""

    gate: Literal["offline", "behaviour"]
    verdict: Literal["pass", "fail"] | None
    """None when the bundle is incomplete."""
    measures: tuple[Measure, ...] = ()
    faults: tuple[str, ...] = ()
    """What was wrong with each answer, or else why there is no verdict."""
    labels: Literal["model-labelled"] = "model-labelled"
    run_id: str | None = None
    seats: dict[Seat, str] = Field(default_factory=dict)
    binding: Binding | None = None
    cost: Money | None = None
    baseline: Standing | None = None
