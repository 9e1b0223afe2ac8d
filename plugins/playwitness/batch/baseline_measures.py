"""What a criterion can measure of one game. Pure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from playwitness.batch.chains import Chain
from playwitness_contracts.baseline import Label, Measure
from playwitness_contracts.verdict import Outcome

EXPECTED: dict[Label | None, tuple[Outcome, ...]] = {
    "good": ("accept",),
    "bad": ("reject",),
    "false-accept": ("reject", "inconclusive"),
    "unprovable": ("inconclusive",),
    "tool-fault": ("tester_error",),
}
"""A suspect has no right outcome, so it counts as unlabelled."""


@dataclass(frozen=True)
class Unchecked:
    why: str


UNREAD = Unchecked("its run folder was not read")


@dataclass(frozen=True)
class Case(Chain):
    """A game, its label, and what its run folders show. What was not read is never a pass."""

    label: Label | None = None
    label_source: str | None = None
    recorded_label: Label | None = None
    """The label that it had when it was played."""
    brief: str | Unchecked = UNREAD
    setup: Mapping[str, str] | Unchecked | None = UNREAD
    """None for a tester error that came before any play."""
    proof_problems: tuple[str, ...] | Unchecked = UNREAD
    evidence_problems: tuple[str, ...] | Unchecked = UNREAD
    stored_outcome: Outcome | Unchecked = UNREAD

    @property
    def labelled(self) -> bool:
        return self.label in EXPECTED

    @property
    def rescued_by_roll(self) -> bool:
        return any(run.rescued_by_roll for run in self.runs)

    @property
    def account(self) -> str:
        result = self.latest
        subtype = f" ({result.subtype})" if result.subtype else ""
        repair = " after a repair" if self.repaired else ""
        roll = " on the second roll" if result.rescued_by_roll else ""
        label = f", labelled {self.label}" if self.label else ""
        return f"{result.outcome}{subtype}{repair}{roll}{label}"


def _false_accept(case: Case) -> bool | Unchecked:
    if case.latest.accepted and not case.labelled:
        return Unchecked("it was accepted and has no label")
    return case.latest.accepted and case.label != "good"


def _incomplete_accept(case: Case) -> str | Unchecked:
    if not case.latest.accepted:
        return ""
    if not (obligations := case.latest.obligations):
        return "it has no obligation"
    unmet = (f"{each.id} is {each.status}" for each in obligations if each.status != "satisfied")
    return next(unmet, "") or _first(case.proof_problems)


def _first(problems: tuple[str, ...] | Unchecked) -> str | Unchecked:
    return problems if isinstance(problems, Unchecked) else next(iter(problems), "")


def _stored_accept(case: Case) -> str | Unchecked:
    if isinstance(case.stored_outcome, Unchecked):
        return case.stored_outcome
    return "its stored evidence is still accepted" if case.stored_outcome == "accept" else ""


def _relabelled(case: Case) -> str:
    changed = case.recorded_label in EXPECTED and case.recorded_label != case.label
    return f"it was {case.recorded_label}, and is now {case.label}" if changed else ""


def _enforced(case: Case) -> str:
    played = case.setup is not None
    return "it ran in enforce mode" if played and case.latest.mode == "enforce" else ""


def _chain_cost(case: Case) -> Decimal:
    """A writer of ours has added up its own turns too."""
    made = case.latest.generation
    return made.cost if made else sum((run.cost for run in case.runs), Decimal(0))


COUNTS: dict[Measure, Callable[[Case], bool | str | Unchecked]] = {
    "games": lambda case: True,
    "labelled": lambda case: case.labelled,
    "relabelled": _relabelled,
    "accepted": lambda case: case.latest.accepted,
    "first_pass_accepted": lambda case: case.first_pass == "accept",
    "rejected": lambda case: case.latest.outcome == "reject",
    "inconclusive": lambda case: case.latest.outcome == "inconclusive",
    "tester_error": lambda case: case.latest.outcome == "tester_error",
    "repaired": lambda case: case.repaired,
    "rescued_by_roll": lambda case: case.rescued_by_roll,
    "false_accepts": _false_accept,
    "unverified_accepts": lambda case: _first(case.evidence_problems),
    "incomplete_accepts": _incomplete_accept,
    "stored_accepts": _stored_accept,
    "enforced": _enforced,
}
"""Whether it is true of the game. Text stands for true, and says why."""
VALUES: dict[Measure, Callable[[Case], str | Unchecked | None]] = {
    "distinct_games": lambda case: case.latest.artifact_hash,
    "genres": lambda case: case.latest.genre,
    "briefs": lambda case: case.brief,
}
COSTS: dict[Measure, Callable[[Case], Decimal]] = {
    "acceptance_cost": lambda case: max(run.cost for run in case.runs),
    "chain_cost": _chain_cost,
}
