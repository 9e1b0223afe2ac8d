"""From an audio gate's problems to its result."""

from collections.abc import Iterable

from playwitness_contracts.decision import GateResult
from playwitness_match3.standard.outcomes import defect, measured


def judged(problems: Iterable[str], figures: str = "", file: str | None = None) -> GateResult:
    """A problem with a `file` is sure. One without was seen in play, and must recur."""
    if not (found := list(dict.fromkeys(problems))):
        return measured(figures)
    result = defect(*found, *filter(None, [figures]))
    return result.model_copy(update={"defect": "files", "file": file}) if file else result
