"""The loop, with a scripted writer and the real browser."""

import json
import os
from decimal import Decimal

import pytest

from playwitness.api import UsageError
from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness.intake.provenance import Provenance
from playwitness.plugins import Plugins
from playwitness.verification import verify
from playwitness.writer.project import Project
from playwitness_contracts.base import sha256
from tests.support import tally
from tests.support.checking import check_with
from tests.support.drawing import Drawing
from tests.support.invoking import invoke
from tests.support.model_judges import agreeing
from tests.support.model_servers import failing, serving
from tests.support.references import POLICY, trusted_root
from tests.support.trees import write_tree
from tests.support.writers import CRASHING, FAILS_ONLY_ACCEPTANCE, GOOD, Studio

SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
ONE_TURN = "writer.turns = 1\n"
GATED = """from playwitness.hookspecs import hookimpl
from playwitness_contracts.decision import GateResult

class Prices:
    names, files = ["Prices"], ["prices.txt"]
    side_runs = staticmethod(lambda case: {})
    system_at = staticmethod(lambda *_, **__: None)

    def check(self, case, unproven):
        fair = case.files["prices.txt"] == b"fair"
        return [GateResult(gate="Prices", passed=fair, reason="" if fair else "Nobody can pay.")]

@hookimpl
def playwitness_gate_sets(request):
    return [Prices()] if request.proof_profile_id == "tally" else []
"""


@pytest.fixture
def studio(tmp_path, chromium):
    return lambda settings="": Studio(tmp_path, chromium, settings)


def account(result, *names):
    return (result.outcome, *(getattr(result.generation, name) for name in names))


@pytest.mark.long
def test_a_broken_draft_is_mended_and_a_failed_change_can_be_taken_back(studio, chromium):
    studio = studio()
    made = studio.write("create", CRASHING, GOOD)
    assert account(made, "finished", "turns", "repairs") == ("accept", True, 2, 0)
    assert "game.js:1" in studio.messages[1]
    assert "TypeError" in studio.messages[1]
    assert "Writing a game for tally" in studio.prompts[1]
    assert made.generation.version.startswith("initial-")
    checked = check_with(chromium, studio.game, studio.config)
    assert (checked.outcome, checked.artifact_hash) == ("accept", made.artifact_hash)
    assert checked.model_dump().keys() == made.model_dump().keys()

    failed = studio.write("modify", {**CRASHING, "new.js": ""}, brief="Count in twos", profile=None)
    assert account(failed, "finished", "stopped_by", "turns", "repairs") == (
        "reject",
        False,
        "turns",
        3,
        0,
    )
    assert account(failed, "version", "advanced", "last_good")[1:] == (
        None,
        False,
        made.generation.version,
    )
    assert failed.run_dir.is_relative_to(studio.home / "out")
    assert "last turn" in studio.messages[2]
    assert studio.write("modify", "exit 1").generation.last_good == made.generation.version
    assert invoke("restore", studio.game).returncode == 0
    assert sorted(file.name for file in studio.game.iterdir()) == [
        ".playwitness",
        "game.js",
        "game.toml",
        "index.html",
    ]
    assert (studio.game / "game.js").read_text() == tally.SCRIPT
    listed = invoke("restore", studio.game, "--list").stdout.splitlines()
    assert listed[0] == f"{made.generation.version}: accept, current, last good"
    assert listed[1].startswith("draft-2-")


@pytest.mark.long
def test_a_version_advances_only_on_a_real_change(studio):
    studio = studio(ONE_TURN)
    write_tree(studio.game, {**GOOD, "game.toml": 'profile = "tally"\nbrief = "A counter"'})
    same = studio.write("modify", "touch game.js", profile=None)
    assert account(same, "advanced", "finished") == ("tester_error", False, False)
    assert same.subtype == "writer_no_change"
    changed = studio.write("modify", {"notes.txt": "x"}, brief="Add notes", profile=None)
    assert account(changed, "advanced") == ("accept", True)
    assert changed.playtest.request.brief == "A counter\nChange: Add notes"
    project = Project(studio.game)
    project.load()
    first, second = project.manifest.versions
    assert (second.id[:8], second.parent) == ("agent-2-", first.id)
    assert project.manifest.messages["modify:2:assistant"] == "Done, truly."


def test_a_green_draft_is_shown_at_both_sizes_and_a_verified_reject_is_repaired(studio):
    studio = studio()
    result = studio.write("create", FAILS_ONLY_ACCEPTANCE, "", GOOD)
    assert account(result, "finished", "turns", "repairs") == ("accept", True, 2, 1)
    assert result.parent_run_id == result.generation.first_run_dir.name
    assert result.generation.version.startswith("agent-2-")
    evidence = json.JSONDecoder().raw_decode(studio.messages[1], studio.messages[1].index("{"))[0]
    assert [each["size"][:4] for each in evidence["windows"]] == ["1280", "390x"]
    shots = [screen["screenshot"] for each in evidence["windows"] for screen in each["screens"]]
    assert [(studio.game / shot).is_file() for shot in shots] == [True] * 4
    assert "late" in studio.messages[2]
    assert verify(result.run_dir, Plugins()) == ()


@pytest.mark.long
def test_a_second_reject_is_final_and_no_run_can_be_repaired_twice(studio, chromium):
    studio = studio(ONE_TURN)
    result = studio.write("create", FAILS_ONLY_ACCEPTANCE, {"notes.txt": "x"}, GOOD)
    assert account(result, "turns", "repairs", "last_good") == ("reject", 1, 1, None)
    assert (len(studio.prompts), result.failure.repair_eligible) == (2, False)
    game, first = one_game(studio.game), result.generation.first_run_dir
    for parent, words in ((result.run_dir, "not eligible"), (first, "brief differs")):
        checker = Checker([game], studio.config, {"profile": "tally"})
        checker.provenance = Provenance(parent)
        again = checker.check(game, chromium, checker.settings.clock, checker.judges)
        assert (again.subtype, words in again.failure.reason) == ("profile_contract_error", True)


def test_the_writer_cannot_lower_the_bar_and_inconclusive_starts_no_repair(studio):
    studio = studio("writer.turns = 2\n")
    write_tree(studio.game, {"rules.txt": "Count fairly"})
    cheating = {
        "index.html": tally.PAGE,
        "game.js": tally.SCRIPT.replace("window.playwitness?.event", "console.log"),
        "game.toml": 'profile = "play-loop"',
        "": "rm -r .playwitness/project.json rules.txt; ln -s ../tally.toml rules.txt",
    }
    result = studio.write("create", cheating, cheating, locked=("rules.txt",))
    assert account(result, "repairs") == ("inconclusive", 0)
    assert (result.profile, len(studio.prompts)) == ("tally", 2)
    assert (studio.game / "game.toml").read_text() == 'profile = "tally"\n'
    assert (studio.game / "rules.txt").read_text() == "Count fairly"
    assert (studio.home / "tally.toml").read_text() == tally.PROFILE
    assert result.playtest.request.locked_files == {"rules.txt": sha256(b"Count fairly")}
    for told in ("rules.txt is locked", "game.toml was put back", "the harness's own"):
        assert told in studio.messages[1]


@pytest.mark.long
def test_a_tester_error_starts_no_repair(studio):
    with serving("openai", failing(500)) as server:
        studio = studio(f'{ONE_TURN}judges = ["eye"]\n{server.toml("eye")}')
        result = studio.write("create", GOOD)
    assert (result.subtype, len(studio.prompts)) == ("judge_slot_error", 1)


def test_a_repair_gets_a_model_judges_references_and_none_of_its_words(studio):
    def refusing(seen):
        rows = [
            r | {"status": "failed", "reason": "Opinion"} for r in agreeing(seen)["obligations"]
        ]
        return agreeing(seen, decision="reject", failure_class="hollow", obligations=rows)

    with serving("openai", refusing) as server:
        studio = studio(f'{ONE_TURN}judges = ["eye", "eye"]\n{server.toml("eye")}')
        result = studio.write("create", GOOD, "")
    assert account(result, "repairs", "cost") == ("reject", 1, Decimal("0.0008"))
    assert "Opinion" not in studio.prompts[1]
    assert "gave event 1, tally.counted" in studio.messages[1]
    assert (studio.game / studio.messages[1].rpartition("see ")[2].strip()).is_file()


def test_the_writer_finishes_only_when_the_gates_are_green_for_its_last_edit(studio):
    studio = studio('plugins = ["gated.py"]\nwriter.turns = 2\n')
    (studio.home / "gated.py").write_text(GATED)
    result = studio.write("create", {**GOOD, "prices.txt": "fair"}, {"prices.txt": "ruinous"})
    assert "The checks are green" in studio.messages[1]
    assert account(result, "finished", "version", "repairs") == ("inconclusive", False, None, 0)
    assert "Nobody can pay" in result.failure.reason


def test_a_gap_costs_a_turn_and_an_image_that_is_never_drawn_refuses_the_version(studio):
    studio, png = studio(), Drawing((40, 40)).png
    registered = f'[[assets]]\npath = "hero.png"\nsha256 = "{sha256(png)}"'
    write_tree(studio.game, {"game.toml": registered})
    (studio.game / "hero.png").write_bytes(png)
    result = studio.write("create", "", GOOD, {"index.html": tally.PAGE + "<img src=hero.png>"})
    assert "There is no index.html" in studio.messages[1]
    assert "none of the caller's images" in studio.messages[2]
    assert account(result, "finished", "version") == ("inconclusive", False, None)
    assert len(list(studio.game.glob(".playwitness/previews/game/*"))) == 1


def test_references_reach_the_prompt_and_the_request_and_no_secret_does(studio, monkeypatch):
    monkeypatch.setenv("HOUSE_TOKEN", "plain-words-only")
    studio = studio()
    trust = trusted_root(studio.home / "approved", {"gem/index.html": "<p>An approved gem"})
    studio.config.write_text(
        f'{studio.config.read_text()}writer.turns = 2\nreference_policy = "{POLICY}"\n{trust}'
    )
    planted = {".env": f"A={SECRET}", "auth.json": SECRET, "README.md": "It is plain-words-only."}
    write_tree(studio.game, {**planted, "config.js": f'const k = "{SECRET}";'})
    leaking = {"game.js": f'throw new Error("{SECRET}")', "": "echo $HOUSE_TOKEN"}
    result = studio.write("create", {**GOOD, **leaking}, GOOD, brief=f"A counter, {SECRET}")
    assert "An approved gem" in studio.prompts[0]
    assert [each.record_id for each in result.playtest.request.reference_receipts] == ["gem"]
    kept = [studio.game / ".playwitness/project.json", result.run_dir / "decision.json"]
    said = "".join([*studio.prompts, result.model_dump_json(), *(f.read_text() for f in kept)])
    for private in (SECRET, "plain-words-only", str(studio.game)):
        assert private not in said

    tampering = f"echo >> {studio.home}/approved/gem/index.html"
    studio.config.write_text(studio.config.read_text().replace("turns = 2", "turns = 1"))
    assert studio.write("modify", tampering).subtype == "reference_artifact_hash_mismatch"
    assert (studio.write("modify", "").outcome, studio.prompts) == ("tester_error", [])


@pytest.mark.parametrize(
    ("settings", "turn", "subtype", "stopped_by", "words"),
    [
        (
            "writer.seconds = 1",
            "sleep 60 & echo $! > ../pid; wait",
            "writer_limit",
            "seconds",
            "time",
        ),
        ("", """echo '{"cost": 15.5}' > $PLAYWITNESS_USAGE""", "writer_limit", "cost", "cost cap"),
        ("", "echo nine > $PLAYWITNESS_USAGE", "writer_process_exit", "error", "cannot be read"),
        ("", f"echo Bad key {SECRET} >&2; exit 7", "writer_process_exit", "error", "Bad key [red"),
    ],
    ids=["time", "cost", "usage", "status"],
)
def test_a_limit_or_a_failure_stops_the_writer(studio, settings, turn, subtype, stopped_by, words):
    studio = studio(settings)
    result = studio.write("create", turn)
    assert account(result, "stopped_by", "turns") == ("tester_error", stopped_by, 1)
    assert (result.subtype, words in result.failure.reason) == (subtype, True)
    if stopped_by == "error":
        assert studio.write("create", {**GOOD, "": "exit 1"}).generation.version is None
        assert studio.write("create", "exit 1").subtype == subtype
    if stopped_by == "seconds":
        stat = f"/proc/{(studio.home / 'pid').read_text().strip()}/stat"
        assert os.popen(f"cat {stat} 2>/dev/null").read().split()[2:3] in ([], ["Z"])


@pytest.mark.parametrize(
    ("kind", "files", "changes", "message"),
    [
        ("create", GOOD, {}, "already holds a game"),
        ("modify", {"notes.txt": ""}, {}, "holds no game"),
        ("create", {}, {"brief": " "}, "Write a brief"),
        ("modify", GOOD, {"locked": ("nope.js",)}, "nope.js is not in the game's folder"),
        ("modify", {**GOOD, "game.toml": "profil = 1"}, {}, "Did you mean profile"),
    ],
)
def test_a_wrong_request_starts_no_writer(studio, kind, files, changes, message):
    studio = studio()
    write_tree(studio.game, files)
    with pytest.raises(UsageError, match=message):
        studio.write(kind, "", **changes)
    assert studio.prompts == []
