import json

import pytest

from tests.support.commands import BROKEN, GOOD, QUICK, Project
from tests.support.invoking import invoke
from tests.support.ledgers import lines_of, named, write_ledger

MANIFEST = """path,model,variant,cost,finished
good.html,small,candy,40,
broken.html,small,farm,40,
none.html,small,mine,1,false
none.html,small,sushi,1,false
none.html,small,tower,1,false
"""
ROUND = ("round", "round.csv", "--ledger", "ledger.jsonl")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"good.html": GOOD, "broken.html": BROKEN, "round.csv": MANIFEST}
    return Project(tmp_path, files).folder


@pytest.mark.long
def test_a_round_stops_at_its_budget_and_resumes_under_a_higher_one(folder):
    stopped = invoke(*ROUND, "--json")
    records = [json.loads(line) for line in stopped.stdout.splitlines()]
    assert stopped.returncode == 1, stopped.stderr
    assert "BatchBudgetExceeded" in stopped.stderr
    assert "Records saved in ledger.jsonl: 2." in stopped.stderr
    assert stopped.stdout == (folder / "ledger.jsonl").read_text()
    assert [(each["run_id"], each["decision"], each["cost"]) for each in records] == [
        ("r1-candy", "accept", "40"),
        ("r1-farm", "fix", "40"),
    ]
    assert len(list(folder.glob("out/known-*/*/decision.json"))) == 2

    (folder / "playwitness.toml").write_text(QUICK + "[round]\ncost = 100")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("playwitness.batch.preflight.preflight", lambda *_, **__: None)
        resumed = invoke(*ROUND)
    assert resumed.returncode == 0
    assert resumed.stdout.splitlines()[0] == "FAILED r1-mine (unfinished): no game"
    assert "Round 1: 4 of 5 games failed." in resumed.stderr


def test_a_full_ledger_starts_nothing(folder):
    write_ledger(folder / "ledger.jsonl", named(lines_of(2, 2, 2, 2)))
    done = invoke(*ROUND)
    assert (done.returncode, done.stdout) == (1, "")
    assert "RoundCapExceeded" in done.stderr
    assert "Records saved in ledger.jsonl: 20." in done.stderr


def test_a_tester_error_is_not_the_models_failure(folder):
    write_ledger(folder / "ledger.jsonl", named(lines_of(0)))
    (folder / "game.toml").write_text("profil = 1")
    done = invoke(*ROUND)
    assert done.returncode == 4
    assert "candy ended in a tester error" in done.stderr
    assert "Records saved in ledger.jsonl: 5." in done.stderr
