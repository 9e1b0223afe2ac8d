"""What a gate can find. Its set fills in the gate's name."""

from collections.abc import Iterable, Iterator

from playwitness_contracts.decision import GateResult
from playwitness_contracts.verdict import TesterError

Found = Iterator[GateResult]
"""A gate's defects, doubts and measurements, in the order of the play."""
MAX_MEASUREMENTS = 12
"""Enough for every move of a short level."""


def defect(reason: str, *details: str) -> GateResult:
    """Only for what the evidence shows. The reason says what to change."""
    return GateResult(gate="", passed=False, reason=reason, details=details, defect="play")


def refusal(subtype: str, reason: str) -> GateResult:
    """The game cannot be measured as it is drawn, so a second roll would not help."""
    return GateResult(gate="", passed=False, reason=reason, subtype=subtype)


def incompatible(reason: str) -> GateResult:
    return refusal("profile_contract_incompatible", reason)


def doubt(reason: str, subtype: str = "gate_undecided") -> GateResult:
    return GateResult(gate="", passed=False, reason=reason, subtype=subtype, is_doubt=True)


def occluded(what: str) -> GateResult:
    reason = f"{what} cannot be made out. Keep other drawing off the board during a move."
    return doubt(reason, "visual_motion_unresolved")


def measured(figures: str) -> GateResult:
    return GateResult(gate="", passed=True, reason=figures)


def drift(reason: str) -> TesterError:
    advice = "Copy kit/ from a fresh `playwitness init match3`, and leave it as it is."
    return TesterError("profile_contract_error", f"{reason} {advice}")


def conclude(found: Iterable[GateResult], proven: str) -> GateResult:
    """The first defect, else the first doubt. A gate that measured nothing has proven nothing."""
    doubts, figures = list[GateResult](), list[GateResult]()
    for each in found:
        if each.defect:
            return each
        (figures if each.passed else doubts).append(each)
    if doubts or not figures:
        return doubts[0] if doubts else doubt("The roll has no swap that this gate can measure.")
    details = tuple(each.reason for each in figures[:MAX_MEASUREMENTS])
    return GateResult(gate="", passed=True, reason=proven, details=details)
