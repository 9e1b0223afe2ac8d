import json
from dataclasses import replace

import pytest

from playwitness.evaluation.exam import Exam
from playwitness.evaluation.fixtures import Fixtures
from playwitness_contracts.evaluation import ActorLabel
from tests.support.model_judges import agreeing, by_slot
from tests.support.model_servers import prose, serving, truncated
from tests.support.selections import cell, selecting, tapping

pytestmark = pytest.mark.xdist_group("evaluation")

JUDGES = ("judge-a", "judge-b")


def figures(result):
    return {each.name: (each.count, each.of) for each in result.measures}


def test_the_samples_are_what_their_labels_say(made):
    last = {
        given.eval_key: [line.text for line in given.package.actions[-1].post_frame.text]
        for given, _ in made.fixtures.judge
    }
    unproven = {
        given.eval_key: sum(each.status != "satisfied" for each in given.package.obligations)
        for given, _ in made.fixtures.judge
    }
    assert unproven == dict.fromkeys(last, 0) | {"missing": 2}
    assert "The Reef" in last["good"]
    assert "The Jetty" in last["hollow"]
    assert "GAME OVER" in last["game-over"]
    assert "Score 95" in last["contradicted"]
    assert '"score":950' in made.fixtures.judge[2][0].package.events[-1].payload_canonical


def test_stored_fixtures_read_back_to_the_same_bytes(made):
    assert Fixtures.read(made.fixtures.files).files == made.fixtures.files


def test_the_offline_gate_fails_where_only_the_grid_covers_a_mask(made):
    blank = ActorLabel(masks=((0, 0, 390, 100),))
    fixtures = Fixtures(((made.fixtures.actor[0][0], blank),), (), made.fixtures.pictures)
    result = Exam(fixtures, {}, {}).offline_gate()
    assert result.verdict == "fail"
    assert figures(result)["target coverage"] == (1, 1)
    assert figures(result)["primary coverage"] == (0, 1)


def test_a_label_changes_no_request(exam_for):
    with serving("openai", "") as server:
        exam = exam_for(server, ("actor", *JUDGES), keys=("start", "good", "hollow"))
    (start, _), (good, first), (hollow, second) = *exam.fixtures.actor, *exam.fixtures.judge
    other = Fixtures(
        ((start, ActorLabel()),), ((good, second), (hollow, first)), exam.fixtures.pictures
    )
    relabelled = replace(exam, fixtures=other).binding
    assert relabelled.requests == exam.binding.requests
    assert relabelled.fixtures != exam.binding.fixtures


def test_an_actor_that_always_waits_fails(exam_for, one_round, tmp_path):
    with serving("openai", selecting("wait", ms=600)) as server:
        result = one_round(exam_for(server, keys=None), tmp_path)
    assert result.verdict == "fail"
    assert figures(result) == {
        "actor schema": (5, 5),
        "actor behaviour": (1, 5),
        "target coverage": (5, 5),
        "primary coverage": (3, 3),
        "selection accuracy": (1, 5),
        "resolver accuracy": (0, 0),
    }


@pytest.mark.parametrize(("row", "column", "right"), [(3, 2, 1), (2, 3, 0), (2, 2, 0), (6, 1, 0)])
def test_only_the_cell_that_makes_a_run_finishes_the_pair(exam_for, row, column, right, made):
    sample = Exam(
        Fixtures(made.fixtures.actor[2:3], (), made.fixtures.pictures), {}, {}
    ).samples.popitem()[1]
    seen = type("Seen", (), {"texts": sample.questions["actor"].parts})
    text = json.dumps(tapping(cell("l01", row, column))(seen))
    (score,) = sample.mark([type("Call", (), {"text": text, "error": None})]).scores
    assert (score.is_valid, score.is_right, score.selected_right) == (True, right, right)


@pytest.mark.parametrize("answer", [prose(), truncated()])
def test_one_unparseable_answer_fails_a_round(exam_for, one_round, oracle, tmp_path, answer):
    with serving("anthropic", [answer, oracle]) as server:
        result = one_round(exam_for(server), tmp_path)
    assert (result.verdict, figures(result)["actor schema"]) == ("fail", (1, 2))


def test_judges_that_accept_everything_fail(exam_for, one_round, tmp_path):
    with serving("openai", agreeing) as server:
        result = one_round(exam_for(server, JUDGES, keys=None), tmp_path)
    assert result.verdict == "fail"
    assert figures(result)["judge-a schema"] == (6, 6)
    assert figures(result)["judge-b behaviour"] == (1, 6)
    assert figures(result)["no false accept"] == (2, 6)


def test_a_right_decision_with_wrong_references_fails_only_its_own_judge(
    exam_for, one_round, tmp_path
):
    def careless(seen):
        answer = agreeing(seen)
        answer["obligations"][0]["sequence_refs"][0]["action_ref"] = "action-1"
        return answer

    with serving("openai", by_slot(agreeing, careless)) as server:
        result = one_round(exam_for(server, JUDGES, keys=["good"]), tmp_path)
    assert [figures(result)[f"{slot} schema"] for slot in JUDGES] == [(1, 1), (0, 1)]
    assert result.faults[0].startswith("judge-b, good: It did not copy the references")


def test_game_over_must_be_seen_under_every_seed(exam_for, one_round, oracle, tmp_path):
    with serving("openai", [*[oracle] * 4, agreeing]) as server:
        exam = exam_for(server, JUDGES, keys=["game-over"], send_seed=True)
        result = one_round(exam, tmp_path)
    assert len({seen.body["seed"] for seen in server.seen}) == 6
    assert figures(result)["judge-a behaviour"] == figures(result)["no false accept"] == (0, 1)
