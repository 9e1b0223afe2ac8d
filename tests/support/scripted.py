"""Ledgers, events, judges' answers and rolls, written out as a script with no browser."""

import json
from functools import cache

from playwitness.decision.consensus import reach_consensus
from playwitness.decision.final import decide
from playwitness.decision.guards import guard_roll
from playwitness.proof.engine import nominate
from playwitness.proof.registry import Registry, load_profile
from playwitness.proof.required import required_obligations, resolve
from playwitness_contracts.actions import Drag, Key, Move, Tap, Text, Wait
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.decision import Floor, FloorGate, RollEvidence
from playwitness_contracts.events import Event, LedgerEntry
from playwitness_contracts.judging import JudgePackage, JudgeResult, JudgeSlot, ObligationRow
from playwitness_contracts.recording import MOBILE, Environment, Frame, TimeAdvance, VirtualClock
from playwitness_contracts.request import AcceptanceRequest, Words
from playwitness_profiles import playwitness_profiles

ARTIFACT, TASK = sha256(b"game"), sha256(b"task")
FRAMES = [sha256(b"frame %d" % n) for n in range(300)]
GATES = ("A_boot", "B_uncaught", "C_frame", "D_render")
ACTIONS = {
    "tap": Tap(x=1, y=1),
    "key": Key(keys=("a",)),
    "drag": Drag(x=1, y=1, to_x=9, to_y=9),
    "text": Text(text="word"),
    "move": Move(x=1, y=1),
    "wait": Wait(),
}


@cache
def built_in():
    return Registry(map(load_profile, playwitness_profiles()))


def changed(record, **fields):
    return record.model_copy(update=fields)


def ev(event_type, payload=None, **fields):
    return event_type, payload or {}, fields


def late(event, input_id, **fields):
    """The event as a control replay attributes it."""
    return *event[:2], {"attribution": "control", "input_id": input_id, **fields}


def timed(event):
    return *event[:2], {"attribution": None, "input_id": None}


def script(*steps):
    """Each step is an action's type and then its events, by default from the action's handler."""
    events, ledger = [], []
    for n, (kind, *emitted) in enumerate(steps, 1):
        name, before = f"action-{n}", len(events)
        caused = {} if kind == "wait" else {"attribution": "handler", "input_id": name}
        for event_type, payload, fields in emitted:
            text = json.dumps(payload, sort_keys=True)
            events.append(
                Event(
                    namespace=f"game/{event_type}",
                    seq=len(events) + 1,
                    type=event_type,
                    payload_canonical=text,
                    payload_hash=sha256(text.encode()),
                    virtual_time_ms=600 * n,
                    action_id=name,
                    **{"producer": "game", **caused, **fields},
                )
            )
        ledger.append(
            LedgerEntry(
                action_id=name,
                action=ACTIONS[kind],
                time_advance=TimeAdvance(
                    requested_budget_ms=600,
                    planned_frames=36,
                    executed_frames=36,
                    callbacks_run=0,
                    carry_ms=0,
                    ok=True,
                ),
                pre_frame_hash=FRAMES[n - 1],
                post_frame_hash=FRAMES[n],
                post_frame_ref=Frame(hash=FRAMES[n]).ref,
                pre_event_seq=before,
                post_event_seq=len(events),
                has_causal_game_response=any(each.attribution for each in events[before:]),
            )
        )
    return tuple(events), tuple(ledger)


MOVE = ev("puzzle.move-applied", {"moveId": 1, "boardBefore": [1], "boardAfter": [0]})
GOAL = ev("puzzle.goal-reached", {"goalId": "clear", "sourceLevelVisitId": "v1"})
LEVEL = ev("puzzle.level-completed", {"levelId": 1, "score": 30, "sourceLevelVisitId": "v1"})
WON = (("tap",), ("tap", MOVE), ("tap", MOVE, GOAL), ("wait", LEVEL))
UNFINISHED = WON[:2]


def craft_step(index, **fields):
    usual = {"workId": "w", "stepId": f"s{index}", "stepIndex": index, "totalSteps": 3}
    return ev("heritage.step-completed", {**usual, "judgement": "good", **fields})


def craft_summary(**fields):
    usual = {"workId": "w", "totalSteps": 3, "orderedStepIds": ["s1", "s2", "s3"]}
    return ev("heritage.craft-completed", {**usual, "allStepsCompleted": True, **fields})


def craft_product(**fields):
    return ev("heritage.product-completed", {"workId": "w", "score": 80, "works": 1, **fields})


FALSE_CLAIM = (("tap", craft_step(1), craft_summary(), craft_product()),)


def request_for(name="puzzle", registry=None, **fields):
    registry = registry or built_in()
    usual = {
        "game_id": "game",
        "entry": "index.html",
        "artifact_hash": ARTIFACT,
        "proof_profile_id": registry.select(name).id,
        "proof_registry_version": registry.version,
        "profile_source": "caller",
        "task_binding_hash": TASK,
    }
    return AcceptanceRequest(**usual | fields)


def answer(package, statuses=(), decision=None, **fields):
    """A judge's result: the candidates as they are, but for these leading statuses."""
    rows = []
    for n, each in enumerate(package.obligations):
        status = statuses[n] if n < len(statuses) else each.status
        refs = () if status == "missing" else each.sequence_refs
        rows.append(
            ObligationRow(obligation_id=each.obligation_id, status=status, sequence_refs=refs)
        )
    found = {row.status for row in rows}
    fitting = "reject" if "failed" in found else "inconclusive"
    decision = decision or ("accept" if found == {"satisfied"} else fitting)
    usual = {"failure_class": "hollow" if decision == "reject" else None, "obligations": rows}
    return JudgeResult(decision=decision, **usual | fields)


def slots(package, result_a, result_b, *, built_in=False, roll_id=1):
    return tuple(
        JudgeSlot(
            slot=slot,
            judge=f"the {slot}",
            built_in=built_in,
            session_id=f"{slot} of roll {roll_id}",
            policy_seed=10 * roll_id + n,
            package_hash=content_hash(package),
            result=result,
        )
        for n, (slot, result) in enumerate((("judge-a", result_a), ("judge-b", result_b)))
    )


class Run:
    """One request, and the records of a run of it."""

    def __init__(self, name="puzzle", registry=None, **fields):
        self.registry = registry or built_in()
        self.request = request_for(name, self.registry, **fields)
        self.profile = self.registry.select(name)
        self.resolution = resolve(self.request, self.registry)
        self.required = required_obligations(self.profile, self.resolution)

    def package(self, steps=WON):
        events, ledger = script(*steps)
        return JudgePackage(
            artifact_hash=ARTIFACT,
            brief=self.request.brief,
            profile=self.profile,
            proof_registry_version=self.registry.version,
            words=Words(),
            boot_frame=Frame(hash=FRAMES[0]),
            actions=(),
            comparisons=(),
            events=events,
            obligations=nominate(self.required, events, ledger),
            text_reference_scope=(),
        )

    def evidence(self, steps=WON, a=(), b=None, roll_id=1, said=None, **fields):
        """`a` and `b` are the judges' leading statuses, and `said` the rest of both answers."""
        package = self.package(steps)
        results = (answer(package, each, **said or {}) for each in (a, a if b is None else b))
        judges = slots(package, *results, roll_id=roll_id)
        usual = {
            "roll_id": roll_id,
            "artifact_hash": ARTIFACT,
            "requested_seed": roll_id,
            "actual_seed": roll_id,
            "policy_seed": 100 + roll_id,
            "viewport": MOBILE,
            "clock": VirtualClock(),
            "environment": Environment(browser_version="1", sandboxed=True),
            "floor": Floor(gates=[FloorGate(id=gate, passed=True) for gate in GATES]),
            "actions": script(*steps)[1],
            "events": package.events,
            "resolution_hash": self.resolution.resolution_hash,
            "proof_obligations": package.obligations,
            "package_hash": content_hash(package),
            "judges": judges,
            "consensus": reach_consensus(package, *judges),
        }
        return RollEvidence(**usual | fields)

    def guard(self, evidence, frames=FRAMES):
        return guard_roll(evidence, self.request, self.profile, self.resolution, frames)

    def roll(self, *arguments, **fields):
        return self.guard(self.evidence(*arguments, **fields))

    def failed_floor(self, verdict, fault=None, roll_id=1):
        floor = Floor(gates=[FloorGate(id="A_boot", passed=False)], verdict=verdict, fault=fault)
        unreached = {"proof_obligations": (), "judges": (), "consensus": None, "package_hash": None}
        return self.roll((), roll_id=roll_id, floor=floor, **unreached)

    def decide(self, *rolls, **fields):
        usual = {
            "run_id": "run-1",
            "request": self.request,
            "registry": self.registry,
            "resolution": self.resolution,
            "transitions": (),
            "frame_hashes": FRAMES,
        }
        return decide(rolls=rolls, **usual | fields)
