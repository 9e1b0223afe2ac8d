"""Where a game came from: the reject that it repairs, and the references that its writer saw."""

from dataclasses import dataclass
from pathlib import Path

from playwitness.evidence.folder import open_run
from playwitness.intake.manifest import broken_contract
from playwitness.intake.settings import Settings
from playwitness.plugins import Plugins
from playwitness.references import confirm
from playwitness.verification import verify
from playwitness_contracts.references import ReferenceAssetVerificationReceipt
from playwitness_contracts.request import AcceptanceRequest

A_REPAIR_MAY_CHANGE = {"artifact_hash", "walkthrough", "hints", "repro", "parent_run_id"}


@dataclass(frozen=True)
class Provenance:
    parent: Path | None = None
    receipts: tuple[ReferenceAssetVerificationReceipt, ...] | None = None
    """None for a game that no writer of ours made."""

    def applied(
        self, request: AcceptanceRequest, settings: Settings, plugins: Plugins
    ) -> AcceptanceRequest:
        if self.receipts is not None:
            own = confirm(settings.references, settings.reference_policy, self.receipts)
            request = request.model_copy(update={"reference_receipts": own})
        if self.parent is None:
            return request
        if refusal := repair_refusal(self.parent, plugins):
            raise broken_contract(f"Run {self.parent.name} cannot be repaired: {refusal}")
        parent = open_run(self.parent).playtest
        then, now = (r.model_dump(exclude=A_REPAIR_MAY_CHANGE) for r in (parent.request, request))
        if changed := [name for name in now if now[name] != then[name]]:
            raise broken_contract(f"A repair may not change its request, but {changed[0]} differs.")
        return request.model_copy(update={"parent_run_id": parent.run_id})


def repair_refusal(run_dir: Path, plugins: Plugins) -> str | None:
    """None for a verified reject that is eligible, which a repair's own reject never is."""
    if problems := verify(run_dir, plugins):
        return problems[0]
    playtest = open_run(run_dir).playtest
    if playtest.outcome != "reject":
        return f"it is {playtest.outcome}, and only a reject shows a defect."
    return None if playtest.failure.repair_eligible else "its reject is not eligible for one."
