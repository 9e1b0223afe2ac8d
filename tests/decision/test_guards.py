import pytest
from jsonpointer import set_pointer

from playwitness.decision.merge import needs_second_roll
from playwitness_contracts.decision import GateResult, RollEvidence
from playwitness_contracts.verdict import Verdict
from tests.support.scripted import (
    FALSE_CLAIM,
    FRAMES,
    GOAL,
    LEVEL,
    MOVE,
    UNFINISHED,
    WON,
    Run,
    ev,
    late,
)

RUN = Run()
OTHER = "0" * 64
INVALID = ("tester_error", "evidence_invalid")


def result_of(roll):
    return roll.roll_outcome.outcome, roll.roll_outcome.subtype


def test_a_complete_confirmed_proof_is_accepted():
    assert result_of(RUN.roll()) == ("accept", None)


def test_the_floor_comes_first_and_then_the_problem():
    crash = Verdict(outcome="reject", subtype="crash")
    noisy = Verdict(outcome="inconclusive", subtype="nondeterministic")
    floor = RUN.failed_floor(crash).floor
    assert RUN.roll(floor=floor, problem=noisy).roll_outcome == crash
    assert RUN.roll(problem=noisy).roll_outcome == noisy
    assert result_of(RUN.roll(problem=Verdict(outcome="accept"))) == INVALID


@pytest.mark.parametrize(
    ("pointer", "value", "subtype", "reason"),
    [
        ("/actual_seed", 5, "seed_mismatch", "seed 5, not 1"),
        ("/resolution_hash", OTHER, "profile_contract_error", "another request"),
        ("/artifact_hash", OTHER, "evidence_invalid", "another artifact"),
        ("/floor/gates", [], "evidence_invalid", "not every floor gate"),
        ("/floor/gates/3/passed", None, "evidence_invalid", "not every floor gate"),
        ("/events/0/payload_hash", OTHER, "evidence_invalid", "payload of event 1"),
        ("/events/0/action_id", "action-3", "evidence_invalid", "outside the interval"),
        ("/events/0/input_id", "action-1", "evidence_invalid", "attribution window"),
        ("/events/0/producer", "harness", "evidence_invalid", "comes from the harness"),
        ("/events/2/seq", 2, "evidence_invalid", "out of order"),
        ("/actions/0/action_id", "action-2", "evidence_invalid", "same id"),
        ("/actions/2/pre_event_seq", 0, "evidence_invalid", "interval of action-3"),
        ("/actions/1/post_frame_hash", OTHER, "evidence_invalid", "screenshot after action-2"),
        ("/actions/1/post_frame_hash", FRAMES[9], "evidence_invalid", "frame reference"),
        ("/actions/1/time_advance/requested_budget_ms", 100, "evidence_invalid", "its 600 ms"),
        ("/proof_obligations", [], "evidence_invalid", "the candidates"),
        ("/proof_obligations/0/event_refs", [2], "evidence_invalid", "the candidates"),
        ("/proof_obligations/0/sequence_refs/0/event_ref", 2, "evidence_invalid", "candidates"),
        ("/judges", [], "evidence_invalid", "without two judges"),
        ("/judges/1/result/decision", "reject", "evidence_invalid", "the consensus is not"),
        ("/judges/1/policy_seed", 10, "evidence_invalid", "the consensus is not"),
        ("/package_hash", OTHER, "evidence_invalid", "the consensus is not"),
        ("/consensus", None, "judge_error", "no judges examined it"),
    ],
)
def test_two_accepting_judges_cannot_save_unsound_evidence(pointer, value, subtype, reason):
    damaged = set_pointer(RUN.evidence().model_dump(mode="json"), pointer, value)
    roll = RUN.guard(RollEvidence.model_validate(damaged))
    assert result_of(roll) == ("tester_error", subtype)
    assert reason in roll.roll_outcome.reason


@pytest.mark.parametrize(
    ("between", "outcome"),
    [
        ([], "accept"),
        (["wait"] * 4, "accept"),
        (["wait"] * 5, "tester_error"),
        (["tap"], INVALID[0]),
    ],
)
def test_a_control_attributes_only_through_three_seconds_of_waits(between, outcome):
    steps = [("tap", MOVE), *zip(between), ("wait", late(GOAL, "action-1"), LEVEL)]
    assert RUN.roll(steps).roll_outcome.outcome == outcome


@pytest.mark.parametrize(
    ("producer", "expected"), [("harness", ("accept", None)), ("game", INVALID)]
)
def test_only_the_harness_can_satisfy_a_witnessed_profile(producer, expected):
    change = late(ev("screen.changed"), "action-1", producer=producer)
    assert result_of(Run("smoke").roll([("tap", change)])) == expected


def test_missing_proof_says_what_was_seen_and_what_was_not():
    verdict = RUN.roll(UNFINISHED).roll_outcome
    assert (verdict.outcome, verdict.subtype) == ("inconclusive", "proof_missing")
    assert verdict.reason.startswith(
        "Seen: A legal move changes the board. "
        "Not seen: The level's goal is met (meet the goal: no puzzle.goal-reached event came); "
    )
    assert RUN.roll(UNFINISHED, judges=(), consensus=None).roll_outcome == verdict


def test_a_game_that_plays_itself_is_unresolved():
    roll = RUN.roll([("tap",), ("wait", MOVE, GOAL, LEVEL)])
    assert result_of(roll) == ("inconclusive", "interaction_unresolved")


@pytest.mark.parametrize("is_doubt", [True, False])
def test_a_gate_can_explain_an_unfinished_proof_and_only_a_doubt_gets_a_second_roll(is_doubt):
    gate = GateResult(gate="laps", passed=False, subtype="lap_skipped", is_doubt=is_doubt)
    roll = RUN.roll(UNFINISHED, gates=[gate])
    assert result_of(roll) == ("inconclusive", "lap_skipped")
    assert needs_second_roll(roll) == is_doubt


def test_a_gate_can_block_and_cannot_accept():
    blocking = GateResult(gate="laps", passed=False, reason="A lap was skipped.")
    assert RUN.roll(gates=[blocking]).roll_outcome == Verdict(
        outcome="inconclusive", subtype="gate_blocked", reason="laps: A lap was skipped."
    )
    passing = GateResult(gate="laps", passed=True)
    assert result_of(RUN.roll(UNFINISHED, gates=[passing])) == ("inconclusive", "proof_missing")


@pytest.mark.parametrize(
    ("name", "steps", "judged", "subtype"),
    [
        ("puzzle", WON, ["failed"], "proof_obligation_failed"),
        ("puzzle", UNFINISHED, ["failed"], "proof_obligation_failed"),
        ("heritage", FALSE_CLAIM, [], "business_event_contradiction"),
    ],
)
def test_a_defect_rejects_unless_the_profile_was_a_guess(name, steps, judged, subtype):
    assert result_of(Run(name).roll(steps, judged)) == ("reject", subtype)
    guessed = Run(name, profile_source="auto").roll(steps, judged).roll_outcome
    assert guessed.outcome == "inconclusive"
    assert f"--profile {name}." in guessed.reason


def test_a_floor_failure_rejects_under_a_guessed_profile_too():
    hang = Verdict(outcome="reject", subtype="hang")
    assert Run(profile_source="auto").failed_floor(hang).roll_outcome == hang
