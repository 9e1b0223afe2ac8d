"""Side runs under the host's probe: asking for one, and reading what came back."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from playwitness_contracts.actions import QUANTUM_MS, Wait
from playwitness_contracts.recording import Frame, Recording, Step
from playwitness_match3.standard.outcomes import drift
from playwitness_match3.standard.records import Report


class Look(NamedTuple):
    report: Report
    frame: Frame | None


Looks = dict[tuple[int, int], Look]
"""By action and offset."""


@cache
def probe() -> str:
    module = Path(__file__).with_name("probe.js").read_text(encoding="utf-8")
    return module.partition("export default")[2]


def looks_of(run: Recording) -> Looks:
    """Each reading holds only what had changed, so they are added up in the order of time."""
    looks, known = {}, dict[str, Any]()
    for sample in sorted(run.samples, key=lambda each: each.at_ms):
        known |= json.loads(sample.reading)
        try:
            report = Report.model_validate(known)
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise drift(f"A probe's `{field}` does not have the kit's form.") from error
        looks[sample.action, sample.offset_ms] = Look(report, sample.frame)
    return looks


def length_ms(steps: Sequence[Step]) -> int:
    return sum(step.time_advance.requested_budget_ms for step in steps)


def waits(total_ms: int) -> tuple[Wait, ...]:
    """As few as add up to that time, which must be no shorter than the shortest wait."""
    count = -(-total_ms // QUANTUM_MS)
    return tuple(Wait(ms=(total_ms + index) // count) for index in range(count))


def emitted(steps: Sequence[Step]) -> list[tuple[str, str]]:
    return [(each.type, each.payload_canonical) for step in steps for each in step.emissions]
