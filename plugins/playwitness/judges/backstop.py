"""The built-in judges' checks, as a gate on a roll in which another judge has their seat.

So no answer of a model can accept a game that the screen does not bear out. The one thing left to
the seated judges is a value that no built-in reader can make out. A model is not told such a
value: it has to read it from the picture, which neither agreeing nor being instructed can do.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from playwitness.judges.claims import Claim, claims_in
from playwitness.judges.events import EventJudge
from playwitness.judges.pixels import PixelJudge
from playwitness.judges.rules import Objection, as_number
from playwitness.vision.numbers import numbers_in, wording
from playwitness.vision.pictures import Pictures
from playwitness_contracts.decision import GateResult
from playwitness_contracts.judging import JudgePackage, JudgeSlot

BACKSTOP_GATE = "built-in-checks"


class Doubt(NamedTuple):
    obligation_id: str
    claim: Claim
    objection: Objection

    @property
    def reason(self) -> str:
        ref = self.claim.ref
        place = f"{self.obligation_id}, step {ref.step_id}, after {ref.action_ref}"
        return f"{place}: {self.objection.reason}."


def doubts(package: JudgePackage, pictures: Pictures, seated: Iterable[str]) -> list[Doubt]:
    """Of the built-in judges that are not `seated`. One that is speaks for itself."""
    absent = [judge for judge in (EventJudge(), PixelJudge()) if judge.name not in seated]
    nominated = {each.obligation_id for each in package.obligations if each.status == "satisfied"}
    return [
        Doubt(obligation_id, claim, objection)
        for examine in (judge.examiner(package, pictures) for judge in absent)
        for obligation_id, claim in claims_in(package)
        if obligation_id in nominated
        for objection in examine(claim)
    ]


def unread_values(found: Iterable[Doubt]) -> list[tuple[int, str]]:
    """By event and field."""
    return sorted({(d.claim.event.seq, d.objection.unread) for d in found if d.objection.unread})


def backstop(found: Sequence[Doubt], slots: Sequence[JudgeSlot]) -> GateResult:
    standing = [doubt for doubt in found if not all(_settles(slot, doubt) for slot in slots)]
    if not standing:
        return GateResult(gate=BACKSTOP_GATE, passed=True)
    gravest = min(standing, key=lambda doubt: doubt.objection.status == "missing")
    is_doubt = gravest.objection.status == "missing"
    return GateResult(
        gate=BACKSTOP_GATE,
        passed=False,
        reason=f"The built-in checks do not bear out {gravest.reason}",
        subtype="proof_missing" if is_doubt else "evidence_contradiction",
        is_doubt=is_doubt,
    )


def _settles(slot: JudgeSlot, doubt: Doubt) -> bool:
    field = doubt.objection.unread
    if field is None or slot.result is None:
        return False
    if slot.call is None:  # Code that the caller chose, whose own row then decides.
        return True
    asked = (doubt.claim.event.seq, field)
    read = [each.value for each in slot.result.readings if (each.event_ref, each.field) == asked]
    return len(read) == 1 and _is_value(read[0] or "", doubt.claim.shown[field])


def _is_value(read: str, value: object) -> bool:
    if (claimed := as_number(value)) is not None:
        numbers = numbers_in(read)
        return len(numbers) == 1 and numbers[0].shows(claimed)
    return (
        isinstance(value, str) and bool(re.search(r"\w", value)) and wording(read) == wording(value)
    )
