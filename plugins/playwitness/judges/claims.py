"""What each cited step claims, and which frames bear on it. Nothing here reads a frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.events import Event
from playwitness_contracts.judging import Comparison, JudgePackage
from playwitness_contracts.obligations import Evidence
from playwitness_contracts.profile import EventSpec
from playwitness_contracts.proof import StepRef
from playwitness_contracts.recording import Frame

MAX_LAG_STEPS = 5  # Three seconds of full waits: as late as a result may follow its input.
MIN_FROZEN_INPUTS = 2  # One input may be slow to show; a second that shows nothing is no accident.


@dataclass(frozen=True)
class Claim:
    """One step of a candidate."""

    package: JudgePackage
    ref: StepRef
    event: Event
    position: int
    """Of the cited frame in the roll, where the boot frame is 0."""
    timed: bool
    """The step allows a wait, so no input need have caused it."""

    @property
    def spec(self) -> EventSpec:
        return self.package.profile.event(self.event.type) or EventSpec(type=self.event.type)

    @property
    def shown(self) -> dict[str, object]:
        """The values that must be displayed, by field. An absent required one is None."""
        payload = self.event.payload
        return {
            field.name: payload.get(field.name)
            for field in self.spec.fields
            if field.shown and (field.required or field.name in payload)
        }

    @property
    def after(self) -> list[Frame]:
        """The cited frame and those that follow, up to the first settled one or the next input."""
        frames = [self._frame(self.position)]
        for played in self.package.actions[self.position :]:
            if played.action.type in INPUT_TYPES:
                break
            frames.append(played.post_frame)
            if frames[-1] == frames[-2]:
                break
        return frames

    @property
    def before(self) -> list[Frame]:
        """The frame before, and the one before the input that this result shortly follows."""
        recent = range(self.position, max(0, self.position - MAX_LAG_STEPS - 1), -1)
        inputs = (n for n in recent if self.package.actions[n - 1].action.type in INPUT_TYPES)
        positions = dict.fromkeys((self.position, next(inputs, self.position)))
        return [self._frame(position - 1) for position in positions]

    @property
    def before_input(self) -> Frame:
        """The frame before the cited input, however long ago that was."""
        ids = [played.action_id for played in self.package.actions]
        return self._frame(ids.index(self.ref.action_ref))

    @property
    def comparison(self) -> Comparison | None:
        """The cited frame beside its control."""
        wanted = self.ref.action_ref, self.event.action_id, self._frame(self.position).hash
        usable = (each for each in self.package.comparisons if each.played and each.withheld)
        return next(
            (c for c in usable if (c.input_id, c.action_id, c.played[0].hash) == wanted), None
        )

    @property
    def baselines(self) -> list[Frame]:
        """Something is new if one of these frames lacks it."""
        control = self.comparison.withheld[:1] if self.comparison else ()
        return list(dict.fromkeys((*control, *self.before)))

    @property
    def may_be_from_boot(self) -> bool:
        """The first interval includes the boot, which has no frame before it."""
        return self.timed and self.position == 1

    def is_frozen(self, same: Callable[[Frame, Frame], bool]) -> bool:
        """Whether the picture stands still from here to the end, while inputs claim results."""
        actions = self.package.actions
        start = len(actions)
        while start and same(self._frame(start - 1), actions[-1].post_frame):
            start -= 1
        claiming = {event.input_id for event in self.package.events}
        ignored = sum(played.action_id in claiming for played in actions[start:])
        return start < self.position and ignored >= MIN_FROZEN_INPUTS

    def _frame(self, position: int) -> Frame:
        actions = self.package.actions
        return actions[position - 1].post_frame if position else self.package.boot_frame


def claims_in(package: JudgePackage) -> Iterator[tuple[str, Claim]]:
    """Every step that a candidate cites, with its obligation's id."""
    for candidate in package.obligations:
        for ref in candidate.sequence_refs:
            if claim := claim_of(package, candidate.obligation_id, ref):
                yield candidate.obligation_id, claim


def claim_of(package: JudgePackage, obligation_id: str, ref: StepRef) -> Claim | None:
    """None if the package does not hold the event and frame that the step cites."""
    event = next((event for event in package.events if event.seq == ref.event_ref), None)
    if event is None:
        return None
    timed = _allows_wait(package.profile.obligation(obligation_id).evidence, event, ref)
    for position, played in enumerate(package.actions, 1):
        if (played.action_id, played.post_frame.ref) == (event.action_id, ref.post_frame_ref):
            return Claim(package, ref, event, position, timed)
    return None


def _allows_wait(evidence: Evidence, event: Event, ref: StepRef) -> bool:
    if series := evidence.ordered_series:
        return event.type != series.event.type
    steps = (step for step in evidence.sequence if step.step_id == ref.step_id)
    return any("wait" in step.allowed_action_types for step in steps)
