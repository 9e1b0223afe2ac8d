"""One batch, played in every way that a batch can be, always to the same verdicts."""

import json
import shutil

import pytest

from playwitness.batch.results import read_results
from playwitness.batch.shards import merge
from playwitness.evidence.libraries import Library
from playwitness.intake.errors import UsageError
from playwitness.pinning.store import CACHE_VARIABLE, PinStore
from playwitness.plugins import Plugins
from playwitness.verification import verify
from playwitness_contracts.base import sha256
from playwitness_contracts.pins import Pin
from tests.support.commands import BROKEN, DEAF, DOOR_PROFILE, GOOD, Project
from tests.support.sshd import SSHD, ssh_workers

pytestmark = pytest.mark.xdist_group("batches")

NO_LOCKS = """from playwitness.hookspecs import hookimpl

class NoLocks:
    name = "no-locks"

    def check(self, package, pictures):
        return "the brief wants a lock" if "lock" in package.brief else None

@hookimpl
def playwitness_gates(profile_id):
    return [NoLocks()]
"""
LIBRARY = "https://unpkg.com/door@1.0.0/door.js"
FILES = {
    "playwitness.toml": 'profile = "door"\nmax_actions = 6\nout = "out"\n'
    'profiles = ["door.toml"]\nplugins = ["gate.py"]',
    "door.toml": DOOR_PROFILE,
    "gate.py": NO_LOCKS,
    "games.csv": "path,model,brief\n宝石,a\nlone.html,a\n"
    "broken.html,b\nlocked.html,b,A lock\ngone,b",
    "宝石/index.html": GOOD,
    # A lone page's script and library are read only when the page asks for them.
    "lone.html": DEAF + f'<script src="{LIBRARY}"></script><script src="js/lone.js"></script>',
    "js/lone.js": "start()",
    "broken.html": BROKEN,
    "locked.html": GOOD,
}
OUTCOMES = [
    ("broken", "reject"),
    ("gone", "tester_error"),
    ("locked", "inconclusive"),
    ("lone", "accept"),
    ("宝石", "accept"),
]


@pytest.fixture(scope="module", autouse=True)
def pinned(tmp_path_factory):
    """ssh passes on no variable, so a remote worker cannot find this cache by itself."""
    cache = tmp_path_factory.mktemp("cache")
    body = b"function start() {%s}" % GOOD.partition("<script>")[2][:-9].encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(CACHE_VARIABLE, str(cache))
        pin = Pin(url=LIBRARY, sha256=sha256(body), content_type="text/javascript", source=LIBRARY)
        PinStore(cache / "lock").keep(Library(pin, body))
        patch.setitem(FILES, "playwitness.lock", (cache / "lock").read_text())
        yield


def verdicts(folder):
    """All but where and how long, and the paths that a tester error names."""
    results = [each for each in read_results(folder) if each.outcome != "tester_error"]
    return {each.game: each.model_dump(exclude={"run_dir", "seconds"}) for each in results}


def assert_verified(project, folder):
    plugins = Plugins([str(project.folder / "gate.py")], [project.folder / "door.toml"])
    assert [verify(each.run_dir, plugins) for each in read_results(folder)] == [()] * len(OUTCOMES)


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("serial"), FILES)
    assert project.run("playwitness", "check", "games.csv", "-n", "0").returncode == 4
    assert project.outcomes() == OUTCOMES
    return project


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sharded"), FILES)
    project.run("playwitness", "check", "games.csv", "--shard=1/2", "-n2", "--out=shards/1")
    project.run("pytest", "games.csv", "--game-shard=2/2", "--game-out=shards/2")
    return project


def test_a_row_reaches_its_record_and_a_missing_game_is_named(serial):
    records = {each["game"]: each for each in serial.records()}
    assert [records[name]["model"] for name in ("宝石", "gone")] == ["a", "b"]
    assert records["gone"]["profile"] == "door"
    assert "gone" in records["gone"]["failure"]["reason"]


def test_shards_merge_into_the_same_verdicts(serial, sharded):
    assert len(read_results(sharded.folder / "shards/1")) == 3
    done = sharded.run("playwitness", "merge", "shards")
    assert (done.returncode, sharded.outcomes()) == (4, OUTCOMES)
    assert verdicts(sharded.folder / "out") == verdicts(serial.folder / "out")
    assert "2 of 5 games accepted" in (sharded.folder / "out/index.html").read_text()
    assert_verified(sharded, sharded.folder / "out")


def change_shard(folder, **fields):
    record = json.loads((folder / "2/shard.json").read_text())
    (folder / "2/shard.json").write_text(json.dumps(record | fields))


def rewrite_records(folder, change):
    file = folder / "2/results.jsonl"
    file.write_text(change(file.read_text()))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda f: shutil.rmtree(f / "2"), "Shard 2/2 is missing"),
        (lambda f: shutil.copytree(f / "2", f / "3"), "has a record in two folders"),
        (lambda f: rewrite_records(f, lambda t: t.partition("\n")[2]), "--shard 2/2 --resume"),
        (lambda f: rewrite_records(f, lambda t: t[:-9]), "damaged at line 2"),
        (lambda f: rewrite_records(f, lambda t: t.replace("tester_error", "accept")), "not what"),
        (lambda f: next(f.glob("2/lone/*/takes.json")).write_text("[]"), "takes.json was changed"),
        (lambda f: change_shard(f, games=["other"]), "not shards of the same games"),
        (lambda f: change_shard(f, settings_hash="0" * 64), "with different settings"),
    ],
)
def test_shards_that_do_not_make_one_whole_batch_are_refused(sharded, tmp_path, harm, message):
    folder = shutil.copytree(sharded.folder / "shards", tmp_path / "shards")
    harm(folder)
    with pytest.raises(UsageError, match=message):
        merge([folder], tmp_path / "out")
    assert not (tmp_path / "out/results.jsonl").exists()


def test_a_shard_with_no_games_passes(tmp_path):
    project = Project(tmp_path, {"a.html": ""})
    assert project.run("playwitness", "check", "a.html", "--shard", "2/2").returncode == 0
    assert project.records() == []


@pytest.mark.skipif(not SSHD, reason="needs OpenSSH's server")
def test_two_ssh_workers_give_the_same_verdicts_and_their_evidence_verifies(serial, tmp_path):
    project = Project(tmp_path / "project", FILES)
    with ssh_workers(tmp_path, 2) as workers:
        options = [f"--tx={worker}" for worker in workers]
        done = project.run("pytest", "games.csv", "-v", "--alluredir=allure", *options)
        lacking = workers[0].replace("//python=", "//python=/no/such")
        refused = project.run("playwitness", "check", "games.csv", "--tx", lacking)
    assert "[gw0]" in done.stdout
    assert "[gw1]" in done.stdout
    assert project.outcomes() == OUTCOMES
    assert verdicts(project.folder / "out") == verdicts(serial.folder / "out")
    assert_verified(project, project.folder / "out")
    assert project.allure()["broken"]["status"] == "failed"
    assert (refused.returncode, "//python= must name" in refused.stderr) == (2, True)


def test_a_killed_batch_resumes_without_repeating_what_it_finished(serial, tmp_path):
    project = Project(tmp_path, FILES)
    with project.start("playwitness", "check", "games.csv", "-n", "0", "--json") as first:
        finished = [json.loads(first.stdout.readline()) for _ in range(2)]
        first.kill()
    # As if the kill had come between sealing the second game and finishing its line.
    file = tmp_path / "out/results.jsonl"
    file.write_text(json.dumps(finished[0]) + "\n" + json.dumps(finished[1])[:40])
    project.run("playwitness", "check", "games.csv", "-n", "0", "--resume")
    assert project.outcomes() == OUTCOMES
    assert project.records()[0] == finished[0]
    assert project.records()[1]["run_dir"] == finished[1]["run_dir"]
    assert verdicts(tmp_path / "out") == verdicts(serial.folder / "out")
    assert len(list(tmp_path.glob("out/*/2*/seal.json"))) == len(OUTCOMES)
