"""One short play of games/gem. A defect plays again only the side runs that its gate reads."""

import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from playwitness_contracts.actions import Wait
from playwitness_contracts.recording import Frame
from playwitness_contracts.verdict import TesterError
from playwitness_match3.standard import gates, lock, masks, preflight, swaps
from playwitness_match3.standard.effects import broken_thresholds
from playwitness_match3.standard.figures import figures
from playwitness_match3.standard.outcomes import conclude
from playwitness_match3.standard.records import Transaction
from playwitness_match3.standard.replay import first_mismatch
from playwitness_match3.standard.surface import BOARD, cell_window
from playwitness_match3.standard.watching import looks_of
from tests.support.defects import ROOT, defects
from tests.support.standard import Bench

pytestmark = pytest.mark.xdist_group("visual-gates")

SEED = 2
DEFECTS = defects("match3-visual")
COMMIT = 1
"""The script opens with the two taps of its cascade."""


@pytest.fixture(scope="module")
def good(chromium):
    bench = Bench(chromium, ROOT / "games" / "gem", SEED)
    take = bench.with_side_runs(bench.roll(bench.script()))
    looks = looks_of(take.side_runs[swaps.RUN])
    reports = {ms: look.report for (action, ms), look in looks.items() if action == COMMIT}
    return SimpleNamespace(bench=bench, take=take, pictures=bench.stage.pictures, reports=reports)


def failed(results):
    tried = {name: each for name, each in results.items() if "not tried" not in each.reason}
    return {name: each.subtype or each.defect for name, each in tried.items() if not each.passed}


def with_run(take, name, run):
    return take.model_copy(update={"side_runs": take.side_runs | {name: run}})


def repainted(good, frame, paint):
    image = good.pictures.image(frame.hash).copy()
    paint(image)
    return Frame(hash=good.pictures.add(cv2.imencode(".png", image)[1].tobytes()))


def results_with(good, name, change):
    run = good.take.side_runs[name]
    samples = tuple(each.model_copy(update=change(each) or {}) for each in run.samples)
    return good.bench.results(
        with_run(good.take, name, run.model_copy(update={"samples": samples}))
    )


def painted(good, times, paint):
    def change(sample):
        if sample.frame and sample.action == COMMIT and sample.offset_ms in times:
            return {"frame": repainted(good, sample.frame, paint)}
        return None

    return results_with(good, swaps.RUN, change)


def told(good, name, times, **news):
    def change(sample):
        if times is None or (sample.action == COMMIT and sample.offset_ms in times):
            return {"reading": json.dumps(json.loads(sample.reading) | news)}
        return None

    return results_with(good, name, change)


def test_the_example_passes_every_gate_with_an_exact_ring_at_both_scales(good):
    results = good.bench.results(good.take)
    assert [name for name, each in results.items() if each.passed] == list(gates.PROVEN)
    assert results[gates.PREFLIGHT].details == tuple(
        f"At scale {scale}, the first tap changes 472 pixels in its cell and 0 outside it, "
        "with a residual of 0."
        for scale in (1, 2)
    )
    ready = looks_of(good.take.side_runs[preflight.RUNS[2]])
    assert {look.report.producer.canvas.width for look in ready.values()} == {780}


@pytest.mark.parametrize(
    ("name", "run", "gate", "said"),
    [
        ("pieces-teleport", swaps.RUN, gates.FILMSTRIP, "do not swap"),
        ("fall-reported-without-motion", swaps.RUN, gates.FILMSTRIP, "do not fall"),
        ("fade-without-effect", swaps.RUN, gates.EFFECTS, "a recall of 0.00"),
        ("particles-in-the-wrong-cells", swaps.RUN, gates.EFFECTS, "px of ring (needs 32)"),
        ("piece-id-reused", swaps.RUN, gates.REPLAY, "reuses the piece id"),
        ("input-during-the-move", lock.PROBE, gates.LOCK, "changes the selection by 334 ms"),
        ("lock-never-opens", lock.CONTROL, gates.LOCK, "selects nothing"),
    ],
)
def test_a_defect_fails_its_own_gate_and_no_other(chromium, good, tmp_path, name, run, gate, said):
    bench = Bench(chromium, DEFECTS[name].plant(tmp_path), SEED, good.pictures)
    results = bench.results(bench.with_side_runs(good.take, [run]))
    assert failed(results) == {gate: "play"}
    assert said in results[gate].reason


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("falls-reordered", "gravity_moves is not what gravity does"),
        ("eight-cascade-rounds", "it has 8 rounds, and 7 is the limit"),
    ],
)
def test_wrong_rules_fail_the_replay(chromium, good, tmp_path, name, said):
    bench = Bench(chromium, DEFECTS[name].plant(tmp_path), SEED)
    roll = bench.roll([*good.take.recording.actions[:2], Wait()])
    case = bench.case(bench.with_side_runs(roll, [swaps.RUN]))
    result = conclude(gates.Audit(case).run(gates.REPLAY), "")
    assert result.defect == "play"
    assert said in result.reason


def cover(image):
    image[BOARD] = (40, 160, 220)


@pytest.mark.parametrize(
    ("times", "unresolved"),
    [
        ({80, 160}, [gates.FILMSTRIP]),
        ({600, 680}, [gates.FILMSTRIP]),
        ({400, 470}, [gates.FILMSTRIP, gates.EFFECTS]),
    ],
)
def test_a_covered_board_is_unresolved_and_no_defect(good, times, unresolved):
    results = painted(good, times, cover)
    assert failed(results) == dict.fromkeys(unresolved, "visual_motion_unresolved")


def test_a_shake_of_the_whole_board_is_neither_motion_nor_a_fault(good):
    def shake(image):
        image[:] = np.roll(image, (3, -4), axis=(0, 1))

    assert failed(painted(good, range(80, 700), shake)) == {}

    def only_shake(image):
        image[:] = good.pictures.image(good.take.recording.boot_frame.hash)
        shake(image)

    assert failed(painted(good, {80, 160}, only_shake)) == {gates.FILMSTRIP: "play"}


def test_pieces_that_stay_through_their_clear_fail_the_filmstrip(good):
    held = looks_of(good.take.side_runs[swaps.RUN])[COMMIT, 240].frame

    def hold(image):
        image[:] = good.pictures.image(held.hash)

    result = painted(good, range(340, 471), hold)[gates.FILMSTRIP]
    assert (result.defect, "must fade or shrink" in result.reason) == ("play", True)


def test_a_reported_phase_decides_nothing(good):
    assert failed(told(good, swaps.RUN, None, phase="idle")) == {}


@pytest.mark.parametrize(
    ("times", "news", "gate", "said"),
    [
        (range(5000), {"locked": True}, gates.DRAIN, "has not settled"),
        ({720}, {"locked": False}, gates.DRAIN, "it is over at 720 ms"),
        ({720}, {"state": {"score": -1}}, gates.DRAIN, "state changes by 720 ms"),
        ({0}, {"transaction": None}, gates.REPLAY, "starts no transaction"),
        ({0}, {"transaction": {"transaction_id": "\ud800"}}, gates.REPLAY, "is wrong"),
        ({400}, {"receipt": None}, gates.EFFECTS, "go with no effect"),
    ],
)
def test_what_the_probe_reports_can_fail_a_gate(good, times, news, gate, said):
    result = told(good, swaps.RUN, times, **news)[gate]
    assert (result.defect, said in result.reason) == ("play", True)


def test_a_game_without_a_producer_is_incompatible_and_one_without_a_timeline_defective(good):
    absent = told(good, preflight.RUNS[1], None, producer=None)
    assert failed(absent) == {gates.KIT: "profile_contract_incompatible"}
    for registered in (["producer"], ["producer", "timeline", "timeline"]):
        results = told(good, preflight.RUNS[1], None, registered=registered)
        assert failed(results) == {gates.KIT: "play"}


@pytest.mark.parametrize("news", [{"timeline": {"id": "own"}}, {"is_kit": False}, {"locked": []}])
def test_a_probe_that_is_not_the_kit_is_a_tester_error(good, news):
    with pytest.raises(TesterError) as error:
        told(good, preflight.RUNS[1], None, **news)
    assert error.value.verdict.subtype == "profile_contract_error"


def test_a_patched_kit_is_a_tester_error_and_an_absent_one_incompatible(good):
    case, visual = good.bench.case(good.take), gates.VisualGates()
    patched = case._replace(files={**case.files, "kit/motion.js": b"// mine"})
    assert visual.side_runs(patched) == {}
    with pytest.raises(TesterError, match=r"not the registered kit's: kit/motion\.js\."):
        list(visual.check(patched, {}))
    first, *_ = visual.check(case._replace(files=dict.fromkeys(case.files)), {})
    assert (first.subtype, first.defect) == ("profile_contract_incompatible", None)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    ("offset", "level", "subtype"),
    [
        ((0, 20), 254, None),
        ((0, 20), 253, "unsupported_selection_overlay"),
        ((8, 20), 255, "unsupported_selection_overlay"),
        ((-1, 20), 255, "profile_contract_incompatible"),
    ],
)
def test_one_wrong_pixel_fails_the_preflight(good, scale, offset, level, subtype):
    run, tap = good.take.side_runs[preflight.RUNS[scale]], good.take.recording.actions[0]

    def paint(image):
        image[(tap.y - 20 + offset[0]) * scale, (tap.x - 20 + offset[1]) * scale] = level

    step = run.steps[0].model_copy(update={"frame": repainted(good, run.steps[0].frame, paint)})
    take = with_run(good.take, preflight.RUNS[scale], run.model_copy(update={"steps": (step,)}))
    assert conclude(gates.Audit(good.bench.case(take)).run(gates.PREFLIGHT), "").subtype == subtype


def test_a_glow_on_a_shell_is_incompatible(good):
    def glow(image):
        image[cell_window((7, 7))][8, 20] = 200

    def change(sample):
        return sample.frame and {"frame": repainted(good, sample.frame, glow)}

    result = results_with(good, preflight.RUNS[1], change)[gates.PREFLIGHT]
    assert result.subtype == "profile_contract_incompatible"
    assert "r7c7 does not show a bare shell" in result.reason


def exchange(board):
    board[7][0]["piece_id"], board[7][7]["piece_id"] = (
        board[7][7]["piece_id"],
        board[7][0]["piece_id"],
    )


def end_early(told):
    told["rounds"].pop()
    told["final_board"] = told["rounds"][-1]["after_fall"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: exchange(t["rounds"][0]["after_fall"]), "in round 1, after_fall must have"),
        (lambda t: exchange(t["final_board"]), "final_board must have piece"),
        (lambda t: t["rounds"].pop(0), "in round 1, before must have"),
        (end_early, "is never cleared"),
        (lambda t: t["rounds"][0]["gravity_moves"].reverse(), "gravity_moves is not"),
        (lambda t: t["rounds"][0]["refills"][0]["from"].update(row=8), "must enter from above"),
        (lambda t: t["rounds"][0]["matched_cells"].pop(), "must be the whole runs"),
        (lambda t: t["rounds"][1]["matched_piece_ids"].reverse(), "in round 2, matched_piece_ids"),
        (lambda t: t["board_before"].pop(), "must have 64 pieces"),
        (lambda t: t["pair"].reverse(), "pair must be"),
    ],
)
def test_the_replay_names_the_first_step_that_differs(good, change, said):
    plain = json.loads(json.dumps(good.reports[0].transaction))
    pair = tuple((cell["row"], cell["column"]) for cell in plain["pair"])
    assert first_mismatch(Transaction.model_validate(plain), pair, ()) is None
    change(plain)
    assert said in first_mismatch(Transaction.model_validate(plain), pair, ())


def test_an_id_from_an_earlier_move_may_not_come_back(good):
    move = Transaction.model_validate(good.reports[0].transaction)
    revived = move.rounds[0].refills[0].piece_id
    assert revived in first_mismatch(move, tuple(cell.at for cell in move.pair), [revived])


@pytest.mark.parametrize(
    ("at", "part", "change", "said"),
    [
        (1, "ring", {"alpha": 0.34}, "alpha of 0.35"),
        (0, "core", {"alpha": 0}, "must show from +20"),
        (1, "core", {"radius": 9}, "within 3 to 8"),
        (2, "ring", {"radius": 15}, "grow by 7"),
        (2, "ring", {"line_width": 1.4}, "1.5 px wide"),
        (2, "shards", {"distance": 16}, "move out by 10"),
        (1, "shards", {"size": 1.9}, "size of 2"),
    ],
)
def test_each_threshold_of_an_effect_can_fail(good, at, part, change, said):
    views = [masks.views_in(good.reports[ms])[0] for ms in (340, 400, 470)]
    assert broken_thresholds(*views) == []
    plain = views[at].model_dump()
    for each in plain[part] if part == "shards" else [plain[part]]:
        each.update(change)
    views[at] = type(views[at]).model_validate(plain)
    (broken,) = broken_thresholds(*views)
    assert said in broken


def test_masks_have_the_areas_of_their_shapes(good):
    view = masks.views_in(good.reports[400])[0]
    _, core, ring, _ = masks.masks_of(view)
    assert core.sum() == pytest.approx(np.pi * view.core.radius**2, rel=0.05)
    assert ring.sum() == pytest.approx(2 * np.pi * view.ring.radius * view.ring.line_width, rel=0.1)


def test_luminance_is_that_of_wcag():
    red, grey, white = masks.luminance(np.array([[0, 0, 255], [119] * 3, [255] * 3]))
    assert (red, grey, white) == pytest.approx((0.2126, 0.1845, 1), abs=1e-4)


def test_the_page_gets_each_filmstrip_and_a_checklist(good):
    events = good.bench.case(good.take).reading.timeline.events
    roll = SimpleNamespace(events=events, floor=SimpleNamespace(take=0))
    playtest = SimpleNamespace(rolls=[roll], merge=SimpleNamespace(adopted_roll=1))
    evidence = SimpleNamespace(playtest=playtest, takes=[[good.take]], pictures=good.pictures)
    cascade, invalid, checklist = figures(evidence)
    assert (cascade.title, invalid.title) == ("Filmstrip: cascade", "Filmstrip: invalid swap")
    assert [caption for _, caption in invalid.frames] == [
        f"{ms} ms" for ms in (0, 80, 160, 240, 360, 420, 500, 600)
    ]
    assert [item.split(".")[0] for item in checklist.items] == [
        "Play five valid swaps",
        "Play three invalid swaps",
        "Play one cascade",
    ]
