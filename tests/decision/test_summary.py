import pytest
from jsonpointer import resolve_pointer
from pydantic import ValidationError

from playwitness.decision.summary import summarise
from playwitness_contracts.base import content_hash
from playwitness_contracts.summary import Summary
from playwitness_contracts.verdict import Verdict
from tests.support.scripted import UNFINISHED, Run

RUN = Run()


def test_a_rescued_accept_mirrors_the_second_rolls_consensus():
    decision = RUN.decide(RUN.roll(UNFINISHED), RUN.roll(roll_id=2))
    summary = summarise(decision)
    assert (summary.accepted, summary.ok, summary.observed_playability) == (True, True, 1)
    assert (summary.judge.source_roll_id, summary.trace.rescued_by_roll) == (2, 2)
    pointer = summary.judge.consensus_ref.removeprefix("decision.json#")
    cited = resolve_pointer(decision.model_dump(mode="json"), pointer)
    assert (content_hash(cited), cited["verdict"]["outcome"]) == (
        summary.judge.consensus_hash,
        "accept",
    )
    assert summary.trace.event_refs == (1, 3, 4)


def test_with_no_adopted_roll_it_gives_the_conflict_and_no_consensus():
    summary = summarise(RUN.decide(RUN.roll(a=["failed"]), RUN.roll(roll_id=2)))
    assert (summary.ok, summary.observed_playability) == (False, 0.5)
    assert (summary.judge.source_roll_id, summary.trace.event_refs) == (None, ())
    assert summary.judge.conflicts[0].startswith("The rolls disagree.")


def test_an_overridden_accept_shows_no_accepting_judges():
    summary = summarise(RUN.decide(RUN.roll(), frame_hashes=()))
    assert (summary.accepted, summary.judge.outcome) == (False, None)


def test_a_shadow_reject_is_frozen_and_unplayable():
    run = Run(acceptance_mode="shadow")
    summary = summarise(run.decide(run.failed_floor(Verdict(outcome="reject", subtype="hang"))))
    assert (summary.observed_playability, summary.failure_layer) == (0, "mechanical")
    assert summary.publish_frozen


@pytest.mark.parametrize(
    "lie",
    [
        {"accepted": True},
        {"ok": True},
        {"failure_layer": "none"},
        {"observed_playability": 1},
        {"publish_frozen": True},
    ],
)
def test_a_self_contradictory_summary_cannot_be_read(lie):
    summary = summarise(RUN.decide(RUN.roll(UNFINISHED)))
    with pytest.raises(ValidationError, match="contradicts"):
        Summary.model_validate(summary.model_dump() | lie)
