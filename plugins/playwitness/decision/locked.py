"""The gate on the files that the caller locked. It holds under every profile."""

from collections.abc import Mapping

from playwitness.proof.values import quote
from playwitness_contracts.base import sha256
from playwitness_contracts.decision import GateResult

LOCKED_GATE = "Contract: locked files"


def locked_gate(locked: Mapping[str, str], files: Mapping[str, bytes | None]) -> GateResult:
    changed = {
        path: f"{quote(path)} was {'removed' if data is None else 'changed'}."
        for path, wanted in sorted(locked.items())
        if (data := files[path]) is None or sha256(data) != wanted
    }
    if not changed:
        return GateResult(gate=LOCKED_GATE, passed=True, reason=f"Unchanged: {len(locked)}.")
    first, *others = changed.values()
    return GateResult(
        gate=LOCKED_GATE,
        passed=False,
        reason=f"The locked file {first} Restore it.",
        details=tuple(others),
        defect="files",
        file=min(changed),
    )
