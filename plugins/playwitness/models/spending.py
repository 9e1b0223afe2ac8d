"""What a batch may spend, on which models, and where that is written down."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from playwitness.models.estimate import judges_share
from playwitness.models.ledger import Account, FileLedger, Ledger
from playwitness.models.purse import Purse
from playwitness_contracts.models import Call, CostCaps, ModelConfig

COSTS_FILE = "costs.jsonl"


@dataclass(frozen=True)
class Spending:
    ledger: Ledger
    batch: str
    models: Mapping[str, ModelConfig] = field(default_factory=dict)
    caps: CostCaps = field(default_factory=CostCaps)
    chain: str | None = None
    """None when each run is a chain by itself."""


NO_SPENDING = Spending(FileLedger(Path(os.devnull)), "")
"""With no model to ask, nothing is ever written."""


class Tab:
    """The purses of one run, and all that was asked through them."""

    def __init__(self, spending: Spending, run_id: str) -> None:
        self._spending, self._run_id = spending, run_id
        self._purses: dict[str, Purse] = {}

    def purse(self, roll_id: int, use: str, leaving: Iterable[str] = ()) -> Purse:
        """The purses of a roll share its cap. This one leaves a share for these judges."""
        spending = self._spending
        share = judges_share(spending.models[name] for name in leaving if name in spending.models)
        left = max(spending.caps.roll - share, Decimal(0))
        caps = spending.caps.model_copy(update={"roll": left})
        account = Account(
            spending.batch, spending.chain or self._run_id, f"{self._run_id}/{roll_id}"
        )
        purse = Purse(spending.models, caps, spending.ledger, account)
        return self._purses.setdefault(f"roll-{roll_id}-{use}", purse)

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(call for purse in self._purses.values() for call in purse.calls)

    @property
    def audit(self) -> dict[str, bytes]:
        return {
            f"{folder}/{name}": data
            for folder, purse in self._purses.items()
            for name, data in purse.files.items()
        }
