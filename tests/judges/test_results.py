import pytest

from playwitness.judges import playwitness_judges
from playwitness.judges.events import EventJudge
from playwitness.judges.pixels import PixelJudge
from playwitness_contracts.proof import Candidate
from tests.support.drawing import Drawing
from tests.support.judged import Roll

each_judge = pytest.mark.parametrize("judge", playwitness_judges(), ids=lambda judge: judge.name)


def gold(amount, tapped=None):
    drawing = Drawing((300, 200)).text(f"Gold {amount}", 20, 20)
    if tapped is not None:
        drawing.lines = [drawing.lines[0].model_copy(update={"text": f"Gold {tapped}"})]
    return drawing


def paid(screen):
    return Roll(gold(0)).tap(screen).emit("toy.paid", revenue=12).wait()


@each_judge
def test_an_accept_copies_the_references(judge):
    roll = paid(gold(12))
    result = roll.judged_by(judge)
    assert (result.decision, result.failure_class, result.contradictions) == ("accept", None, ())
    assert result.obligations[0].sequence_refs == roll.candidates["toy.paid"].sequence_refs


@each_judge
def test_a_contradiction_is_inconclusive_and_gives_both_values(judge):
    result = paid(gold(30)).judged_by(judge)
    assert result.decision == "inconclusive"
    assert result.contradictions == (
        "toy.paid: step only, after action-1: revenue is 12, but the screen shows 30",
    )


@each_judge
def test_a_frozen_game_is_rejected_as_hollow(judge):
    roll = Roll(gold(0)).tap(gold(0)).emit("toy.moved").tap(gold(0)).emit("toy.paid", revenue=12)
    result = roll.judged_by(judge)
    assert (result.decision, result.failure_class, len(result.problems)) == ("reject", "hollow", 2)


@each_judge
def test_what_the_engine_did_not_find_stays_missing(judge):
    roll = paid(gold(12))
    roll.candidates["toy.won"] = Candidate(obligation_id="toy.won", title="Win", status="missing")
    result = roll.judged_by(judge)
    assert result.decision == "inconclusive"
    assert [row.status for row in result.obligations] == ["satisfied", "missing"]


@each_judge
@pytest.mark.parametrize("drift", [{"event_ref": 9}, {"post_frame_ref": "frames/other.png"}])
def test_a_step_that_cites_what_is_not_there_is_missing(judge, drift):
    roll = paid(gold(12))
    candidate = roll.candidates["toy.paid"]
    refs = (candidate.sequence_refs[0].model_copy(update=drift),)
    roll.candidates["toy.paid"] = candidate.model_copy(update={"sequence_refs": refs})
    (row,) = roll.judged_by(judge).obligations
    assert (row.status, row.sequence_refs) == ("missing", ())


@each_judge
def test_no_obligations_never_accept(judge):
    assert Roll(gold(0)).judged_by(judge).decision == "inconclusive"


@pytest.mark.parametrize(
    ("drawn", "tapped", "expected"),
    [(30, 12, ["satisfied", "contradicted"]), (12, 30, ["contradicted", "satisfied"])],
)
def test_the_judges_share_no_reading(drawn, tapped, expected):
    roll = paid(gold(drawn, tapped))
    results = [roll.judged_by(judge) for judge in (EventJudge(), PixelJudge())]
    assert [result.obligations[0].status for result in results] == expected


@pytest.mark.parametrize(("moves", "expected"), [(1, "satisfied"), (5, "contradicted")])
def test_the_event_judge_checks_that_events_add_up(moves, expected):
    roll = Roll(gold(0)).tap(gold(1)).emit("toy.moved").tap(gold(2))
    result = roll.emit("toy.counted", moves=moves).judged_by(EventJudge())
    assert result.obligations[-1].status == expected
