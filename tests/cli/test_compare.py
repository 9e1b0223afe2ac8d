import csv
import json

from tests.support.commands import BROKEN, DOOR_PROFILE, GOOD, Project
from tests.support.invoking import invoke
from tests.support.records import output_folder, record

SETTINGS = 'profile = "door"\nprofiles = ["door.toml"]\nmax_actions = 6\nout = "out"\n'
MANIFEST = "path,model,variant\ngood.html,=通义[bold],door\nbroken.html,other,door\n"


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))


def test_the_models_of_a_checked_manifest_are_compared(tmp_path):
    files = {"good.html": GOOD, "broken.html": BROKEN, "set.csv": MANIFEST}
    project = Project(tmp_path, files | {"playwitness.toml": SETTINGS, "door.toml": DOOR_PROFILE})
    assert project.run("playwitness", "check", "set.csv", "-n0").returncode == 1
    done = invoke("compare", out := tmp_path / "out")
    text = " ".join(done.stdout.split())
    assert done.returncode == 0
    assert "=通义[bold] 1/1 100.0% 20.7% to 100.0% 0 0 0 0" in text
    assert "=通义[bold] vs other 1 1-0 +100.0 -58.7 to +100.0 1.000 1.000 0" in text
    summary = [(r["group"], r["genre"], r["rate"]) for r in table(out / "compare-summary.csv")]
    assert summary[:2] == [("'=通义[bold]", "(all)", 1), ("'=通义[bold]", "door", 1)]
    games = {row["game"]: row["outcome"] for row in table(out / "compare-games.csv")}
    assert games == {"good": "accept", "broken": "reject"}
    assert table(out / "compare-pairs.csv")[0]["low"] < 0
    assert "=通义[bold]: 100.0% accepted" in (out / "compare.html").read_text("utf-8")


def test_folders_of_one_name_are_told_apart_and_one_named_twice_counts_once(tmp_path):
    old = output_folder(tmp_path / "old/out", [record("a", "reject")])
    new = output_folder(tmp_path / "new/out", [record("a")])
    done = invoke("compare", old, new, new / "results.jsonl", "--json", "--out", tmp_path / "both")
    groups = json.loads(done.stdout)["groups"]
    assert [(g["name"], g["overall"]["games"]) for g in groups] == [("new/out", 1), ("old/out", 1)]
    assert (tmp_path / "both/compare.html").is_file()


def test_a_folder_with_no_results_is_a_usage_error(tmp_path):
    done = invoke("compare", tmp_path)
    assert (done.returncode, "holds no results.jsonl" in done.stderr) == (2, True)
