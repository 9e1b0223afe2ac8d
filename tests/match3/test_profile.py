"""The `match3` profile in the real browser, on the example game with its events taken out."""

import json
import re
from importlib.metadata import entry_points

import pytest

from playwitness.browser.stage import Stage
from playwitness.collecting.guess import guess_profile
from playwitness.evidence.snapshot import take_snapshot
from playwitness.plugins import Plugins
from playwitness.verification import verify
from playwitness_contracts.recording import VirtualClock
from playwitness_match3.table import Table
from tests.support.checking import check_with
from tests.support.defects import ROOT, defects
from tests.support.gems import SILENT, changed
from tests.support.scripted import request_for

pytestmark = pytest.mark.xdist_group("match3-profile")

PLUGINS = Plugins()
REFUSAL = "if (!isLegal(a, b)) return draw();"
KEEPS_ANY = (REFUSAL, "if (!isLegal(a, b)) return swap(a, b), draw();")
CLICK = "button.onclick = () => pick(cell);"
DRAG_AND_DROP = """button.draggable = true;
  button.ondragstart = () => { selected = cell; };
  button.ondragover = (event) => event.preventDefault();
  button.ondrop = () => pick(cell);"""
DRAG = """button.onpointerdown = () => { selected = cell; };
  button.onpointerup = () => pick(cell);"""


@pytest.fixture(scope="module")
def accepted(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("accepted")
    return check_with(chromium, changed(folder, SILENT), out=folder / "out")


def test_auto_selects_the_profile_and_proves_each_rule(accepted):
    assert (accepted.profile, accepted.outcome) == ("match3", "accept"), accepted.failure.reason
    events = accepted.playtest.rolls[0].events
    types = [event.type.removeprefix("board.") for event in events]
    assert [types.count(t) for t in ("swap-cleared", "refilled", "swap-refused")] == [3, 3, 2]
    score = events[-1].payload
    assert score["after"] == score["before"] + 30 > score["control"] == 0


def test_the_evidence_verifies_only_with_the_plugin(accepted, monkeypatch):
    assert verify(accepted.run_dir, PLUGINS) == ()
    others = [point for point in entry_points(group="playwitness") if point.name != "match3"]
    monkeypatch.setattr("playwitness.plugins.entry_points", lambda group: others)
    (problem,) = verify(accepted.run_dir, Plugins())
    assert "no plugin offers the gate 'match3-rules'" in problem


def test_what_the_solver_saw_is_in_the_audit_alone(accepted):
    move = json.loads((accepted.run_dir / "audit/match3.json").read_text())["rolls"][0]["moves"][0]
    assert (len(move["classes"]), move["identity"]) == (7, "equivalent")
    for name in ("decision.json", "takes.json", "evidence.html"):
        text = (accepted.run_dir / name).read_text("utf-8")
        assert not re.search(rf"vc0\d|{move['candidates'][0]}|{move['projection_hash']}", text)


@pytest.mark.parametrize(
    ("defect", "rule", "marks"),
    [
        (KEEPS_ANY, "An illegal swap must be refused or undone", "[A-F]{2}"),
        ((REFUSAL, "return draw();"), "A legal swap must be accepted", "[A-F]{2}"),
        (
            ("runs.length; runs = findRuns()) rounds", "false; ) rounds"),
            "must clear",
            "([A-F])\\1\\1",
        ),
        (("range(gaps).map(randomKind)", "range(gaps).fill(EMPTY)"), "must refill", r"\.{3}"),
        (("score += POINTS_PER_GEM", "POINTS_PER_GEM"), "A shown score must rise", "[A-F]{3}"),
    ],
    ids=["illegal-stays", "legal-refused", "not-cleared", "no-refill", "score-stands"],
)
def test_a_broken_rule_is_named_with_both_boards(defect, rule, marks, chromium, tmp_path):
    game = changed(tmp_path, SILENT, defect)
    result = check_with(chromium, game, out=tmp_path / "out", profile="match3")
    assert (result.outcome, result.subtype) == ("inconclusive", "board_rule_broken")
    assert rule in result.failure.reason
    assert len(result.playtest.rolls) == 1
    rows = (result.run_dir / "feedback.md").read_text("utf-8").split("```\n")[1].splitlines()[1:]
    before, after = zip(*(row.split("   ") for row in rows), strict=True)
    assert len(before) == 7
    assert len(re.findall("[A-F]", "".join(before))) == 2
    assert re.fullmatch(marks, re.sub("[a-f ]", "", "".join(after)))


@pytest.mark.parametrize(
    ("changes", "profile"),
    [
        ([(CLICK, DRAG_AND_DROP), KEEPS_ANY], "match3"),
        ([(CLICK, DRAG)], "match3"),
        ([(CLICK, "button.onclick = () => { clear([{ cells: [cell] }]); draw(); };")], "play-loop"),
    ],
    ids=["drag-and-drop", "drag", "a tap removes a tile"],
)
def test_auto_asks_only_that_some_gesture_swaps_tiles(changes, profile, chromium, tmp_path):
    assert guess(chromium, changed(tmp_path, SILENT, *changes)) == profile


def test_a_board_of_another_kind_costs_one_look(chromium, monkeypatch):
    looks, look = [], Table._look
    monkeypatch.setattr(Table, "_look", lambda table: looks.append(table) or look(table))
    assert guess(chromium, ROOT / "tests/gold/plain/memory") == "play-loop"
    assert len(looks) == 1


def test_a_game_that_crashes_while_its_board_is_tried_is_no_plugin_error(chromium, tmp_path):
    crashing = defects("plain")["flapper-crash-on-game-over"].plant(tmp_path)
    assert guess(chromium, crashing) == "play-loop"


def guess(chromium, game):
    stage = Stage(chromium, take_snapshot(game), VirtualClock())
    request = request_for("play-loop", PLUGINS.registry)
    return guess_profile(request, stage, PLUGINS.registry, PLUGINS.guess).profile.id
