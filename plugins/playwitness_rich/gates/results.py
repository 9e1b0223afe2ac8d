"""What a gate can come to. Its set fills in the gate's name."""

from playwitness_contracts.decision import GateResult
from playwitness_rich.settings import System


def passed(reason: str) -> GateResult:
    return GateResult(gate="", passed=True, reason=reason)


def defect(system: System, reason: str, *details: str) -> GateResult:
    """Only for what the evidence shows. What was merely not found is `undecided`."""
    return GateResult(
        gate="", passed=False, reason=reason, details=details, defect="play", fail_system=system
    )


def undecided(system: System, reason: str, *details: str) -> GateResult:
    doubt = {"defect": None, "subtype": "gate_undecided", "is_doubt": True}
    return defect(system, reason, *details).model_copy(update=doubt)
