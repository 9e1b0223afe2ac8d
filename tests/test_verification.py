import json
import shutil

import pytest

from playwitness.acceptance import seal_refusal
from playwitness.evidence.folder import open_run
from playwitness.evidence.snapshot import Snapshot
from playwitness.plugins import Plugins
from playwitness.verification import publish_refusal, verify
from playwitness_contracts.verdict import TesterError
from tests.support import tally
from tests.support.stored import forge, reseal

pytestmark = pytest.mark.xdist_group("verification")

PLUGIN = """
from playwitness.hookspecs import hookimpl

class Closed:
    name = "closed"

    def check(self, package, pictures):
        return "Nothing passes."

@hookimpl
def playwitness_gates(profile_id):
    return [Closed()]
"""


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    gate = tmp_path_factory.mktemp("plugin") / "gate.py"
    gate.write_text(PLUGIN)
    homes = {name: tmp_path_factory.mktemp(name) for name in ("accepted", "rejected", "blocked")}
    return {
        "accepted": tally.sealed_run(homes["accepted"]),
        "rejected": tally.sealed_run(homes["rejected"], tally.CRASHING),
        "blocked": tally.sealed_run(homes["blocked"], plugins=[str(gate)]),
        "gate": str(gate),
        "profile": homes["accepted"] / "tally.toml",
    }


@pytest.fixture
def copy(originals, tmp_path):
    return lambda name: shutil.copytree(originals[name], tmp_path / name)


@pytest.fixture(scope="module")
def plugins(originals):
    return Plugins(profiles=[originals["profile"]])


def files_in(run_dir):
    return {p.relative_to(run_dir).as_posix(): p for p in run_dir.rglob("*") if p.is_file()}


def refusal(run_dir, original, plugins, **changed):
    evidence = open_run(original)
    task = evidence.playtest.request.task_binding_hash
    now = {"snapshot": evidence.snapshot, "task_binding_hash": task} | changed
    return publish_refusal(run_dir, plugins=plugins, allowed_profiles=(), **now)


@pytest.mark.parametrize(("name", "outcome"), [("accepted", "accept"), ("rejected", "reject")])
def test_a_run_verifies_from_a_copy_of_its_folder_alone(copy, name, outcome):
    run_dir = copy(name)
    assert open_run(run_dir).playtest.outcome == outcome
    assert verify(run_dir, Plugins()) == ()


def test_a_game_that_shows_and_throws_a_lone_surrogate_is_sealed_and_verifies(tmp_path, plugins):
    script = r"document.body.append('\ud800'); onclick = () => { throw new Error('a\ud800'); };"
    run_dir = tally.sealed_run(tmp_path, script)
    assert open_run(run_dir).playtest.outcome == "reject"
    assert verify(run_dir, plugins) == ()


def test_a_run_that_ended_before_play_verifies(tmp_path, plugins):
    error = TesterError("artifact_unreadable", "It is a link.")
    assert (
        verify(
            seal_refusal("gem", error, mode="shadow", plugins=plugins, out=tmp_path).run_dir,
            plugins,
        )
        == ()
    )


@pytest.mark.parametrize("harm", ["change", "remove", "swap within", "swap from another run"])
def test_harm_to_any_one_file_fails_and_names_it(copy, originals, plugins, harm):
    run_dir = copy("accepted")
    files, foreign = files_in(run_dir), files_in(originals["rejected"])
    assert {name.partition("/")[0] for name in files} >= {"seal.json", "frames", "blobs"}
    for name, path in files.items():
        kept = path.read_bytes()
        donors = {
            "change": [kept + b" "],
            "remove": [],
            "swap within": [each.read_bytes() for each in files.values()],
            "swap from another run": [foreign.get(name, path).read_bytes(), b"other"],
        }[harm]
        path.unlink()
        if donors:
            path.write_bytes(next(data for data in donors if data != kept))
        assert name in " ".join(verify(run_dir, plugins))
        path.write_bytes(kept)
    assert verify(run_dir, plugins) == ()


def test_an_added_file_fails_and_is_named(copy, plugins):
    run_dir = copy("accepted")
    (run_dir / "frames" / "extra.png").write_bytes(b"")
    assert verify(run_dir, plugins) == ("frames/extra.png was added: seal.json does not list it.",)


def drop_emissions(takes):
    for step in takes[0][0]["recording"]["steps"]:
        step["emissions"] = []


@pytest.mark.parametrize(
    ("run", "name", "edit", "problem"),
    [
        ("rejected", "decision.json", lambda d: d.update(outcome="accept"), '/outcome is "accept"'),
        ("rejected", "decision.json", lambda d: d.update(accepted="no"), '/accepted is "no"'),
        ("rejected", "summary.json", lambda s: s.update(ok=True), "summary.json does not follow"),
        (
            "rejected",
            "decision.json",
            lambda d: d["rolls"][0]["roll_outcome"].update(outcome="accept"),
            "/rolls/0/roll_outcome/outcome",
        ),
        ("accepted", "decision.json", lambda d: d["request"].update(brief="x"), "match its hash"),
        ("accepted", "decision.json", lambda d: d["request"].update(brief="\ud800"), "be rebuilt"),
        ("accepted", "decision.json", lambda d: d.update(resolution=None), "has no resolution"),
        (
            "accepted",
            "decision.json",
            lambda d: d["resolution"].update(required_obligation_ids=[]),
            "requires other obligations",
        ),
        (
            "accepted",
            "decision.json",
            lambda d: d["rolls"][0]["judges"][1].update(judge="absent"),
            "There is no judge 'absent'",
        ),
        ("accepted", "decision.json", lambda d: d.update(extra=1), "does not fit its schema"),
        ("accepted", "registry.json", lambda r: r.pop(0), "registry.json does not serve"),
        ("accepted", "game.json", lambda g: g["files"].pop("game.js"), "is not the artifact"),
        ("accepted", "takes.json", lambda t: t.clear(), "takes.json does not have takes"),
        ("accepted", "takes.json", drop_emissions, "decision.json does not follow"),
    ],
)
def test_a_forgery_under_a_new_seal_is_caught(copy, plugins, run, name, edit, problem):
    run_dir = copy(run)
    forge(run_dir, name, edit)
    (found,) = verify(run_dir, plugins)
    assert problem in found


def test_a_played_run_needs_its_game(copy, plugins):
    run_dir = copy("accepted")
    reseal(run_dir, {"game.json": None})
    assert verify(run_dir, plugins) == ("game.json is missing, though the game was played.",)


def test_evidence_verifies_only_with_the_gates_that_made_it(originals, plugins):
    gated = Plugins([originals["gate"]])
    assert verify(originals["blocked"], gated) == ()
    assert "no plugin offers the gate 'closed'" in verify(originals["blocked"], plugins)[0]
    assert "'closed' is loaded now" in verify(originals["accepted"], gated)[0]


def test_only_a_verified_accept_of_this_game_and_task_publishes(originals, plugins):
    run_dir, rejected = originals["accepted"], originals["rejected"]
    edited = Snapshot({"index.html": b"new"}, "index.html")
    assert refusal(run_dir, run_dir, plugins) is None
    assert refusal(run_dir, run_dir, plugins, snapshot=edited).startswith("artifact_hash")
    assert refusal(run_dir, run_dir, plugins, task_binding_hash="0" * 64).startswith("task_binding")
    assert refusal(rejected, rejected, plugins).startswith("outcome")


def test_an_accept_under_another_profile_of_the_same_name_does_not_publish(originals, tmp_path):
    (tmp_path / "tally.toml").write_text(tally.PROFILE.replace("tally.counted", "tally.won"))
    stricter = Plugins(profiles=[tmp_path / "tally.toml"])
    run_dir = originals["accepted"]
    assert "not the one installed" in refusal(run_dir, run_dir, stricter)


def test_a_self_contradictory_summary_does_not_publish(copy, originals, plugins):
    run_dir = copy("accepted")
    forge(run_dir, "summary.json", lambda summary: summary.update(ok=False))
    assert refusal(run_dir, originals["accepted"], plugins).startswith("verification: summary.json")


@pytest.mark.parametrize("field", ["schema_version", "acceptance_mode", "outcome"])
def test_a_stripped_record_is_a_downgrade(copy, originals, plugins, field):
    run_dir = copy("accepted")
    record = json.loads((run_dir / "decision.json").read_text())
    del (record if field in record else record["request"])[field]
    (run_dir / "decision.json").write_text(json.dumps(record))
    assert refusal(run_dir, originals["accepted"], plugins).startswith("downgrade_detected")
