"""A batch on a failing machine. Its games are refused before play, so none needs a browser."""

import errno
import json
import signal

import psutil
import pytest

from playwitness.batch.results import EARLIER_FILE, sole_writer
from playwitness.evidence.disk import STAGING, TEMPORARY, WAS_LOCKED
from tests.support.commands import DEADLINE_S, GOOD, QUICK, Project
from tests.support.processes import is_alive, of_kind, until

NAMES = ("a", "b", "c")
GAMES = {f"games/{n}/{file}": "x" for n in NAMES for file in ("index.html", "game.toml")}
CHECK = ("playwitness", "check", "games")
DYING = """import os, pathlib, pytest

@pytest.fixture(autouse=True)
def die(game):
    if game.id == "b" and not pathlib.Path("died").exists():
        pathlib.Path("died").touch()
        os.kill(os.getpid(), 9)
"""
FILLING = f"""import os, pathlib

flush = os.fsync

def fsync(descriptor):
    records = pathlib.Path("out/results.jsonl")
    if os.environ.get("FULL") and records.exists() and records.read_text().count("\\n") > 1:
        raise OSError({errno.ENOSPC}, "No space left on device")
    flush(descriptor)

os.fsync = fsync
"""


def games_of(project):
    return sorted(record["game"] for record in project.records())


def test_a_second_run_on_one_folder_is_refused_and_changes_nothing(tmp_path):
    project = Project(tmp_path, {**GAMES, "out/results.jsonl": "the first run's\n"})
    with sole_writer(tmp_path / "out"):
        done = project.run(*CHECK, "-n0")
    assert done.returncode == 2
    assert "Another run is writing to" in done.stderr
    assert (tmp_path / "out/results.jsonl").read_text() == "the first run's\n"


def test_a_game_whose_worker_is_killed_goes_to_the_next_and_shows_once(tmp_path):
    project = Project(tmp_path, {**GAMES, "conftest.py": DYING, "pytest.ini": ""})
    done = project.run("pytest", "games", "-n1", "--junitxml=junit.xml")
    assert "replacing crashed worker" in done.stdout
    assert games_of(project) == list(NAMES)
    assert all("game.toml" in record["failure"]["reason"] for record in project.records())
    assert (tmp_path / "junit.xml").read_text().count("<testcase ") == len(NAMES)


def test_a_full_disk_stops_the_batch_in_one_line_and_resume_completes_it(tmp_path):
    files = {"full.py": FILLING, "playwitness.toml": QUICK + 'plugins = ["full.py"]'}
    leavings = {f"{left}x/{WAS_LOCKED}": "" for left in (f"out/z/{STAGING}", f"tmp/{TEMPORARY}")}
    project = Project(tmp_path, GAMES | files | leavings)
    done = project.run(*CHECK, "-n0", FULL="1")
    assert (done.returncode, len(done.stderr.splitlines())) == (4, 1)
    assert "1 of 3 games recorded" in done.stderr
    assert "No space left on device" in done.stderr
    assert games_of(project) == ["a"]
    project.run(*CHECK, "-n0", "--resume", TMPDIR=str(tmp_path / "tmp"))
    assert games_of(project) == list(NAMES)
    assert [*tmp_path.rglob(f"{STAGING}*"), *(tmp_path / "tmp").iterdir()] == []
    assert not (tmp_path / "out" / EARLIER_FILE).exists()


@pytest.mark.long
def test_a_batch_gives_up_when_no_worker_can_start(tmp_path):
    dying = "import os\nif os.environ.get('PYTEST_XDIST_WORKER'):\n    os._exit(1)"
    project = Project(tmp_path, {**GAMES, "conftest.py": dying, "pytest.ini": ""})
    done = project.run("pytest", "games", "-n1")
    assert (done.returncode, "9 workers in a row died" in done.stdout) == (3, True)


@pytest.mark.parametrize(
    ("sign", "workers", "to_all"),
    [
        (signal.SIGHUP, 0, False),
        pytest.param(signal.SIGINT, 2, True, marks=pytest.mark.long),
        pytest.param(signal.SIGTERM, 2, True, marks=pytest.mark.long),
        pytest.param(signal.SIGTERM, 2, False, marks=pytest.mark.long),
    ],
)
def test_a_signal_ends_a_batch_tidily(tmp_path, sign, workers, to_all):
    project = Project(tmp_path, {f"games/{n}.html": GOOD for n in range(9)})
    (tmp_path / "tmp").mkdir()
    heard = signal.signal(sign, signal.SIG_DFL)  # A child inherits what `&` or nohup ignores.
    process = project.start(*CHECK, f"-n{workers}", "--json", TMPDIR=str(tmp_path / "tmp"))
    signal.signal(sign, heard)
    controller = psutil.Process(process.pid)
    until(lambda: of_kind("renderer", controller.children(recursive=True)))
    started = controller.children(recursive=True)
    group = [*of_kind("worker", started), *of_kind("node", started)]
    for each in (controller, *(group if to_all else ())):
        each.send_signal(sign)
    out, err = process.communicate(timeout=DEADLINE_S)
    assert (process.returncode, err) == (130, "Interrupted. Add --resume to go on from here.\n")
    assert {json.loads(line)["outcome"] for line in out.splitlines()} <= {"accept"}
    until(lambda: not any(map(is_alive, started)))
    assert list((tmp_path / "tmp").iterdir()) == []
