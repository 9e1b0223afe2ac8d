"""Small made-up runs for the tests of storage and review, and a forger's tools."""

import json
import shutil

import cv2
import numpy as np

from playwitness.evidence.folder import Evidence, new_run_id
from playwitness.evidence.seal import encode_json, read_sealed, write_sealed
from playwitness.evidence.snapshot import Snapshot
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Tap
from playwitness_contracts.base import sha256
from playwitness_contracts.decision import Floor, FloorGate, Playtest, Roll
from playwitness_contracts.recording import (
    DESKTOP,
    Control,
    Environment,
    Frame,
    Recording,
    Step,
    Take,
    TimeAdvance,
    VirtualClock,
)
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import Verdict

HASH = sha256(b"")
FILES = {"index.html": b"<script src=game.js></script>", "game.js": b"play()", "copy.js": b"play()"}
TAP = Tap(x=40, y=50)
ADVANCE = TimeAdvance(
    requested_budget_ms=600,
    planned_frames=36,
    executed_frames=36,
    callbacks_run=0,
    carry_ms=0,
    ok=True,
)
LAYERS = {"accept": "none", "reject": "mechanical"}


def frame(pictures, shade):
    png = cv2.imencode(".png", np.full((20, 20, 3), shade % 256, np.uint8))[1].tobytes()
    return Frame(hash=pictures.add(png))


def take(pictures, actions=(TAP,), viewport=DESKTOP):
    """The first action has a control."""
    steps = [
        Step(action_id=f"action-{n}", action=action, time_advance=ADVANCE, frame=frame(pictures, n))
        for n, action in enumerate(actions, 1)
    ]
    withheld = [step.model_copy(update={"frame": frame(pictures, 200)}) for step in steps[:1]]
    recording = Recording(
        requested_seed=7,
        actual_seed=7,
        viewport=viewport,
        clock=VirtualClock(),
        environment=Environment(browser_version="1", sandboxed=True),
        boot_frame=frame(pictures, 0),
        steps=steps,
    )
    return Take(recording=recording, controls=[Control(withheld=["action-1"], steps=withheld)])


def run(
    outcome="reject",
    subtype="floor_gate",
    reason="It threw.",
    *,
    actions=(TAP,),
    viewports=(DESKTOP,),
    fault=None,
    findings=(),
    roll=None,
    **request,
):
    """With no viewports, the run ended before play. A fault is in the last take."""
    pictures, snapshot = Pictures(), Snapshot(FILES, "index.html")
    takes = tuple(take(pictures, actions, viewport) for viewport in viewports)
    verdict = Verdict(outcome=outcome, subtype=subtype, reason=reason)
    defaults = {
        "game_id": "gem",
        "proof_profile_id": "smoke",
        "artifact_hash": snapshot.artifact_hash,
        "task_binding_hash": HASH,
    }
    request = AcceptanceRequest(
        entry="index.html",
        proof_registry_version="1",
        profile_source="caller",
        **defaults | request,
    )
    playtest = Playtest(
        schema_version="playtest-1",
        run_id=new_run_id(),
        request=request,
        acceptance_request_hash=HASH,
        genre="smoke",
        brief_hash=HASH,
        phase="DECIDED",
        transitions=(),
        resolution=None,
        rolls=[_roll(takes, verdict, fault, roll or {})] if takes else [],
        merge={"merge_candidate": verdict, "adopted_roll": None},
        final_postguard={},
        outcome=outcome,
        subtype=subtype,
        accepted=outcome == "accept",
        failure={"layer": LAYERS.get(outcome, "tester_degraded"), "reason": reason},
        obligations=(),
        findings=findings,
        first_play={},
    )
    return Evidence(playtest, (takes,) if takes else (), (), pictures, snapshot if takes else None)


def _roll(takes, verdict, fault, fields):
    recording = takes[0].recording
    gates = [FloorGate(id="A_boot", passed=True), FloorGate(id="B_uncaught", passed=not fault)]
    return Roll(
        roll_id=1,
        artifact_hash=HASH,
        requested_seed=7,
        actual_seed=7,
        policy_seed=8,
        viewport=recording.viewport,
        clock=recording.clock,
        environment=recording.environment,
        floor=Floor(gates=gates, fault=fault, take=len(takes) - 1 if fault else None),
        resolution_hash=HASH,
        roll_outcome=verdict,
        **fields,
    )


def reseal(run_dir, changes):
    """Replace files, or remove those given as None, and write a seal that matches."""
    files = {name: data for name, data in (read_sealed(run_dir) | changes).items() if data}
    shutil.rmtree(run_dir)
    write_sealed(run_dir, files)


def forge(run_dir, name, edit):
    """Edit one JSON file in place, under a seal that matches."""
    record = json.loads((run_dir / name).read_bytes())
    edit(record)
    reseal(run_dir, {name: encode_json(record)})
