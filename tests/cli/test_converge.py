import json

import pytest

from tests.support.invoking import invoke
from tests.support.ledgers import line, lines_of, write_ledger


@pytest.mark.parametrize(
    ("lines", "status", "name"),
    [
        (lines_of(2, 1, 3, 1)[::-1], 0, "keep_watch"),
        (lines_of(5), 0, "r3_conditional"),
        (lines_of(0, 0, 0, 0, 0), 2, "refused"),
        (lines_of(0)[:4], 2, "refused"),
        ([line(decision="\ud83d")], 2, "refused"),
    ],
)
def test_json_is_one_object_and_the_status_says_whether_it_decided(tmp_path, lines, status, name):
    done = invoke("converge", write_ledger(tmp_path / "l.jsonl", lines), "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["exit"]) == (status, name)
    assert printed["reasons"][0].endswith(".")


def test_a_person_gets_the_exit_its_reasons_and_the_figures(tmp_path):
    lines = [each | {"cost": 2, "infra_flags": ["\x1b[2J\ud83d"]} for each in lines_of(3)]
    ours = write_ledger(tmp_path / "ours.jsonl", lines)
    theirs = write_ledger(tmp_path / "theirs.jsonl", lines_of(1, 0))
    shown = invoke("converge", ours, "--stronger", theirs).stdout
    assert shown.startswith("r3_ceiling (provisional)\n  Round 1 had 3 of 5 games fail.")
    assert r"\x1b[2J\ud83d (5)" in shown
    assert "40% of 5 games" in shown
    assert shown.endswith("recorded cost       10\n")


def test_a_missing_ledger_is_a_usage_error_and_nothing_is_written(tmp_path):
    done = invoke("converge", tmp_path / "none.jsonl")
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert "Cannot read the ledger" in done.stderr
