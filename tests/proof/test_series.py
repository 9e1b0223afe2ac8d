import pytest

from playwitness.proof.engine import nominate
from tests.support.scripted import Run, changed, late, script, timed
from tests.support.scripted import craft_product as product
from tests.support.scripted import craft_step as step
from tests.support.scripted import craft_summary as summary

ONE, TWO, THREE, DONE, SCORED = step(1), step(2), step(3), summary(), product()


def taps(*events):
    return [("tap", event) for event in events]


def nominated(steps):
    return nominate(Run("heritage").required, *script(*steps))[0]


def piece(total):
    items = [step(n, totalSteps=total) for n in range(1, total + 1)]
    ids = [f"s{n}" for n in range(1, total + 1)]
    return taps(*items, summary(totalSteps=total, orderedStepIds=ids), SCORED)


def test_the_summary_and_terminal_may_share_the_last_items_action():
    found = nominated([*taps(ONE, TWO), ("tap", THREE, DONE, SCORED)])
    assert found.status == "satisfied"
    ids = [ref.step_id for ref in found.sequence_refs]
    assert ids == ["craft:1", "craft:2", "craft:3", "summary", "terminal"]
    assert found.action_refs == ("action-1", "action-2", "action-3")


@pytest.mark.parametrize(
    "steps",
    [
        piece(12),
        [*taps(ONE, TWO, THREE, DONE), ("wait", late(SCORED, "action-4"))],
        taps(step(1, workId="abandoned"), ONE, TWO, THREE, DONE, SCORED),
        taps(ONE, summary(allStepsCompleted=False), ONE, TWO, THREE, DONE, SCORED),
        taps(ONE, summary(allStepsCompleted=False), TWO, THREE, DONE, SCORED),
        taps(ONE, TWO, THREE, DONE, DONE, SCORED, ONE, TWO),
        taps(ONE, step(2, judgement="ruined"), THREE, DONE, product(score=0)),
    ],
)
def test_ordinary_play_around_a_whole_piece_does_not_spoil_it(steps):
    assert nominated(steps).status == "satisfied"


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        (taps(ONE, TWO, DONE), "2 heritage.step-completed events came before it"),
        (taps(DONE, ONE, TWO, THREE), "0 heritage.step-completed events"),
        (taps(ONE, THREE, TWO, DONE), "craft step 2 (event 2) has index 3"),
        (taps(ONE, TWO, TWO, THREE, DONE), "has index 2"),
        (taps(ONE, ONE, ONE, DONE), "1 heritage.step-completed events"),
        (taps(step(1, stepIndex=True), TWO, THREE, DONE), "has index true"),
        (taps(ONE, TWO, THREE, step(4), DONE), "one too many"),
        (taps(ONE, step(2, stepId="s1"), THREE, DONE), "no id of its own"),
        (taps(ONE, step(2, judgement=" "), THREE, DONE), "no judgement"),
        (taps(ONE, step(2, totalSteps=4), THREE, DONE), "states a total of 4, not 3"),
        (taps(ONE, step(2, workId="other"), THREE, DONE), "has index 3"),
        ([("tap", ONE, TWO), *taps(THREE, DONE)], "shares action-1"),
        ([("tap", ONE), ("wait", late(TWO, "action-1")), *taps(THREE, DONE)], "shares action-1"),
        (taps(ONE, TWO, THREE, summary(totalSteps=4)), "for a total of 3 and 4"),
        (taps(ONE, TWO, THREE, summary(orderedStepIds=["s2", "s1", "s3"])), "it lists"),
        ([*piece(5)[:3], *taps(summary(totalSteps=5))], "for a total of 5"),
        (piece(2), "not 3 to 12"),
        (piece(13), "not 3 to 12"),
        ([*piece(3), *taps(summary(workId="other"))], "0 heritage.step-completed events"),
    ],
)
def test_a_false_completion_claim_is_a_deterministic_contradiction(steps, reason):
    found = nominated([*steps, ("tap", SCORED)])
    assert (found.status, found.deterministic_contradiction) == ("contradicted", True)
    assert found.sequence_refs[-1].step_id == "summary"
    assert reason in found.reason


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([], "no heritage.step-completed event with a workId came"),
        (taps(ONE, TWO, SCORED), "for craft step 3"),
        (taps(ONE, THREE), "has index 3"),
        (taps(ONE, TWO, ONE, TWO, THREE, DONE, SCORED), "for craft step 3"),
        (taps(ONE, TWO, THREE, summary(allStepsCompleted=False), SCORED), "complete the craft"),
        (taps(ONE, TWO, THREE, summary(allStepsCompleted=1), SCORED), "complete the craft"),
        (taps(ONE, TWO, THREE, SCORED, DONE), "receive the finished piece"),
        (taps(ONE, TWO, THREE, DONE, product(workId="other")), "receive the finished piece"),
        (taps(ONE, TWO, THREE, DONE, product(works=0)), "receive the finished piece"),
        (taps(ONE, TWO, THREE, DONE, product(score="80")), "receive the finished piece"),
        ([*taps(ONE, TWO, THREE, DONE), ("wait", SCORED)], "receive the finished piece"),
        (taps(ONE, timed(TWO), THREE, DONE, SCORED), "was not the result of a tap"),
    ],
)
def test_doubt_and_unfinished_work_are_only_missing(steps, reason):
    found = nominated(steps)
    assert (found.status, found.deterministic_contradiction) == ("missing", False)
    assert reason in found.reason


def test_each_item_needs_a_frame_of_its_own():
    events, ledger = script(*piece(3))
    frozen = [changed(entry, post_frame_ref=ledger[0].post_frame_ref) for entry in ledger]
    found = nominate(Run("heritage").required, events, frozen)[0]
    assert found.status == "missing"
    assert "same frame" in found.reason
