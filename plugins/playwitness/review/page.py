"""`evidence.html`: one offline page that shows why a run ended as it did."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from playwitness.evidence.folder import Evidence
from playwitness.review.rolls import deciding_roll, deciding_take, obligation_statuses
from playwitness.review.wording import describe_action, describe_place, describe_viewport
from playwitness_contracts.decision import Roll
from playwitness_contracts.events import Event
from playwitness_contracts.proof import Candidate
from playwitness_contracts.recording import Frame, Step, Take


@dataclass(frozen=True)
class Moment:
    """An action, what the player saw before it, and one later frame with and without it."""

    step: Step
    before: Frame | None
    shown: Step
    """The step whose frame is shown: this one, or the later one at which it was compared."""
    control: Frame | None


def evidence_page(evidence: Evidence) -> str:
    deciding = deciding_roll(evidence)
    return _template().render(
        playtest=evidence.playtest,
        request=evidence.playtest.request,
        rolls=list(zip(evidence.playtest.rolls, evidence.takes, strict=False)),
        deciding=deciding[0] if deciding else None,
    )


def moments(take: Take) -> Iterator[Moment]:
    """Each action, at the first frame that a control of it has."""
    steps = take.recording.steps
    for index in range(len(steps)):
        compared = _control_frames(take, steps[index].action_id)
        later = (at for at in range(index, len(steps)) if steps[at].action_id in compared)
        yield _moment(take, index, next(later, index))


def cited_moments(roll: Roll, take: Take, candidate: Candidate) -> Iterator[tuple[Moment, Event]]:
    """Each step of an obligation's proof, at the first frame after its event."""
    places = {step.action_id: index for index, step in enumerate(take.recording.steps)}
    events = {event.seq: event for event in roll.events}
    for ref in candidate.sequence_refs:
        event = events[ref.event_ref]
        yield _moment(take, places[ref.action_ref], places[event.action_id]), event


def _moment(take: Take, index: int, shown_index: int) -> Moment:
    steps = take.recording.steps
    step, shown = steps[index], steps[shown_index]
    before = steps[index - 1].frame if index else take.recording.boot_frame
    return Moment(step, before, shown, _control_frames(take, step.action_id).get(shown.action_id))


def _control_frames(take: Take, input_id: str) -> dict[str, Frame]:
    """By action id, the frames of the runs that withheld this input and no other."""
    controls = (control for control in take.controls if control.withheld == (input_id,))
    return {step.action_id: step.frame for each in controls for step in each.steps if step.frame}


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("playwitness.review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (moments, cited_moments, deciding_take, obligation_statuses)
    wording = (describe_action, describe_place, describe_viewport)
    environment.globals.update({each.__name__: each for each in (*helpers, *wording)})
    return environment.get_template("evidence.html.jinja")
