"""The game's own events, each attributed to an input or to none."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from playwitness.decision.integrity import ATTRIBUTION_WINDOW_MS
from playwitness.proof.emissions import Admitted, admit
from playwitness.proof.registry import Registry
from playwitness.vision.words import Vocabulary, vocabulary
from playwitness.witness.menus import invites_start, taps_label
from playwitness.witness.timeline import Report
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import Emission, ScreenText, Step
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import TesterError

Confirms = Callable[[Report, int], bool]
"""Whether an experiment shows that this input caused this report."""


@dataclass(frozen=True)
class Reporter:
    request: AcceptanceRequest
    profile: Profile
    registry: Registry

    @property
    def words(self) -> Vocabulary:
        return vocabulary(self.request.words)

    def admit(self, emission: Emission) -> Admitted | None:
        return admit(emission, self.profile, self.registry, self.request.adapters)

    def reports(
        self, steps: Sequence[Step], texts: Sequence[Sequence[ScreenText]], confirms: Confirms
    ) -> list[Report]:
        """`texts[n]` is the screen before action n. An invalid call raises `TesterError`."""
        found: list[Report] = []
        for report, in_handler in self._unattributed(steps):
            cause = input_before(steps, report.at)
            if in_handler and cause == report.at:
                report = replace(report, attribution="handler", cause=cause)
            elif cause is not None and confirms(report, cause):
                starts = self._only_starts(steps, texts, cause, report, found)
                report = replace(
                    report, attribution="control", cause=cause, cause_starts_game=starts
                )
            found.append(report)
        return found

    def recurs(self, report: Report, steps: Sequence[Step]) -> bool:
        """Whether these steps have an event of the report's type with the same ids."""
        wanted = self._identity(report.type, report.payload_canonical)
        try:
            heard = [self.admit(emission) for step in steps for emission in step.emissions]
        except TesterError:
            return True
        return any(
            one and self._identity(one.type, one.payload_canonical) == wanted for one in heard
        )

    def _unattributed(self, steps: Sequence[Step]) -> Iterator[tuple[Report, bool]]:
        for index, step in enumerate(steps):
            for emission in step.emissions:
                if admitted := self.admit(emission):
                    time = emission.virtual_time_ms
                    report = Report(at=index, virtual_time_ms=time, **asdict(admitted))
                    yield report, emission.in_handler

    def _identity(self, event_type: str, payload_canonical: str) -> tuple[object, ...]:
        spec, payload = self.profile.event(event_type), json.loads(payload_canonical)
        ids = [field.name for field in spec.fields if field.kind == "id"] if spec else []
        return event_type, *(payload.get(name) for name in ids)

    def _only_starts(
        self,
        steps: Sequence[Step],
        texts: Sequence[Sequence[ScreenText]],
        cause: int,
        report: Report,
        earlier: Sequence[Report],
    ) -> bool:
        def taps_start(index: int) -> bool:
            return taps_label(self.words, steps[index].action, texts[index], "start")

        if taps_label(self.words, steps[cause].action, texts[cause], "restart"):
            return True
        answered = any(each.cause is not None and each.cause < cause for each in earlier)
        if answered or any(map(taps_start, range(cause))):
            return False
        # Start may be an icon or a key. With no sign of it, only a prompt answer is play.
        return invites_start(self.words, texts[cause]) or report.at > cause


def input_before(steps: Sequence[Step], at: int) -> int | None:
    """The input whose attribution window holds this action."""
    waited = 0
    for index in range(at, -1, -1):
        kind = steps[index].action.type
        if kind != "wait":
            return index if kind in INPUT_TYPES and waited < ATTRIBUTION_WINDOW_MS else None
        waited += steps[index].time_advance.requested_budget_ms if index < at else 0
    return None


def window_end(steps: Sequence[Step], cause: int) -> int:
    """The last action in this input's attribution window."""
    end = cause
    while end + 1 < len(steps) and input_before(steps, end + 1) == cause:
        end += 1
    return end
