"""The summary of one run: a line of `results.jsonl`, and what the Python API returns."""

from decimal import Decimal
from pathlib import Path
from typing import Literal, Self

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.decision import Failure, Playtest
from playwitness_contracts.proof import Status
from playwitness_contracts.request import Mode
from playwitness_contracts.verdict import Finding, Outcome
from playwitness_contracts.writing import Generation


class ObligationResult(Record):
    id: str
    status: Status | Literal["disputed"]
    title: str
    reason: str = ""
    """What is missing or contradicted."""


class Result(Record):
    """Projected one way from the decision. It is never evidence."""

    game: str
    outcome: Outcome
    subtype: str | None
    profile: str
    mode: Mode
    artifact_hash: Hash
    run_dir: Path
    seconds: float
    obligations: tuple[ObligationResult, ...]
    findings: tuple[Finding, ...]
    failure: Failure
    genre: str | None = None
    rescued_by_roll: Literal[2] | None = None
    parent_run_id: str | None = None
    """The rejected run that this game is a repair of."""
    cost: Decimal = Decimal(0)
    """What this run's actor and judges cost."""
    generation: Generation | None = None
    """Only after `create` or `modify`."""
    model: str | None = None
    """This field and the next two are copied from the batch manifest."""
    variant: str | None = None
    label: str | None = None

    @property
    def accepted(self) -> bool:
        return self.outcome == "accept"

    @property
    def playtest(self) -> Playtest:
        """The whole decision, read from the run folder."""
        return Playtest.model_validate_json((self.run_dir / "decision.json").read_bytes())

    @classmethod
    def of(cls, game: str, playtest: Playtest, run_dir: Path, seconds: float) -> Self:
        return cls(
            game=game,
            outcome=playtest.outcome,
            subtype=playtest.subtype,
            profile=playtest.request.proof_profile_id,
            mode=playtest.request.acceptance_mode,
            artifact_hash=playtest.request.artifact_hash,
            run_dir=run_dir,
            seconds=round(seconds, 2),
            obligations=_obligations(playtest),
            findings=playtest.findings,
            failure=playtest.failure,
            genre=playtest.genre,
            cost=playtest.cost,
            rescued_by_roll=playtest.merge.rescued_by_roll,
            parent_run_id=playtest.request.parent_run_id,
        )


def _obligations(playtest: Playtest) -> tuple[ObligationResult, ...]:
    """Each status with the words of the first roll that reached it."""
    candidates = [each for roll in playtest.rolls for each in roll.proof_obligations]
    titles = {each.obligation_id: each.title for each in candidates}
    reasons = {(each.obligation_id, each.status): each.reason for each in reversed(candidates)}
    return tuple(
        ObligationResult(
            id=each.obligation_id,
            status=each.status,
            title=titles.get(each.obligation_id, each.obligation_id),
            reason=""
            if each.status == "disputed"
            else reasons.get((each.obligation_id, each.status), ""),
        )
        for each in playtest.obligations
    )
