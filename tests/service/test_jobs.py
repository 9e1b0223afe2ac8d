import io
import json
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from playwitness.batch.results import as_json
from tests.support import tally
from tests.support.checking import check_with
from tests.support.invoking import invoke
from tests.support.serving import GAME, TOKEN, Service, zipped
from tests.support.trees import write_tree

pytestmark = pytest.mark.xdist_group("service-jobs")

WRITER = f"""
import os, pathlib, sys
pathlib.Path(__file__).with_name("environment.txt").write_text(repr(dict(os.environ)))
files = {GAME!r}
files["game.toml"] += '\\nprofile = "tally"'
if "Say Total" in sys.stdin.read():
    files["game.js"] = files["game.js"].replace("Count", "Total")
for name, text in files.items():
    pathlib.Path(name).write_text(text)
"""
FAULTY_PLUGIN = """
from playwitness.hookspecs import hookimpl

class Faulty:
    def __getattr__(self, name):
        raise ZeroDivisionError("planted")

@hookimpl
def playwitness_gate_sets(request):
    return [Faulty()] if request.game_id == "unlucky" else []
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serving")
    command = json.dumps(f"{sys.executable} -S {folder}/writer.py")
    settings = f'plugins = ["faulty.py"]\n[writer]\nturns = 1\ncommand = {command}\n'
    files = {"writer.py": WRITER, "faulty.py": FAULTY_PLUGIN}
    with Service(folder, settings, files).up("-n", 2) as service:
        yield service
    assert "tally: accepted" in service.log
    assert TOKEN not in service.log
    assert service.files_with_the_token() == []


@pytest.fixture(scope="module", autouse=True)
def accepted(service):
    """The job as its stream of events told it."""
    return list(service.events(service.check("first", task="order-7")))


def fetch(service, job, path):
    return service.http.get(f"/jobs/{job['id']}/{path}")


def test_the_stream_tells_the_progress_and_ends_with_the_decision(service, accepted):
    *before, last = accepted
    assert any(job["state"] == "running" and job["progress"] for job in before)
    assert (last["state"], last["result"]["outcome"]) == ("done", "accept")
    assert service.http.get(f"/jobs/{last['id']}").json() == last


def test_the_decision_is_the_record_that_check_gives(service, accepted, chromium, tmp_path):
    game, config = write_tree(tmp_path / "tally", GAME), service.folder / "playwitness.toml"
    line = json.loads(as_json(check_with(chromium, game, config, out=tmp_path / "out")))
    own = {"run_dir": None, "seconds": None}
    assert list((accepted[-1]["result"] | own).items()) == list((line | own).items())


def test_the_evidence_verifies_after_unpacking(service, accepted, tmp_path):
    data = fetch(service, accepted[-1], "evidence.zip").content
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path)
    done = invoke("verify", tmp_path, "--config", service.folder / "playwitness.toml")
    assert (done.returncode, done.stdout[:8]) == (0, "Verified")


def test_a_single_file_is_served_as_data_that_cannot_run(service, accepted):
    job = accepted[-1]
    assert fetch(service, job, "evidence/decision.json").json()["outcome"] == "accept"
    page = fetch(service, job, "evidence/evidence.html")
    assert "<html" in page.text
    assert page.headers["Content-Type"] == "application/octet-stream"
    assert page.headers["Content-Disposition"] == "attachment"
    assert page.headers["Content-Security-Policy"].startswith("sandbox;")
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    assert fetch(service, job, "evidence/..%2F..%2F..%2Ftally.toml").status_code == 404


@pytest.mark.parametrize(
    ("files", "task", "refusal"),
    [
        (GAME, "order-7", None),
        (GAME | {"game.js": tally.CRASHING}, "order-7", "artifact_hash"),
        (GAME, "order-8", "task_binding_hash"),
    ],
)
def test_only_the_same_bytes_and_task_may_be_published(service, accepted, files, task, refusal):
    path, upload = f"/jobs/{accepted[-1]['id']}/publishable", {"game": ("b.zip", zipped(files))}
    answer = service.http.post(path, files=upload, data={"task": task}).json()
    assert answer["publishable"] is (refusal is None)
    assert (answer["refusal"] and answer["refusal"].partition(":")[0]) == refusal


def test_a_key_answers_its_own_request_however_it_is_zipped_and_no_other(service, accepted):
    again = service.check("first", zipped(GAME, zipfile.ZIP_STORED), task="order-7")
    assert (again.status_code, again.json()) == (200, accepted[-1])
    others = [
        service.check("first", task="order-7", seed=2),
        service.check("first", zipped(GAME | {"game.js": ""}), task="order-7"),
        service.order("first", "tally/create", brief="A counter"),
    ]
    assert [answer.status_code for answer in others] == [409] * 3


def test_fifty_submissions_at_once_get_one_decision_for_each_key(service):
    with ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(lambda n: service.check(f"k{n % 3}", game_id="crowd"), range(50)))
    results = [service.job(answer)["result"] for answer in answers]
    assert {result["outcome"] for result in results} == {"accept"}
    assert len({(n % 3, result["run_dir"]) for n, result in enumerate(results)}) == 3
    assert len(service.decisions("crowd")) == 3


def test_an_upload_chooses_no_settings(service):
    own = {"playwitness.toml": 'profile = "smoke"\nout = "loot"', "game.js": tally.CRASHING}
    own["game.toml"] = f'profile = "smoke"\n{tally.MANIFEST}'
    result = service.job(service.check("own", zipped(GAME | own), name="own.zip"))["result"]
    assert (result["outcome"], result["profile"]) == ("reject", "tally")
    assert len(service.decisions("own")) == 1


def test_an_unexpected_failure_is_a_sealed_tester_error(service):
    for key in ("one", "more than there", "are workers"):
        job = service.job(service.check(key, b"<p>", name="unlucky.html", brief="é"))
        assert job["result"]["outcome"] == "tester_error"
        assert "ZeroDivisionError: planted" in job["result"]["failure"]["reason"]
    assert len(service.decisions("unlucky")) == 3


@pytest.mark.long
def test_a_modify_waits_for_the_create_before_it(service):
    create = service.order("create", "计数/create", brief="A counter \ud83d")
    modify = service.order("modify", "计数/modify", brief="Say Total")
    first, second = (service.job(answer)["result"] for answer in (create, modify))
    assert (first["outcome"], second["outcome"]) == ("accept", "accept")
    assert first["generation"]["version"].startswith("initial-1")
    assert second["generation"]["version"].startswith("agent-2")
    game = zipfile.ZipFile(io.BytesIO(service.http.get("/projects/计数/game.zip").content))
    assert game.namelist() == sorted(GAME)
    assert b"Total" in game.read("game.js")
    environment = (service.folder / "environment.txt").read_text()
    assert "PLAYWITNESS_TURN" in environment
    assert TOKEN not in environment


def test_a_modify_of_nothing_fails_and_says_why(service):
    job = service.job(service.order("nothing", "absent/modify", brief="Faster"))
    assert (job["state"], job["result"]) == ("failed", None)
    assert "holds no game" in job["error"]
    assert fetch(service, job, "evidence.zip").status_code == 404
