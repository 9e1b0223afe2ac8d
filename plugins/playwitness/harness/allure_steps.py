"""A run as Allure's steps: the floor, each obligation with its frames, the gates and the judges."""

from collections.abc import Iterator
from dataclasses import dataclass

from allure_commons.model2 import Attachment, Parameter, Status, StatusDetails, TestStepResult
from allure_commons.utils import now, uuid4

from playwitness.harness.wording import OUTCOME_WORDS, printable
from playwitness.review.accounts import Link, Proof, account
from playwitness.review.animation import Panel, side_by_side
from playwitness.review.wording import describe_action, describe_place
from playwitness.vision.pictures import Pictures
from playwitness_contracts.decision import Roll
from playwitness_contracts.judging import JudgeSlot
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
MAX_LINKS = 6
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
    takes: tuple[Take, ...]
    outcome: Outcome
    pictures: Pictures
    files: Files

    def __iter__(self) -> Iterator[TestStepResult]:
        yield self._floor()
        yield from map(self._obligation, account(self.roll, self.takes, self.pictures).proofs)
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

    def _obligation(self, proof: Proof) -> TestStepResult:
        title = proof.candidate.title
        if proof.status == "satisfied":
            shown = step(title, Status.PASSED)
        elif proof.status == "missing":
            shown = step(f"Not seen: {title}", Status.SKIPPED, proof.reason)
        else:
            name = f"{proof.status.capitalize()}: {title}"
            shown = step(name, self._status(passed=False), proof.reason)
        shown.steps = list(map(self._link, (*proof.links[:-1][: MAX_LINKS - 1], *proof.links[-1:])))
        if (pair := proof.pair) and pair.withheld:
            played = (pair.played.frame, "as played"), (pair.other, "control: input withheld")
            panels = [Panel(frame, words, marks=pair.marks) for frame, words in played if frame]
            shown.attachments = [self._picture("beside the control", panels)]
        return shown

    def _link(self, link: Link) -> TestStepResult:
        event, action = link.event, link.cause.action
        doing = describe_action(action) if action else ""
        shown = step(f"{doing} → {event.type}", Status.PASSED)
        payload = event.payload_canonical[:MAX_PAYLOAD_CHARS]
        shown.parameters = parameters({"payload": payload, "message": event.message})
        moments = (
            (link.origin.frame, f"before action {link.cause.number}", action),
            (link.result.frame, f"after action {link.result.number}", None),
        )
        panels = [Panel(frame, words, made) for frame, words, made in moments if frame]
        shown.attachments = [self._picture("before and after", panels)]
        return shown

    def _picture(self, name: str, panels: list[Panel]) -> Attachment:
        return self.files.attach(name, side_by_side(panels, self.pictures), "jpg")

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
