"""The example game and some of its defects, in the real browser."""

import shutil
import subprocess
import sys

import pytest

from playwitness.evidence.folder import open_run
from playwitness.gating import Gating
from playwitness.plugins import Plugins
from playwitness.replay import replay
from playwitness.verification import verify
from playwitness_rich.gates.playing import GATES, PlayGates
from tests.support.defects import defects
from tests.support.rich import Doctored, checked
from tests.support.stored import forge

PLUGINS = Plugins()
DEFECTS = defects("rich")
CONTRACTS = {"Contract: locked files", "Contract: data tables", "Contract: play scene"}


def test_the_example_passes_every_gate_that_was_asked_for_and_no_other(cart):
    assert (cart.outcome, cart.failure.fail_system) == ("accept", None), cart.failure.reason
    gates = {each.gate: each.passed for each in cart.playtest.rolls[0].gates}
    assert gates == dict.fromkeys({*GATES, *CONTRACTS}, True)
    page = (cart.run_dir / "evidence.html").read_text("utf-8")
    assert all(name in page for name in gates)


def test_its_run_verifies_and_replays_with_its_side_runs(cart, chromium):
    assert verify(cart.run_dir, PLUGINS) == ()
    again = replay(cart.run_dir, chromium)
    assert again.differing == ()
    assert again.frames > len(open_run(cart.run_dir).takes[0][0].recording.frames)


def _win_idly(takes):
    for step in takes[0][0]["side_runs"]["idle"]["steps"]:
        for emission in step["emissions"]:
            emission["type"] = emission["type"].replace("round-lost", "round-won")


@pytest.mark.parametrize(
    "edit", [_win_idly, lambda takes: takes[0][0]["side_runs"]["after-time"]["steps"].pop()]
)
def test_an_accept_does_not_verify_against_other_side_runs(cart, tmp_path, edit):
    run_dir = shutil.copytree(cart.run_dir, tmp_path / "run")
    forge(run_dir, "takes.json", edit)
    assert "does not follow from the evidence" in verify(run_dir, PLUGINS)[0]


def test_a_failure_that_did_not_recur_leaves_the_side_runs_gates_in_doubt(cart):
    run = Doctored(cart)
    run.take = run.take.model_copy(update={"recurrence": run.take.recording})
    run.runs = {"main": run.take.recording}
    gating = Gating(cart.playtest.request, [PlayGates()], run.evidence.snapshot)
    locked, *others = gating.check(run.case()._replace(files=gating.read_files()), {})
    assert locked.passed
    assert [(each.passed, each.subtype) for each in others] == [(False, "not_reproduced")] * 8


@pytest.mark.long
def test_an_economy_that_cannot_be_won_is_rejected_with_its_figures(chromium, tmp_path):
    result = checked(chromium, DEFECTS["flower-cart-ruinous"].plant(tmp_path), tmp_path / "out")
    assert (result.outcome, result.subtype) == ("reject", "gate_failed")
    assert (result.failure.fail_system, result.failure.repair_eligible) == ("resource", True)
    assert len(result.playtest.rolls) == 2
    feedback = (result.run_dir / "feedback.md").read_text("utf-8")
    assert "any order costs 14 or more, from 12 in hand" in feedback
    assert "## Gate failures (the game builds and runs)" in feedback
    assert "Best play: income 0 of 35" in feedback
    assert "Orders lost to a balance too low to make them" in feedback
    assert verify(result.run_dir, PLUGINS) == ()


@pytest.mark.long
def test_a_crash_that_only_a_side_run_meets_is_a_floor_failure_of_its_system(chromium, tmp_path):
    game = DEFECTS["flower-cart-short-round"].plant(tmp_path)
    source = (game / "game.js").read_text("utf-8")
    for old, new in {
        "GOAL = 35": "GOAL = 1",
        "ROUND_SECONDS = 7": "ROUND_SECONDS = 12",
        "PATIENCE_SECONDS = 24": "PATIENCE_SECONDS = 10",
        '"order-lost", { orderId: order.id': '"order-lost", { orderId: odrer.id',
    }.items():
        source = source.replace(old, new)
    (game / "game.js").write_text(source, "utf-8")
    result = checked(chromium, game, tmp_path / "out")
    assert (result.subtype, result.failure.fail_system) == ("floor_gate", "order")
    feedback = (result.run_dir / "feedback.md").read_text("utf-8")
    assert "a build or run-time error" in feedback
    assert "Gate failures" not in feedback


@pytest.mark.parametrize("defect", DEFECTS.values(), ids=lambda defect: defect.id)
def test_each_defect_still_fits_the_example(defect, tmp_path):
    assert defect.new in (defect.plant(tmp_path) / defect.file).read_text("utf-8")


def test_every_gate_has_a_defect():
    assert {each.what.split(",")[0] for each in DEFECTS.values()} == {*GATES, *CONTRACTS}


def test_loading_the_plugin_loads_no_library():
    heavy = "{'cv2', 'jsonschema', 'tree_sitter', 'pydantic'}"
    code = f"import sys, playwitness_rich.plugin; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
