from dataclasses import replace

import pytest

from playwitness.evaluation import exam as exams
from playwitness.evaluation.bundle import bundle_folder
from playwitness.evaluation.ledger import entries
from tests.support.model_servers import prose, serving
from tests.support.selections import pressing

pytestmark = pytest.mark.xdist_group("evaluation")


def test_three_identical_rounds_create_a_baseline_and_a_fourth_confirms_it(
    exam_for, one_round, oracle, tmp_path
):
    with serving("openai", [*[oracle] * 8, prose()]) as server:
        exam = exam_for(server)
        results = [one_round(exam, tmp_path) for _ in range(5)]
    states = [each.baseline.state for each in results]
    assert states == ["building", "building", "created", "confirmed", "none"]
    assert list(results[3].baseline.rounds) == [each.run_id for each in results[:4]]
    assert results[4].baseline.voided == "this round failed"
    assert [seen.raw for seen in server.seen] == [seen.raw for seen in server.seen[:2]] * 5
    assert entries(tmp_path) == results


def test_a_sample_that_is_wrong_twice_creates_no_baseline(exam_for, one_round, oracle, tmp_path):
    with serving("openai", [*[pressing("Enter")] * 4, oracle]) as server:
        exam = exam_for(server)
        results = [one_round(exam, tmp_path) for _ in range(4)]
    assert {each.verdict for each in results} == {"pass"}
    assert [each.baseline.state for each in results[2:]] == ["building", "created"]
    assert results[2].baseline.voided.startswith("wait went wrong")


@pytest.mark.parametrize("changed", ["models", "fixtures", "code", "prompts", "incomplete"])
def test_a_change_voids_the_rounds_before(
    exam_for, one_round, oracle, tmp_path, monkeypatch, changed
):
    with serving("openai", oracle) as server:
        first = one_round(exam := exam_for(server), tmp_path)
        if changed == "models":
            exam = exam_for(server, temperature=1)
        elif changed == "fixtures":
            exam = exam_for(server, keys=["key"])
        elif changed == "code":
            monkeypatch.setattr(exams, "code_files", lambda: {"other.py": b""})
        elif changed == "prompts":
            monkeypatch.setattr("playwitness.actors.model.prompt.FIELDS", "Another prompt.")
        else:
            (bundle_folder(tmp_path, first.run_id) / "prompt" / "body.txt").unlink()
        second = one_round(replace(exam), tmp_path)
    assert list(second.baseline.rounds) == [second.run_id]
    assert changed in second.baseline.voided


def test_nothing_before_a_torn_line_counts(exam_for, one_round, oracle, tmp_path):
    with serving("openai", oracle) as server:
        one_round(exam := exam_for(server), tmp_path)
        with next(tmp_path.glob("runs/*.jsonl")).open("a") as ledger:
            ledger.write('{"gate": "behaviour", "verdict": "fa')
        second = one_round(exam, tmp_path)
    assert list(second.baseline.rounds) == [second.run_id]
    assert entries(tmp_path)[-1] == second
