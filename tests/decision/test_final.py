import pytest

from playwitness_contracts.decision import Failure, FirstPlay, Playtest, Transition
from playwitness_contracts.recording import Environment, Fault
from playwitness_contracts.verdict import Finding, Verdict
from tests.support.scripted import ARTIFACT, FALSE_CLAIM, FRAMES, UNFINISHED, WON, Run, changed

RUN = Run()
THROWN = Verdict(outcome="reject", subtype="floor_gate", reason="x is not defined")


def statuses(decision):
    return [row.status for row in decision.obligations]


def test_an_accept_records_its_obligations_and_first_play():
    instants = {"navigation_committed": 200, "interactive": 450}
    environment = Environment(browser_version="1", sandboxed=True, instants_ms=instants)
    decision = RUN.decide(RUN.roll(environment=environment))
    assert (decision.outcome, decision.accepted, decision.genre) == ("accept", True, "puzzle")
    assert decision.failure == Failure(layer="none", reason="")
    assert statuses(decision) == ["satisfied"] * 4
    assert decision.first_play == FirstPlay(
        playable_at_ms=450, first_feedback="action-2", loop_closed=4
    )


def test_a_stored_decision_decides_to_itself():
    judging = Transition(phase="JUDGING", run_id="run-1", artifact_hash=ARTIFACT)
    decision = RUN.decide(RUN.roll(UNFINISHED), RUN.roll(roll_id=2), transitions=[judging])
    assert [each.phase for each in decision.transitions] == ["JUDGING", "DECIDED"]
    stored = Playtest.model_validate_json(decision.model_dump_json())
    assert RUN.decide(*stored.rolls, transitions=stored.transitions) == decision


def test_an_early_tester_error_still_seals_a_record():
    error = Verdict(outcome="tester_error", subtype="profile_contract_error", reason="No profile.")
    request = changed(RUN.request, proof_profile_id="racing")
    decision = RUN.decide(request=request, resolution=None, error=error)
    assert (decision.outcome, decision.subtype) == ("tester_error", "profile_contract_error")
    assert (decision.genre, decision.obligations, decision.accepted) == (None, (), False)
    assert decision.failure == Failure(layer="tester_degraded", reason="No profile.")


@pytest.mark.parametrize(("parent", "repairable"), [(None, True), ("run-0", False)])
def test_a_floor_reject_gives_its_file_and_line_and_one_repair(parent, repairable):
    run = Run(parent_run_id=parent)
    fault = Fault(kind="exception", message="x is not defined", file="game.js", line=7)
    decision = run.decide(run.failed_floor(THROWN, fault))
    assert (decision.outcome, statuses(decision)) == ("reject", ["missing"] * 4)
    assert decision.failure == Failure(
        layer="mechanical", reason=THROWN.reason, repair_eligible=repairable, file="game.js", line=7
    )


def test_a_defect_that_both_rolls_prove_is_repairable_gameplay():
    finding = Finding(code="overflow", message="It is wider than the phone.")
    rolls = [RUN.roll(a=["failed"], roll_id=n, findings=[finding]) for n in (1, 2)]
    decision = RUN.decide(*rolls)
    assert (decision.failure.layer, decision.failure.repair_eligible) == ("gameplay", True)
    assert (statuses(decision)[0], decision.findings) == ("failed", (finding,))


def test_a_deterministic_contradiction_rejects_without_a_repair():
    run = Run("heritage")
    decision = run.decide(run.roll(FALSE_CLAIM))
    assert (decision.outcome, statuses(decision)[0]) == ("reject", "contradicted")
    assert (decision.failure.layer, decision.failure.repair_eligible) == ("gameplay", False)


def test_conflicting_rolls_are_never_repaired_and_show_what_is_disputed():
    decision = RUN.decide(RUN.roll(a=["failed"]), RUN.roll(roll_id=2))
    assert (decision.failure.layer, decision.failure.repair_eligible) == ("tester_degraded", False)
    assert statuses(decision) == ["disputed", *["satisfied"] * 3]


def test_a_closing_event_that_the_judges_did_not_confirm_closes_nothing():
    roll = RUN.roll(WON, ["satisfied", "satisfied", "missing", "missing"])
    assert RUN.decide(roll).first_play.loop_closed is None


GOOD = RUN.roll()


@pytest.mark.parametrize(
    ("roll", "fields"),
    [
        (changed(RUN.roll(UNFINISHED), roll_outcome=GOOD.roll_outcome), {}),
        (changed(RUN.failed_floor(THROWN), roll_outcome=GOOD.roll_outcome), {}),
        (changed(RUN.failed_floor(THROWN), artifact_hash="0" * 64), {}),
        (changed(GOOD, events=GOOD.events[:-1]), {}),
        (GOOD, {"frame_hashes": FRAMES[:2]}),
        (GOOD, {"transitions": [Transition(phase="JUDGING", run_id="x", artifact_hash=ARTIFACT)]}),
    ],
)
def test_the_postguard_overrides_what_the_raw_evidence_does_not_give(roll, fields):
    decision = RUN.decide(roll, **fields)
    assert decision.merge.merge_candidate == roll.roll_outcome
    assert (decision.outcome, decision.subtype) == ("tester_error", "evidence_invalid")
    assert decision.final_postguard.problems == (decision.failure.reason,)
    assert (decision.accepted, statuses(decision)) == (False, ["missing"] * 4)


@pytest.mark.parametrize(
    "drift",
    [
        None,
        {"required_obligation_ids": ("trpg.battle-entered",)},
        {"brief_rule_matches": ("trpg.brief-talents", "trpg.brief-growth")},
        {"brief_rule_matches": ("puzzle.interaction-match3",)},
        {"interaction_rule_matches": ("puzzle.interaction-match3",)},
        {"interaction_binding_status": "verified"},
        {"proof_profile_id": "smoke"},
    ],
)
def test_a_missing_or_altered_resolution_is_a_contract_error(drift):
    run = Run("trpg", brief="upgrades and talents")
    decision = run.decide(run.roll(()), resolution=drift and changed(run.resolution, **drift))
    assert (decision.outcome, decision.subtype) == ("tester_error", "profile_contract_error")


def test_evidence_is_not_shared_between_tasks():
    decision = Run(task_binding_hash="0" * 64).decide(GOOD)
    assert (decision.outcome, decision.subtype) == ("tester_error", "profile_contract_error")
