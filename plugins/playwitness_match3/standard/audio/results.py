"""What an audio gate can come to. Its set fills in the gate's name."""

from collections.abc import Iterable

from playwitness_contracts.decision import GateResult


def undecided(reason: str) -> GateResult:
    return GateResult(gate="", passed=False, reason=reason, subtype="gate_undecided", is_doubt=True)


def judged(problems: Iterable[str], figures: str, file: str | None = None) -> GateResult:
    """A problem with a `file` is sure. One without was seen in play, and must recur."""
    if not (found := list(problems)):
        return GateResult(gate="", passed=True, reason=figures)
    reason, *others = found
    return GateResult(
        gate="",
        passed=False,
        reason=reason,
        details=tuple(filter(None, (*others, figures))),
        defect="files" if file else "play",
        file=file,
    )
