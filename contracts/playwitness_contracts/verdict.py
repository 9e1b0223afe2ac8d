"""The four outcomes, and the findings that go beside them."""

from typing import Literal

from playwitness_contracts.base import Record

Outcome = Literal["accept", "reject", "inconclusive", "tester_error"]


class Verdict(Record):
    """What one stage concluded. Only the final guard turns a verdict into a run's outcome."""

    outcome: Outcome
    subtype: str | None = None
    reason: str = ""
    """Facts and references, for a person to read."""


class Finding(Record):
    """Worth knowing, and never a reason for an outcome."""

    code: str
    message: str


class TesterError(Exception):
    """A fault of ours or of the machine. The game is not to blame."""

    __test__ = False

    def __init__(self, subtype: str, reason: str) -> None:
        super().__init__(reason)
        self.verdict = Verdict(outcome="tester_error", subtype=subtype, reason=reason)
