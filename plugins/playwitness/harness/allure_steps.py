"""A run as Allure's steps: the floor, each obligation with its frames, the gates and the judges."""

from collections.abc import Iterator
from dataclasses import dataclass

from allure_commons.model2 import Attachment, Parameter, Status, StatusDetails, TestStepResult
from allure_commons.utils import now, uuid4

from playwitness.harness.wording import OUTCOME_WORDS, printable
from playwitness.review.animation import Panel, side_by_side
from playwitness.review.rolls import obligation_statuses
from playwitness.review.wording import describe_action, describe_place
from playwitness.vision.pictures import Pictures
from playwitness_contracts.decision import Roll
from playwitness_contracts.events import Event
from playwitness_contracts.judging import JudgeSlot
from playwitness_contracts.proof import Candidate, StepRef
from playwitness_contracts.recording import Take
from playwitness_contracts.verdict import Outcome

STATUSES: dict[Outcome, str] = {
    "accept": Status.PASSED,
    "reject": Status.FAILED,
    "inconclusive": Status.SKIPPED,
    "tester_error": Status.BROKEN,
}
MEDIA_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "webp": "image/webp",
    "txt": "text/plain",
    "json": "application/json",
}
MAX_CITED = 6
"""For one obligation. The evidence page has every step of a longer proof."""
MAX_PAYLOAD_CHARS = 300


class Files(dict[str, bytes]):
    """The bodies of a result's attachments, by the names that they get in the results folder."""

    def attach(self, name: str, body: bytes, suffix: str) -> Attachment:
        source = f"{uuid4()}-attachment.{suffix}"
        self[source] = body
        return Attachment(name=printable(name), source=source, type=MEDIA_TYPES[suffix])


@dataclass(frozen=True)
class RollSteps:
    roll: Roll
    take: Take
    outcome: Outcome
    pictures: Pictures
    files: Files

    def __iter__(self) -> Iterator[TestStepResult]:
        yield self._floor()
        yield from map(self._obligation, self.roll.proof_obligations)
        for gate in self.roll.gates:
            yield step(f"Gate {gate.gate}", self._status(gate.passed), gate.reason)
        yield from map(self._judge, self.roll.judges)

    def _status(self, passed: bool) -> str:
        """Only a reject blames the game, so under any other outcome nothing shows as failed."""
        if passed:
            return Status.PASSED
        return Status.FAILED if self.outcome == "reject" else Status.SKIPPED

    def _floor(self) -> TestStepResult:
        verdict, fault = self.roll.floor.verdict, self.roll.floor.fault
        name = "It loads, draws, keeps answering and throws nothing"
        floor = step(name, self._status(verdict is None), verdict.reason if verdict else "")
        if fault:
            facts = {"where": describe_place(fault), "source": (fault.source_line or "").strip()}
            floor.parameters = parameters(facts)
        return floor

    def _obligation(self, candidate: Candidate) -> TestStepResult:
        status = obligation_statuses(self.roll)[candidate.obligation_id]
        if status == "satisfied":
            shown = step(candidate.title, Status.PASSED)
        elif status == "missing":
            shown = step(f"Not seen: {candidate.title}", Status.SKIPPED, candidate.reason)
        else:
            name = f"{status.capitalize()}: {candidate.title}"
            shown = step(name, self._status(passed=False), candidate.reason)
        events = {event.seq: event for event in self.roll.events}
        refs = candidate.sequence_refs
        for ref in (*refs[:-1][: MAX_CITED - 1], *refs[-1:]):
            shown.steps.append(self._cited(ref, events[ref.event_ref]))
        return shown

    def _cited(self, ref: StepRef, event: Event) -> TestStepResult:
        recording = self.take.recording
        places = {each.action_id: index for index, each in enumerate(recording.steps)}
        action = recording.steps[places[ref.action_ref]].action
        panels = [
            Panel(recording.frames[places[ref.action_ref]], f"before {ref.action_ref}", action),
            Panel(recording.frames[places[event.action_id] + 1], f"after {event.action_id}"),
            *self._control(ref.action_ref, event.action_id),
        ]
        cited = step(f"{describe_action(action)} → {event.type}", Status.PASSED)
        payload = event.payload_canonical[:MAX_PAYLOAD_CHARS]
        cited.parameters = parameters({"payload": payload, "message": event.message})
        name = " | ".join(panel.caption for panel in panels)
        cited.attachments = [self.files.attach(name, side_by_side(panels, self.pictures), "jpg")]
        return cited

    def _control(self, input_id: str, action_id: str) -> list[Panel]:
        """The same moment without the input, if it was played."""
        controls = (each for each in self.take.controls if each.withheld == (input_id,))
        frames = [
            s.frame for c in controls for s in c.steps if s.action_id == action_id and s.frame
        ]
        return [Panel(frame, f"control, without {input_id}") for frame in frames[:1]]

    def _judge(self, slot: JudgeSlot) -> TestStepResult:
        if not (result := slot.result):
            return step(f"The {slot.judge} judge gave no answer", Status.BROKEN, slot.error or "")
        name = f"The {slot.judge} judge: {OUTCOME_WORDS[result.decision]}"
        status = self._status(result.decision == "accept")
        return step(name, status, " ".join((result.summary, *result.problems)))


def step(name: str, status: str, reason: str = "") -> TestStepResult:
    # A step is not timed, but with no times Allure puts "unknown" beside it, as if a status.
    moment = now()
    shown = TestStepResult(name=printable(name), status=status, start=moment, stop=moment)
    if reason.strip() and status != Status.PASSED:
        shown.statusDetails = StatusDetails(message=printable(reason))
    return shown


def parameters(facts: dict[str, str]) -> list[Parameter]:
    """Excluded from Allure's idea of which test this is, so that none of them splits a history."""
    return [
        Parameter(name=name, value=printable(value), excluded=True)
        for name, value in facts.items()
        if value
    ]
