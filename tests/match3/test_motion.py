"""Findings on how a move looks, from one swap in the example game with small changes."""

from types import SimpleNamespace

import pytest

from playwitness.browser.stage import Stage
from playwitness.collecting.side_runs import play_side_runs
from playwitness.evidence.snapshot import take_snapshot
from playwitness.hookspecs import Case
from playwitness_contracts.actions import Drag, Planned, Tap, Wait
from playwitness_contracts.recording import Take, Viewport, VirtualClock
from playwitness_match3.choosing import illegal_pair, plainest_swaps
from playwitness_match3.motion import BETWEEN, FILM, INTERRUPTION, MotionRuns, motion_findings
from playwitness_match3.sight import Sight
from tests.support.gems import SILENT, changed

STARTED = ('$("start").onclick = startLevel;', "startLevel();")
JUMPS = ('"--drop", drops[cell]', '"--drop", 0')
SLOW = ("  return button;", '  gem.style.animationDuration = "500ms";\n  return button;')
DRAG = (
    "button.onclick = () => pick(cell);",
    "button.onpointerdown = () => (selected = cell); button.onpointerup = () => pick(cell);",
)
DISTRACTIONS = (
    "  return button;",
    """  gem.animate({ scale: [0.97, 1.03] }, { duration: 430, iterations: Infinity });
  if (revision) $("score").animate({ translate: ["0 20px", "0 -40px"] }, 500);
  return button;""",
)
THROWS_WHILE_FALLING = (
    "function trySwap(a, b) {",
    "function trySwap(a, b) { if (revision && document.getAnimations().length) null.x;",
)
DELAY = ("return trySwap(first, cell);", "return setTimeout(trySwap, 250, first, cell);")


def studied(chromium, folder, *changes, is_legal=True):
    """A roll of one swap, with its side runs."""
    snapshot = take_snapshot(changed(folder, SILENT, STARTED, *changes))
    stage = Stage(chromium, snapshot, VirtualClock(), viewport=Viewport(width=400, height=520))
    with stage.open() as session:
        board = Sight(stage.pictures).board(session.boot_frame)
    tiles = board.projection.classes
    pair = plainest_swaps(tiles)[0] if is_legal else illegal_pair(tiles, ())
    (x, y), (to_x, to_y) = (board.grid.centre(*cell) for cell in pair)
    taps = Tap(x=x, y=y), Tap(x=to_x, y=to_y)
    swap = [Drag(x=x, y=y, to_x=to_x, to_y=to_y), Wait()] if DRAG in changes else taps
    take = Take(recording=stage.play(Planned(action=each) for each in (*swap, Wait())))
    case = Case(SimpleNamespace(take=take), None, stage.pictures, {})
    while new := {n: r for n, r in MotionRuns().side_runs(case).items() if n not in take.side_runs}:
        assert not any(run.must_hold for run in new.values())
        take.side_runs.update(play_side_runs(stage, new))
    return take.side_runs, [finding.code for finding in motion_findings(case)]


def test_pieces_that_jump_late_amid_other_animation_teleport(chromium, tmp_path):
    runs, codes = studied(chromium, tmp_path, JUMPS, DELAY, DISTRACTIONS)
    assert (list(runs), codes) == ([FILM, BETWEEN], ["pieces-teleport"])


@pytest.mark.parametrize("changes", [[], [DRAG, SLOW]], ids=["taps", "drag"])
def test_a_swap_that_is_taken_while_pieces_fall_is_found(changes, chromium, tmp_path):
    runs, codes = studied(chromium, tmp_path, *changes)
    assert (list(runs), codes) == ([FILM, INTERRUPTION], ["input-during-cascade"])


def test_a_swap_that_only_selects_and_throws_is_no_finding_and_fails_nothing(chromium, tmp_path):
    runs, codes = studied(chromium, tmp_path, THROWS_WHILE_FALLING)
    assert (codes, runs[INTERRUPTION].faults[0].kind) == ([], "exception")


def test_nothing_more_is_played_without_a_legal_swap(chromium, tmp_path):
    assert studied(chromium, tmp_path, JUMPS, is_legal=False) == ({}, [])
