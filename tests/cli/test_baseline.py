import json
import shutil
from decimal import Decimal

import pytest

from playwitness.batch.baseline_evidence import read_cases
from playwitness.batch.baseline_input import load_gate
from playwitness.batch.results import read_results
from playwitness.plugins import Plugins
from tests.support.commands import BROKEN, DOOR_PROFILE, GOOD, Project
from tests.support.invoking import invoke
from tests.support.records import output_folder, record

pytestmark = pytest.mark.xdist_group("baseline")
SETTINGS = 'profile = "door"\nprofiles = ["door.toml"]\nmax_actions = 6\nout = "out"\n'
MANIFEST = """Path,Label,Label source,Brief
games/宝石,Good,play test,A door
games/broken.html,REJECT,play test,A gate
"""
MINE = """shadow = true
criteria = [
  { title = "Verified", measure = "unverified_accepts", at_most = 0 },
  { title = "Right", measure = "false_accepts", at_most = 0 },
]"""
STRICTER = DOOR_PROFILE.replace('"door.opened" }', '"door.opened" }, { event = "door.shut" }')


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    files = {
        **{"games/宝石/index.html": GOOD, "games/broken.html": BROKEN, "set.csv": MANIFEST},
        **{"playwitness.toml": SETTINGS, "door.toml": DOOR_PROFILE, "mine.toml": MINE},
    }
    project = Project(tmp_path_factory.mktemp("baseline"), files)
    return project, project.run("playwitness", "baseline", "mine.toml", "set.csv", "-n0", "--json")


@pytest.fixture
def here(played, tmp_path, monkeypatch):
    """A copy, so each test also shows that an output folder may be moved."""
    monkeypatch.chdir(shutil.copytree(played[0].folder, tmp_path / "moved"))
    return tmp_path / "moved"


def criteria(*arguments):
    report = json.loads(invoke("baseline", *arguments, "--json").stdout)
    return {each["measure"]: each for each in report["criteria"]}


def accepted_run(here):
    return next(each.run_dir for each in read_results(here / "out") if each.accepted)


def test_games_are_played_and_held_to_a_gate_of_the_users(played):
    project, done = played
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report == json.loads((project.folder / "out/baseline.json").read_bytes())
    assert (report["gate"], report["label_sources"]) == ("mine", {"play test": 2})
    review = [(each["game"], each["reason"]) for each in report["review"]]
    assert review == [("broken", "reject"), ("宝石", "ordinary_accept")]
    assert {each["mode"] for each in project.records()} == {"shadow"}


def test_an_output_folder_is_judged_with_no_play_and_a_miss_advises_shadow_mode(here):
    runs = sorted(here.glob("out/*/*"))
    done = invoke("baseline", "gold", "out")
    text = " ".join(done.stdout.split())
    assert (done.returncode, sorted(here.glob("out/*/*"))) == (1, runs)
    assert "missed Labelled games 2 at least 20" in text
    assert "passed Good games accepted within two rolls 100% at least 90% (1 of 1)" in text
    assert "no cases Unprovable games inconclusive" in text
    assert "reject broken: rejected, labelled bad out/broken/" in text
    assert "MISSED Stay in shadow mode" in text


def test_two_real_shadow_runs_lack_only_their_number(here):
    found = criteria("shadow-20", "out")
    assert {m: c["figure"] for m, c in found.items() if c["status"] != "passed"} == {"briefs": 2}


def test_a_manifest_beside_the_folder_supplies_the_labels(here):
    (here / "set.csv").write_text(MANIFEST.replace("Good", "bad"), "utf-8")
    found = criteria("shadow-20", "out", "set.csv")
    assert (found["false_accepts"]["figure"], found["relabelled"]["figure"]) == (1, 1)


def test_an_accept_whose_evidence_is_gone_passes_no_check_of_it(here):
    shutil.rmtree(accepted_run(here))
    found = criteria("shadow-20", "out")
    statuses = [found[m]["status"] for m in ("unverified_accepts", "incomplete_accepts", "setups")]
    assert statuses == ["missed", "unchecked", "unchecked"]


def test_a_record_that_hides_an_accept_contradicts_its_evidence(here):
    file = here / "out/results.jsonl"
    file.write_text(file.read_text().replace('"outcome": "accept"', '"outcome": "reject"'))
    (breach,) = criteria("gold", "out")["unverified_accepts"]["breaking"]
    assert breach["why"] == "its record says reject, and decision.json says accept"


@pytest.mark.parametrize(
    ("stored", "profile", "status"),
    [
        ("out/宝石/*", DOOR_PROFILE, "missed"),
        ("out/宝石/*", STRICTER, "passed"),
        ("out/broken/*", STRICTER, "unchecked"),
        ("games", STRICTER, "unchecked"),
        ("nothing", STRICTER, "unchecked"),
    ],
    ids=["not mended", "mended", "another game", "no run", "no column"],
)
def test_a_false_accepts_stored_evidence_is_judged_by_todays_profile(here, stored, profile, status):
    run_dir = next((path.relative_to(here) for path in here.glob(stored)), "")
    rows = f"path,label,stored run\ngames/宝石,False accept,{run_dir}\n"
    (here / "old.csv").write_text(rows, "utf-8")
    (here / "door.toml").write_text(profile)
    assert criteria("historical", "out", "old.csv")["stored_accepts"]["status"] == status


def test_a_stored_run_that_was_never_an_accept_shows_nothing(here):
    run_dir = next(here.glob("out/broken/*"))
    rows = f"path,label,stored_run\ngames/broken.html,false-accept,{run_dir}"
    (here / "old.csv").write_text(rows, "utf-8")
    (game,) = criteria("historical", "out", "old.csv")["stored_accepts"]["unchecked"]
    assert game["why"].endswith("was never an accept")


def test_a_repairs_parent_is_found_among_the_run_folders(here):
    parent = next(here.glob("out/broken/*"))
    repair = record("fixed", run_dir=here / "out/fixed/1", parent_run_id=parent.name, cost="0.5")
    (case,) = read_cases(load_gate("fresh-25"), [repair], {}, Plugins())
    runs = [(run.game, run.outcome, run.cost) for run in case.runs]
    assert runs == [("fixed", "accept", Decimal("0.5")), ("broken", "reject", 0)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["silver", "set.csv"], "silver is not a gate"),
        (["gold", "odd.csv"], "odd.csv, line 2, has the label 'great'"),
        (["gold", "out", "games"], "To play games, name the folder with --out"),
    ],
)
def test_a_mistake_stops_the_command_before_play(here, arguments, words):
    (here / "odd.csv").write_text(MANIFEST.replace("Good", "great"), "utf-8")
    done = invoke("baseline", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_games_name_stays_text(tmp_path):
    out = output_folder(tmp_path / "out", [record("[bold]\x1b[2J", "reject", label="good")])
    assert "- [bold]\\x1b[2J: reject, labelled good" in invoke("baseline", "gold", out).stdout
