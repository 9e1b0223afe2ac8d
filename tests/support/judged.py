"""Judge packages built by hand from drawings."""

from playwitness.decision.references import reference_scope
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Tap, Wait
from playwitness_contracts.base import canonical_json, sha256
from playwitness_contracts.events import Event
from playwitness_contracts.judging import Comparison, JudgePackage, PlayedAction
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import Candidate, StepRef
from playwitness_contracts.recording import Frame
from playwitness_contracts.request import Words

EVENTS = [
    {"type": "toy.moved"},
    {"type": "toy.dealt"},
    {"type": "toy.refused", "refusal": True},
    {"type": "toy.paid", "fields": [{"name": "revenue", "shown": True}]},
    {"type": "toy.named", "fields": [{"name": "title", "shown": True}]},
    {"type": "toy.ended", "closing": True},
    {"type": "toy.climbed", "closing": True, "fields": [{"name": "floorAfter", "shown": True}]},
    {
        "type": "toy.won",
        "closing": True,
        "claims_win": True,
        "fields": [{"name": "score", "shown": True}],
    },
    {"type": "toy.counted", "fields": [{"name": "moves"}]},
    {"type": "screen.changed"},
]
TIMED = {"toy.dealt", "toy.won", "toy.ended"}


def _obligation(event):
    allowed = ["tap", "wait"] if event in TIMED else ["tap"]
    step = {"step_id": "only", "event": event, "allowed_action_types": allowed}
    return {"id": event, "title": event, "evidence": {"sequence": [step]}}


PROFILE = {
    "id": "toy.game",
    "witnessed": True,
    "events": EVENTS,
    "obligations": [_obligation(event["type"]) for event in EVENTS],
    "agreements": [{"kind": "count", "event": "toy.counted", "path": "/moves", "of": "toy.moved"}],
}


class Roll:
    """Each event is the candidate of an obligation named after its type."""

    def __init__(self, boot):
        self.pictures = Pictures()
        self._boot = self._last = self._frame(boot)
        self._actions, self._comparisons, self._events, self.candidates = [], [], [], {}

    def tap(self, screen, *, controls=None, twins=()):
        """Without `controls`, the screen would have stayed as it was."""
        withheld = [self._last] if controls is None else [self._frame(each) for each in controls]
        self._act(Tap(x=1, y=1), screen)
        name = self._actions[-1].action_id
        played = [self._last, *map(self._frame, twins)]
        if withheld:
            self._comparisons.append(
                Comparison(input_id=name, action_id=name, played=played, withheld=withheld)
            )
        return self

    def wait(self, screen=None):
        return self._act(Wait(), screen)

    def emit(self, event_type, **payload):
        played, text = self._actions[-1], canonical_json(payload)
        by_input = played.action.type == "tap"
        event = Event(
            namespace=f"game/{event_type}",
            producer="harness" if event_type.startswith("screen.") else "game",
            seq=len(self._events) + 1,
            type=event_type,
            payload_canonical=text.decode(),
            payload_hash=sha256(text),
            virtual_time_ms=600 * len(self._actions),
            action_id=played.action_id,
            attribution="handler" if by_input else None,
            input_id=played.action_id if by_input else None,
        )
        self._events.append(event)
        ref = StepRef(
            step_id="only",
            event_ref=event.seq,
            action_ref=played.action_id,
            post_frame_ref=played.post_frame.ref,
        )
        self.candidates[event_type] = Candidate(
            obligation_id=event_type, title=event_type, status="satisfied", sequence_refs=[ref]
        )
        return self

    def judged_by(self, judge, words=None):
        return judge.judge(self.package(words), self.pictures, 1)

    def package(self, words=None):
        return JudgePackage(
            artifact_hash="0" * 64,
            brief="",
            profile=Profile.model_validate(PROFILE),
            proof_registry_version="1",
            words=words or Words(),
            boot_frame=self._boot,
            actions=self._actions,
            comparisons=self._comparisons,
            events=self._events,
            obligations=list(self.candidates.values()),
            text_reference_scope=reference_scope(self._actions, self._events),
        )

    def _act(self, action, screen):
        self._last = self._frame(screen) if screen else self._last
        name = f"action-{len(self._actions) + 1}"
        self._actions.append(PlayedAction(action_id=name, action=action, post_frame=self._last))
        return self

    def _frame(self, drawing):
        return Frame(hash=self.pictures.add(drawing.png), text=drawing.lines)
