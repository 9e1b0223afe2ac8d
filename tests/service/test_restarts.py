import json
import signal
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.commands import DEADLINE_S
from tests.support.serving import GAME, Service
from tests.support.trees import write_tree

HOLDING_PLUGIN = """
import pathlib, time
from playwitness import acceptance

seal = acceptance.seal_run

def seal_and_hold(*arguments):
    run = seal(*arguments)
    while pathlib.Path("hold").exists():
        time.sleep(0.05)
    return run

acceptance.seal_run = seal_and_hold
"""
STALLING_PLUGIN = f"""
import pathlib, subprocess
from playwitness.hookspecs import hookimpl

@hookimpl
def playwitness_solver(request):
    if not pathlib.Path("stalled").exists():
        subprocess.run("touch stalled; sleep {DEADLINE_S}", shell=True, check=True)
"""


def until(condition):
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def living(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            alive += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return alive


def test_a_kill_and_a_ctrl_c_lose_no_job_and_make_no_second_decision(tmp_path):
    settings = 'plugins = ["holding.py"]\n[serve]\nqueue = 1\n'
    with Service(tmp_path, settings, {"holding.py": HOLDING_PLUGIN, "hold": ""}).up() as service:
        sealed = service.check("sealed", game_id="sealed")
        until(lambda: list(tmp_path.glob("out/.keys/*.run")))
        queued = service.check("queued", game_id="queued")
        full = service.check("one too many")
        assert (full.status_code, full.headers["Retry-After"]) == (429, "5")
        assert service.check("queued", game_id="queued").status_code == 202
        assert [service.job(each, 0)["state"] for each in (sealed, queued)] == ["running", "queued"]
        orphans = service.down(signal.SIGKILL)
        until(lambda: not living(orphans))

        (tmp_path / "hold").unlink()
        service.up()
        decided = service.job(sealed)
        assert [str(path.parent) for path in service.decisions("sealed")] == [
            decided["result"]["run_dir"]
        ]
        next(job for job in service.events(queued) if job["progress"])
        started = service.down(signal.SIGINT)
        assert (service.process.returncode, living(started)) == (0, [])

        service.up()
        assert service.job(sealed) == decided
        assert service.job(queued)["result"]["outcome"] == "accept"
        assert len(service.decisions("queued")) == 1
        started = service.down()
        assert len(started) > 1
        assert (service.process.returncode, living(started)) == (0, [])
    assert "Traceback" not in service.log


def test_an_interrupted_modify_is_undone_and_never_replayed(tmp_path):
    command = f"echo torn > game.js; echo turn >> {tmp_path}/turns; sleep {DEADLINE_S}"
    with Service(tmp_path, f"[writer]\ncommand = {json.dumps(command)}\n").up() as service:
        project = write_tree(tmp_path / "out/.service/projects/tally", GAME)
        submitted = service.order("k", "tally/modify", brief="Faster")
        until((tmp_path / "turns").exists)
        assert service.http.get("/projects/tally/game.zip").status_code == 409
        started = service.down()
        assert started
        assert living(started) == []

        service.up()
        job = service.order("k", "tally/modify", brief="Faster").json()
        assert (job["id"], job["state"]) == (submitted.json()["id"], "interrupted")
        assert "it was not run again" in job["error"]
    assert (project / "game.js").read_text() == GAME["game.js"]
    assert (tmp_path / "turns").read_text() == "turn\n"


@pytest.mark.long
def test_a_tester_error_that_the_stop_caused_is_not_the_jobs_decision(tmp_path):
    files = {"stalling.py": STALLING_PLUGIN}
    with Service(tmp_path, 'plugins = ["stalling.py"]', files).up() as service:
        submitted = service.check("k")
        until((tmp_path / "stalled").exists)
        service.down()
        (spoilt,) = service.decisions("tally")
        assert json.loads(spoilt.read_bytes())["outcome"] == "tester_error"
        job = service.up().job(submitted)
        assert (job["attempt"], job["result"]["outcome"]) == (2, "accept")
