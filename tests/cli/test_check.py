import json

import pytest

from tests.support.commands import BROKEN, DEAF, DOOR_PROFILE, FOUR_OUTCOMES, GOOD, QUICK, Project

PROMISED = "game outcome subtype profile artifact_hash run_dir seconds obligations findings failure"
DOOR_GATE = """from playwitness.hookspecs import hookimpl

print("a plugin's chatter")

class NoLocks:
    name = "no-locks"

    def check(self, package, pictures):
        return "the brief wants a lock" if "lock" in package.brief else None

@hookimpl
def playwitness_gates(profile_id):
    return [NoLocks()] if profile_id == "door" else []
"""


@pytest.mark.long
def test_json_is_one_line_per_game_and_a_tester_error_outranks_the_rest(tmp_path):
    project = Project(tmp_path, FOUR_OUTCOMES)
    games = ["games/宝石", "games/broken.html", "games/typo"]
    done = project.run("playwitness", "check", *games, "--json", "-n", "2")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert lines == project.records()
    assert {line["game"]: line["outcome"] for line in lines} == {
        "宝石": "accept",
        "broken": "reject",
        "typo": "tester_error",
    }
    assert all(set(PROMISED.split()) <= set(line) for line in lines)
    assert done.returncode == 4


def test_a_reject_outranks_inconclusive_and_no_pytest_file_or_variable_counts(tmp_path):
    files = {
        "gem [1]/index.html": BROKEN,
        "gem [1]/pytest.ini": "[pytest]\naddopts = --co",
        "gem [1]/conftest.py": "open('ran', 'w')",
        "conftest.py": "open('ran', 'w')",
        "deaf.html": DEAF,
    }
    variables = {"PYTEST_ADDOPTS": "--co", "PYTEST_PLUGINS": "conftest"}
    project = Project(tmp_path, files)
    done = project.run("playwitness", "check", "gem [1]", "deaf.html", "-n", "1", **variables)
    assert done.returncode == 1
    assert not (tmp_path / "ran").exists()
    for words in (
        "REJECTED  gem [1]  floor_gate, smoke",
        "[bold]<b>half",
        "index.html:4",
        "INCONCLUSIVE  deaf  ",
        "not seen  An input has an effect",
        "2 games: 1 rejected, 1 inconclusive",
    ):
        assert words in done.stdout
    assert "\x1b" not in done.stdout


def test_a_genre_and_a_gate_come_from_outside_the_package(tmp_path):
    files = {
        "playwitness.toml": QUICK + 'profiles = ["door.toml"]\nplugins = ["gate.py"]',
        "door.toml": DOOR_PROFILE,
        "gate.py": DOOR_GATE,
        "door.html": GOOD,
    }
    project = Project(tmp_path, files)
    command = ["playwitness", "check", "door.html", "--profile", "door", "--json"]
    accepted = project.run(*command)
    assert accepted.returncode == 0
    assert json.loads(accepted.stdout)["obligations"][0]["id"] == "door.opens"
    blocked = project.run(*command, "--brief", "A door with a lock")
    assert blocked.returncode == 3
    assert "the brief wants a lock" in json.loads(blocked.stdout)["failure"]["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["typo.html"], "typo.html does not exist"),
        (["door", "--profile", "smok"], "Choose from"),
        (["door", "--out", "door"], "is the game itself"),
        (["door", "--out", "door/index.html/out"], "Cannot write"),
    ],
)
def test_a_usage_error_exits_2_with_one_message(tmp_path, arguments, message):
    project = Project(tmp_path, {"door/index.html": GOOD})
    done = project.run("playwitness", "check", "--json", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
