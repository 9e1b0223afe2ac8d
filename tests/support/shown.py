"""Made-up runs with enough in them to fill the pages."""

from dataclasses import replace

import cv2
import numpy as np

from playwitness.evidence.folder import seal_run
from playwitness.review import documents
from playwitness_contracts.actions import Drag, Key, Wait
from playwitness_contracts.events import Event
from playwitness_contracts.judging import JudgeResult, JudgeSlot
from playwitness_contracts.proof import Candidate, StepRef
from playwitness_contracts.recording import DESKTOP, MOBILE, Control, Fault, Frame
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import Finding
from tests.support import stored

ACTIONS = (stored.TAP, Wait(), Key(keys=("ArrowLeft",)), Drag(x=100, y=200, to_x=300, to_y=400))
FAULT = Fault(
    kind="exception",
    message="TypeError: no gem",
    file="game.js",
    line=12,
    source_line="gem.pop()",
    action_id="action-4",
)


def spotted(pictures, *corners):
    """A black desktop frame with a white square of 20 pixels at each corner."""
    image = np.zeros((720, 1280, 3), np.uint8)
    for x, y in corners:
        image[y : y + 20, x : x + 20] = 255
    return Frame(hash=pictures.add(cv2.imencode(".png", image)[1].tobytes()))


def with_controls(evidence, at, played, *controls):
    """Sets the desktop's frame after the action at `at`. A control is (withheld, its frame)."""
    take, *others = evidence.takes[0]
    steps = list(take.recording.steps)
    unseen = [step.model_copy(update={"frame": None}) for step in steps[:at]]
    made = [
        Control(withheld=withheld, steps=[*unseen, steps[at].model_copy(update={"frame": frame})])
        for withheld, frame in controls
    ]
    steps[at] = steps[at].model_copy(update={"frame": played})
    recording = take.recording.model_copy(update={"steps": tuple(steps)})
    take = take.model_copy(update={"recording": recording, "controls": tuple(made)})
    return replace(evidence, takes=((take, *others),))


def judged(outcome="accept", subtype=None, reason="All proven.", text="gem.popped", **more):
    """A tap whose event comes during the wait after it. Unless accepted, an ending is missing."""
    event = Event(
        namespace="game/gem.popped",
        producer="game",
        seq=1,
        type=text,
        payload_canonical='{"score":30}',
        payload_hash=stored.HASH,
        virtual_time_ms=700,
        action_id="action-2",
        attribution="control",
    )
    ref = StepRef(step_id="pop", event_ref=1, action_ref="action-1", post_frame_ref="")
    proofs = [Candidate(obligation_id="pop", title="Pop", status="satisfied", sequence_refs=[ref])]
    if outcome != "accept":
        proofs += [Candidate(obligation_id="end", title="End", status="missing", reason="No end.")]
    common = {"built_in": True, "session_id": "s", "policy_seed": 1, "package_hash": stored.HASH}
    result = JudgeResult(decision="accept", obligations=(), summary="All there.")
    judges = [
        JudgeSlot(slot="judge-a", judge="events", result=result, **common),
        JudgeSlot(slot="judge-b", judge="pixels", result=None, error="It gave up.", **common),
    ]
    roll = {"events": [event], "proof_obligations": proofs, "judges": judges}
    more = {"actions": ACTIONS, "viewports": (DESKTOP, MOBILE), "roll": roll} | more
    evidence = stored.run(outcome, subtype, reason, **more)
    played = spotted(evidence.pictures, (100, 100), (900, 500))
    return with_controls(evidence, 1, played, (["action-1"], spotted(evidence.pictures)))


def four_outcomes():
    findings = [Finding(code="overflow", message="It is too wide.")]
    thrown = "During action-4 at game.js:12: TypeError: no gem."
    return {
        "accept": judged(game_id="good", findings=findings),
        "reject": stored.run(reason=thrown, actions=ACTIONS, fault=FAULT, game_id="宝石 #1"),
        "inconclusive": judged(
            "inconclusive", "proof_missing", "Seen: Pop.", game_id="long", proof_profile_id="a.b"
        ),
        "tester_error": stored.run(
            "tester_error", "registry_error", "No such.", viewports=(), game_id="typo"
        ),
    }


def sealed(out, evidence, section=()):
    run = seal_run(out, evidence, documents(evidence, section))
    return Result.of(evidence.playtest.request.game_id, run.playtest, run.run_dir, 1)
