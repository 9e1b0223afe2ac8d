"""A baseline gate as its TOML file states it, and `baseline.json`."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.verdict import Outcome

Label = Literal["good", "bad", "false-accept", "unprovable", "tool-fault", "suspect"]
Count = Literal[
    "games",
    "labelled",
    "relabelled",
    "accepted",
    "first_pass_accepted",
    "rejected",
    "inconclusive",
    "tester_error",
    "repaired",
    "rescued_by_roll",
    "false_accepts",
    "unverified_accepts",
    "incomplete_accepts",
    "stored_accepts",
    "enforced",
]
"""How many games something is true of."""
Variety = Literal["distinct_games", "genres", "briefs", "setups"]
"""How many different values the games have."""
Cost = Literal["acceptance_cost", "chain_cost"]
"""The highest among the games."""
Measure = Literal[Count, Variety, Cost]
Relation = Literal["at_least", "at_most", "below", "exactly"]
RELATIONS: tuple[Relation, ...] = ("at_least", "at_most", "below", "exactly")
Limit = Annotated[Decimal, Field(ge=0)]
ReviewReason = Literal[
    "disagreement", "reject", "rescue", "inconclusive", "tester_error", "ordinary_accept"
]
CriterionStatus = Literal["passed", "missed", "unchecked", "no_cases"]
"""`unchecked` fails the gate as `missed` does. `no_cases` neither passes nor fails."""


class Criterion(Record):
    title: str
    measure: Measure
    labels: tuple[Label, ...] = ()
    """Only the games with one of these. Empty for every game."""
    percent: bool = False
    each_genre: bool = False
    optional: bool = False
    """The set need not have a game with these labels."""
    at_least: Limit | None = None
    at_most: Limit | None = None
    below: Limit | None = None
    exactly: Limit | None = None

    @property
    def limit(self) -> tuple[Relation, Decimal]:
        return self._limits()[0]

    def _limits(self) -> list[tuple[Relation, Decimal]]:
        return [(name, value) for name in RELATIONS if (value := getattr(self, name)) is not None]

    @model_validator(mode="after")
    def _can_be_measured(self) -> Self:
        if len(self._limits()) != 1:
            raise ValueError(f"give exactly one of {', '.join(RELATIONS)}")
        if self.measure.endswith("_cost") and (self.percent or not self.is_a_cap):
            raise ValueError("a cost takes at_most or below, and is no percentage")
        return self

    @property
    def is_a_cap(self) -> bool:
        return self.limit[0] in ("at_most", "below")


class BaselineGate(Record):
    name: str
    """By default, the file's."""
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1)]
    shadow: bool = False
    """Play the games in shadow mode."""
    exclude_unlabelled: bool = False
    """List suspects and games with no label, and count them in no criterion."""
    confirm: tuple[str, ...] = ()
    """What the gate demands and no record can show. It is put to people, and never passed."""


class Breach(Record):
    game: str
    why: str


class CriterionResult(Record):
    title: str
    measure: Measure
    status: CriterionStatus
    figure: float | None
    """None when there was nothing to measure."""
    percent: bool
    relation: Relation
    limit: float
    note: str = ""
    breaking: tuple[Breach, ...] = ()
    unchecked: tuple[Breach, ...] = ()


class ReviewItem(Record):
    game: str
    reason: ReviewReason
    outcome: Outcome
    label: Label | None
    label_source: str | None
    run_dir: Path


class Baseline(Record):
    """`baseline.json`."""

    schema_version: Literal["baseline-1"] = "baseline-1"
    gate: str
    gate_hash: Hash
    labels_hash: Hash
    """With `gate_hash`, it shows whether two reports held the games to the same demands."""
    passed: bool
    advice: str
    games: int
    outcomes: dict[Outcome, int]
    first_pass_accepted: int
    accepted_after_repair: int
    label_sources: dict[str, int]
    criteria: tuple[CriterionResult, ...]
    excluded: tuple[str, ...]
    confirm: tuple[str, ...]
    review: tuple[ReviewItem, ...]
