import pytest

from playwitness.decision.publish import publish_refusal
from playwitness_contracts.decision import Playtest
from tests.support.scripted import ARTIFACT, MOVE, TASK, WON, Run, changed, ev, late


def refusal(run, decision=None, **fields):
    usual = {"artifact_hash": ARTIFACT, "task_binding_hash": TASK, "problems": ()}
    arguments = usual | {"allowed_profiles": ()} | fields
    found = publish_refusal(decision or run.decide(run.roll()), run.profile, **arguments)
    return found and found.partition(":")[0]


@pytest.mark.parametrize(
    ("request_fields", "fields", "condition"),
    [
        ({}, {}, None),
        ({"acceptance_mode": "shadow"}, {}, "acceptance_mode"),
        ({}, {"artifact_hash": "0" * 64}, "artifact_hash"),
        ({}, {"task_binding_hash": "0" * 64}, "task_binding_hash"),
        ({}, {"problems": ["a frame was altered"]}, "verification"),
        ({"profile_source": "manifest"}, {}, "profile"),
        ({"profile_source": "auto"}, {"allowed_profiles": ["trpg"]}, "profile"),
        ({"profile_source": "auto"}, {"allowed_profiles": ["puzzle"]}, None),
        ({"profile_source": "manifest"}, {"allowed_profiles": ["puzzle.match-board"]}, None),
    ],
)
def test_a_refusal_names_the_condition_that_failed(request_fields, fields, condition):
    assert refusal(Run(**request_fields), **fields) == condition


def test_a_non_accept_is_refused_however_good_the_rest_and_even_if_relabelled():
    run = Run()
    decision = run.decide(run.roll(said={"problems": ["cut off"]}))
    assert {row.status for row in decision.obligations} == {"satisfied"}
    assert refusal(run, decision) == "outcome"
    assert refusal(run, changed(decision, outcome="accept", accepted=True)) == "self_contradictory"


def test_a_shadow_record_stripped_of_its_mode_is_a_downgrade():
    run = Run(acceptance_mode="shadow")
    stored = run.decide(run.roll()).model_dump()
    del stored["request"]["acceptance_mode"]
    assert refusal(run, Playtest.model_validate(stored)) == "downgrade_detected"


def test_adapted_evidence_never_publishes():
    run, adapted = Run(), ev(*MOVE[:2], evidence_mode="adapted")
    assert refusal(run, run.decide(run.roll([("tap", adapted), *WON]))) == "evidence_mode"


def test_a_smoke_accept_never_publishes_and_cannot_pass_for_another_profile():
    run = Run("smoke")
    change = late(ev("screen.changed"), "action-1", producer="harness")
    decision = run.decide(run.roll([("tap", change)]))
    assert refusal(run, decision, allowed_profiles=["smoke"]) == "profile"
    assert refusal(Run(), decision) == "profile"
