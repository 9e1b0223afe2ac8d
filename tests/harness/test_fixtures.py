import json
import os
import signal
import time
from pathlib import Path

import pytest

from tests.support.commands import DEADLINE_S, GOOD, Project

OVERRIDES = """import pytest
from playwitness.browser.sealed import SealedBrowser
from playwitness_contracts.recording import VirtualClock

class Sceptic:
    name = "sceptic"

    def judge(self, package, pictures, seed):
        raise RuntimeError("the sceptic was asked")

@pytest.fixture
def sealed_browser(game, sealed_browser, tmp_path):
    if game.id == "fixture":
        raise RuntimeError("no browser today")
    return SealedBrowser(tmp_path / "no-chromium") if game.id == "browser" else sealed_browser

@pytest.fixture
def virtual_clock(game, virtual_clock):
    return VirtualClock(quantum_ms=250) if game.id == "clock" else virtual_clock

@pytest.fixture
def judges(game, judges):
    return (Sceptic(), judges[1]) if game.id == "judges" else judges
"""
OWN_TESTS = """import pytest
from playwitness.browser.locate import find_browser

@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {"executable_path": find_browser()}

runs = []

def test_beside_pytest_playwright(page, play, game):
    page.set_content("<p>theirs</p>")
    assert "Open" in play.tap(60, 110).text
    assert page.inner_text("p") == "theirs"
    assert game.id == "door"

@pytest.mark.parametrize("turn", [1, 2])
def test_verdict(verdict, turn):
    runs.append(verdict.run_dir)
    assert verdict.outcome == "accept"
    assert runs == runs[:1] * turn
"""
STUCK = """import os, time, pathlib

def test_stuck(play):
    play.wait()
    pathlib.Path("pid.tmp").write_text(str(os.getpid()))
    os.rename("pid.tmp", "pid")
    time.sleep(600)
"""


@pytest.mark.long
def test_overriding_a_fixture_changes_the_built_in_test(tmp_path):
    games = {f"games/{name}.html": GOOD for name in ("browser", "clock", "fixture", "judges")}
    project = Project(tmp_path, {**games, "games/conftest.py": OVERRIDES})
    assert "1 passed, 3 errors" in project.run("pytest", "games").stdout
    records = {record["game"]: record for record in project.records()}
    assert "no-chromium" in records["browser"]["failure"]["reason"]
    assert "no browser today" in records["fixture"]["failure"]["reason"]
    assert "the sceptic was asked" in records["judges"]["failure"]["reason"]
    decision = json.loads(Path(records["clock"]["run_dir"], "decision.json").read_bytes())
    assert decision["rolls"][0]["clock"]["quantum_ms"] == 250


def test_a_users_tests_play_and_share_a_verdict_beside_pytest_playwright(tmp_path):
    project = Project(tmp_path, {"door.html": GOOD, "test_mine.py": OWN_TESTS})
    done = project.run("pytest", "test_mine.py", "--game-path=door.html", "-q")
    assert done.stdout.splitlines()[-1].startswith("3 passed"), done.stdout


def until(condition):
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def living():
    """The name and parent of each process that has not ended, by its id."""
    table = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = stat.read_text().rpartition(")")
        except OSError:
            continue
        state, parent = rest.split()[:2]
        if state != "Z":
            table[int(stat.parent.name)] = name, int(parent)
    return table


def descendants(pid, table):
    children = [child for child, (_, parent) in table.items() if parent == pid]
    return {each for child in children for each in (child, *descendants(child, table))}


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="reads the process table")
@pytest.mark.parametrize(("workers", "sign"), [("1", "SIGKILL"), ("0", "SIGINT")])
def test_no_browser_outlives_a_killed_worker_or_ctrl_c(tmp_path, workers, sign):
    project = Project(tmp_path, {"door.html": GOOD, "test_mine.py": STUCK})
    options = ["--game-path=door.html", "-n", workers, "--max-worker-restart=0"]
    with project.start("pytest", "test_mine.py", *options) as process:
        until(lambda: (tmp_path / "pid").exists() or process.poll() is not None)
        player, table = int((tmp_path / "pid").read_text()), living()
        started = descendants(player, table)
        os.kill(player, getattr(signal, sign))
        process.communicate(timeout=DEADLINE_S)
    assert any("chrom" in table[pid][0] or "headless" in table[pid][0] for pid in started)
    until(lambda: not started & set(living()))
