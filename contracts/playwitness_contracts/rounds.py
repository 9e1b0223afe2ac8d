"""The records of a generator's rounds."""

import re
from collections import Counter
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from playwitness_contracts.base import Record
from playwitness_contracts.money import Money

ROUND_SIZE = 5
"""The variants of a round. The thresholds of the decision table are for this many."""
MAX_ROUNDS = 4
"""With enough rounds, any generator has a lucky one."""
UNLIMITED = "unlimited"
"""TOML has no null."""

FailSystem = Literal["presentation", "resource", "merge", "order"]
FAIL_SYSTEMS: tuple[FailSystem, ...] = get_args(FailSystem)
Exit = Literal[
    "needs_confirmation",
    "go",
    "keep_watch",
    "r1_template",
    "r2_scaffold",
    "r3_ceiling",
    "r3_conditional",
    "refused",
]

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0, lt=2**53)]

_ROUND_MARK = re.compile(r"(?<![a-z])r([0-9]{1,9})(?![0-9])", re.IGNORECASE)


class RunRecord(Record):
    """One game of one round: a line of the ledger. A figure that nobody measured is None."""

    run_id: str
    """Holds the round as `r<N>`."""
    model: str | None = None
    variant: str | None = None
    decision: Literal["accept", "fix"]
    pass_gate: bool
    finished: bool
    fail_system: FailSystem | None = None
    infra_flags: tuple[str, ...] = ()
    """Observations. They never decide."""
    cost: Money | None = None
    wall_seconds: Seconds | None = None
    tokens_out: Count | None = None
    repairs: Count | None = None
    artifact_hash: str | None = None
    run_dir: str | None = None

    @property
    def failed(self) -> bool:
        return self.decision != "accept" or not self.finished or not self.pass_gate

    @property
    def round(self) -> int:
        (number,) = self._round_marks()
        return number

    @property
    def names_only_its_round(self) -> bool:
        return self.variant is None and _ROUND_MARK.fullmatch(self.run_id) is not None

    def _round_marks(self) -> Counter[int]:
        """A model or a variant may have a name like `deepseek-r1`, which is not the round."""
        marks = _marks(self.run_id)
        for name in (self.variant, self.model):
            if name and len(marks) > 1 and name.casefold() in self.run_id.casefold():
                marks -= _marks(name)
        return marks

    @model_validator(mode="after")
    def _holds_one_round(self) -> Self:
        if len(marks := self._round_marks()) != 1:
            holds = "more than one round" if marks else "no round"
            raise ValueError(f"it holds {holds}. Write the round once as r<N>, as in r1-candy")
        return self


def _marks(text: str) -> Counter[int]:
    return Counter(map(int, _ROUND_MARK.findall(text)))


def _limit(value: Any) -> Any:
    if isinstance(value, str) and value.strip().lower() == UNLIMITED:
        return None
    if isinstance(value, bool) or (isinstance(value, str) and not value[:1].isdigit()):
        raise ValueError(f'write a number, or "{UNLIMITED}"')
    return value


class RoundLimits(Record):
    """The `[round]` table of the settings: caps on the totals of one round. None is unlimited."""

    cost: Annotated[Money | None, BeforeValidator(_limit)] = Decimal(75)
    wall_seconds: Annotated[Seconds | None, BeforeValidator(_limit)] = 10_800
    tokens_out: Annotated[Count | None, BeforeValidator(_limit)] = 600_000


class RoundFigures(Record):
    """Over the complete rounds. They describe, and never decide."""

    games: int
    pass_rate: float
    failures_by_round: dict[str, int]
    failures_by_system: dict[str, int]
    cost: Decimal | None
    median_repairs: float | None


class Convergence(Record):
    """What `playwitness converge --json` prints."""

    exit: Exit
    reasons: tuple[str, ...]
    provisional: bool = False
    """A fallback that a small fix and another round may still overturn."""
    figures: RoundFigures | None = None
