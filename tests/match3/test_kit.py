"""The kit and the games on it, in the real browser."""

import json
import math
from contextlib import contextmanager

import cv2
import numpy as np
import pytest

from playwitness.browser.sampling import Study
from playwitness.cli.templates import copy_template
from playwitness.evidence.snapshot import Snapshot, take_snapshot
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Drag, Tap, Wait
from playwitness_contracts.base import canonical_json, sha256
from playwitness_contracts.recording import DESKTOP, MOBILE, Moment, VirtualClock
from playwitness_match3.reader import read_board
from playwitness_match3.standard import registry
from scripts.sync_kit import GAMES, KIT, copies
from tests.support.pages import emissions, page, play, said, texts
from tests.support.swap_oracle import oracle_swaps, swapped, triples

GEM = GAMES[0]
PROBE = """() => {
  const probes = {};
  window.playwitness_match3 = { register: (name, probe) => probes[name] = probe };
  return () => ({ ...probes.timeline.read(), producer: probes.producer.read() });
}"""
MAX_ACTIONS = 60
AGAIN = Tap(x=195, y=520)


class Table:
    """A game that is being played. The probes are read 99 ms into each action."""

    def __init__(self, session, pictures):
        self.session, self.pictures = session, pictures

    def act(self, action, look=False):
        return self.session.act(action, capture=look)

    def read(self):
        return json.loads(self.session.recording().samples[-1].reading)

    def state(self):
        return self.read()["producer"]["state"]

    def kinds(self):
        return [[piece["kind_token"] for piece in row] for row in self.state()["board"]]

    def point(self, cell):
        box = self.read()["producer"]["canvas"]["box"]
        centre = registry.centres()[cell[0] * 8 + cell[1]]
        return {axis: round(box[axis] + centre[axis] * box["width"] / 390) for axis in "xy"}

    def swap(self, pair):
        return [self.act(Tap(**self.point(cell))) for cell in pair]

    def settle(self):
        steps = []
        while (now := self.read())["locked"]:
            left = math.ceil(now["duration_ms"] - now["elapsed_ms"])
            steps.append(self.act(Wait(ms=min(max(left, 100), 600))))
        return steps

    def best(self):
        board = self.kinds()
        return max(oracle_swaps(board), key=lambda pair: len(triples(swapped(board, *pair))))

    def invalid(self):
        legal = oracle_swaps(self.kinds())
        return next(pair for row in range(8) if (pair := ((row, 0), (row, 1))) not in legal)

    def image(self):
        return self.pictures.image(self.session.picture())

    def text(self):
        return " ".join(texts(self.act(Wait(ms=100), look=True).frame))


@pytest.fixture
def table(chromium):
    @contextmanager
    def opened(game=GEM, scale=1, viewport=MOBILE, changes=()):
        files = dict(take_snapshot(game).files)
        for old, new in changes:
            assert files["game.js"].count(old) == 1
            files["game.js"] = files["game.js"].replace(old, new)
        moments = [Moment(-1, 0, False), *(Moment(n, 99, False) for n in range(MAX_ACTIONS))]
        options = {"viewport": viewport, "clock": VirtualClock(quantum_ms=100), "capture": False}
        pictures, study = Pictures(), Study(scale, PROBE, moments)
        snapshot = Snapshot(files, "index.html")
        with chromium.open(snapshot, pictures=pictures, study=study, **options) as session:
            session.act(Wait(ms=100), capture=False)
            yield Table(session, pictures)
            assert session.faults == ()

    return opened


def cell_of(image, row, column, scale=1):
    left, top, side = (35 + 40 * column) * scale, (300 + 40 * row) * scale, 40 * scale
    return image[top : top + side, left : left + side]


def luminance(colour):
    share = np.array(colour) / 255
    linear = np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def test_every_copy_is_its_source():
    stale = [copy for copy, source in copies().items() if copy.read_bytes() != source.read_bytes()]
    assert stale == [], "Run scripts/sync_kit.py."


def test_init_gives_the_gem_game_with_the_registered_kit(tmp_path):
    copy_template("match3", tmp_path)
    files = take_snapshot(tmp_path).files
    assert files == take_snapshot(GEM).files
    kit = {path: sha256(data) for path, data in files.items() if path.startswith("kit/")}
    assert kit == registry.file_hashes()


@pytest.mark.parametrize("scale", [1, 2])
def test_the_first_tap_changes_the_ring_and_nothing_else(table, scale):
    with table(scale=scale) as game:
        before = game.image()
        step = game.act(Tap(**game.point((2, 5))))
        after, reading = game.image(), game.read()
    expected = before.copy()
    cell_of(expected, 2, 5, scale)[registry.selection_mask(scale)] = 255
    assert np.array_equal(after, expected)
    assert (after != before).any(axis=2).sum() == 472 * scale**2
    assert step.emissions == ()
    producer = reading["producer"]
    assert producer["canvas"]["scale"] == scale
    assert producer["geometry"] == registry.geometry()
    assert producer["identity"].pop("support_mask_hash") == registry.support_mask_hash()
    assert producer["identity"] == registry.producer().identity
    assert reading["identity"] == registry.timeline().identity


@pytest.mark.parametrize("folder", GAMES, ids=lambda folder: folder.name)
def test_a_themes_icons_keep_the_rules_and_are_all_read(table, folder):
    with table(folder) as game:
        image, kinds, palette = game.image(), np.array(game.kinds()), game.read()["palette"]
    face = cell_of(image, 0, 0)[8, 8]
    for kind in np.unique(kinds):
        first, *others = (cell_of(image, *cell) for cell in np.argwhere(kinds == kind))
        assert all(np.array_equal(first, other) for other in others), kind
        painted = (first != face).any(axis=2)
        assert painted[3:37, 3:37].sum() == painted[12:28, 12:28].sum(), kind
        body = (cv2.absdiff(first, np.full_like(first, face)).max(axis=2) > 60)[12:28, 12:28]
        assert 70 <= body.sum() / 1.6 <= 200, kind
        assert cv2.connectedComponents(body.astype(np.uint8))[0] == 2, kind
        assert body[6:10, 6:10].all(), kind
    read = np.array(read_board(image).classes)
    assert len(set(zip(read.flat, kinds.flat, strict=True))) == len(set(read.flat) - {None}) == 6
    sparks = [luminance(list(bytes.fromhex(each["color"][1:]))) for each in palette["entries"]]
    assert min(sparks) - luminance(face[::-1]) >= 0.18


def test_a_level_is_won_and_played_again(table):
    with table(changes=[(b"GOAL = 30", b"GOAL = 8")]) as game:
        winning = game.swap(game.best())[1]
        while not game.state()["pending_terminal"]:
            game.settle()
            winning = game.swap(game.best())[1]
        score = game.state()["score"]
        assert winning.emissions[-1].type == "puzzle.goal-reached"
        assert "You win" not in game.text()
        assert [each.type for each in emissions(*game.settle())] == ["puzzle.level-completed"]
        assert "You win!" in (shown := game.text())
        assert f"Final score: {score}" in shown
        assert game.read()["transitions"][-1]["terminal_kind"] == "win"
        game.act(AGAIN)
        assert "You win" not in game.text()
        assert (game.state()["score"], game.state()["moves"]) == (0, 10)
        assert game.swap(game.best())[1].emissions[0].type == "puzzle.move-applied"


def test_invalid_swaps_lose_and_change_nothing_else(table):
    with table(changes=[(b"MOVES = 10", b"MOVES = 2")]) as game:
        before, pair = game.state(), game.invalid()
        steps = [step for _ in range(2) for step in (*game.swap(pair), *game.settle())]
        assert emissions(*steps) == []
        assert "Out of moves" in game.text()
        assert game.state() == before | {"moves": 0, "pending_terminal": "lose"}
        game.act(AGAIN)
        assert (game.state()["moves"], game.state()["pending_terminal"]) == (2, None)


def test_a_mouse_drags_in_a_wide_window_and_is_ignored_until_the_move_settles(table):
    with table(viewport=DESKTOP) as game:
        start, end = map(game.point, game.best())
        game.act(Drag(**start, to_x=end["x"], to_y=end["y"]))
        game.act(Tap(**start))
        assert (game.state()["revision"], game.state()["selection"]) == (1, None)
        game.settle()
        game.act(Tap(**game.point((7, 7))))
        assert game.state()["selection"] == {"row": 7, "column": 7}


def test_refills_that_always_match_stop_at_seven_rounds_and_a_fresh_board(table):
    one_kind = b'(board_after_swap, () => ({ ...newPiece(), kind_token: "ruby" }))'
    changes = [(b"(board_after_swap, newPiece)", one_kind), (b"GOAL = 30", b"GOAL = 999")]
    with table(changes=changes) as game:
        game.swap(game.best())
        assert len(game.read()["transaction"]["rounds"]) == 7
        game.settle()
        assert "a fresh board" in game.text()
        assert oracle_swaps(game.kinds())
        assert not triples(game.kinds())


TIMELINE = """<canvas id=c width=390 height=844></canvas><script type=module>
import { match3VisualTimeline } from "./timeline.js";
import { match3ProducerProfile } from "./producer.js";
let probe;
window.playwitness_match3 = { register: (_, given) => probe = given };
const board = [[{ piece_id: "a", kind_token: "宝" }, { piece_id: "b", kind_token: 1 }]];
const pair = [{ row: 0, column: 0 }, { row: 0, column: 1 }];
const round = { before: board, matched_cells: [pair[0]], after_clear: board, after_fall: board,
  gravity_moves: [], refills: [] };
const palette = [{ kind_token: 1, color: "#00FF00" }, { kind_token: "宝", color: "#FF0000" }];
const timeline = match3VisualTimeline({ canvas: c, palette });
const start = (rounds) => timeline.play({ transaction_id: "t", pair, board_before: board,
  board_after_swap: board, final_board: board, rounds: Array(rounds).fill(round),
  pending_terminal: "lost" }, 1000);
const at = (ms) => {
  timeline.update(1000 + ms);
  timeline.renderEffects(c.getContext("2d"));
  return probe.read();
};
const refusal = (run) => { try { run() } catch (error) { return error.message } };
onclick = () => { SCRIPT };
</script>"""


@pytest.fixture
def run(chromium):
    def told(script):
        kit = {path.name: path.read_bytes() for path in KIT.glob("*.js")}
        snapshot = page(TIMELINE.replace("SCRIPT", script), files=kit)
        return said(*play(chromium, snapshot, Tap(x=5, y=5)).steps)

    return told


def test_the_lock_opens_after_exactly_the_phases_and_skipped_ones_are_told_once(run):
    *locks, transitions, again = run("""
        for (const [rounds, ms] of [[0, 460], [1, 940], [2, 1580], [7, 4780]]) {
          start(rounds);
          say([timeline.isLocked(), at(ms - 1).locked, at(ms).locked]);
        }
        start(1);
        say(timeline.update(9000));
        say(timeline.update(9001));""")
    assert locks == [[True, True, False]] * 4
    assert [(each["phase"], each["transition_virtual_time_ms"]) for each in transitions] == [
        *[("swap", 1000), ("match_hold", 1200), ("clear", 1320)],
        *[("fall_refill", 1500), ("cascade_gap", 1740), ("settle", 1840)],
    ]
    assert [each["terminal_kind"] for each in transitions] == [None] * 5 + ["lose"]
    assert again == []


def test_effects_grow_during_clear_alone_and_their_hashes_recompute(run):
    hold, early, middle, late, fall = run(
        "start(1); for (const ms of [319, 340, 400, 470, 500]) say(at(ms))"
    )
    assert hold["receipt"]["effect_ids"] == fall["receipt"]["effect_ids"] == []
    (first,), (view,), (last,) = (each["effect_views"] for each in (early, middle, late))
    assert last["ring"]["radius"] - first["ring"]["radius"] >= 7
    assert last["shards"][0]["distance"] - first["shards"][0]["distance"] >= 12
    assert min(part["alpha"] for part in (view["core"], view["ring"], *view["shards"])) >= 0.35
    assert [middle["receipt"][f"{part}_count"] for part in ("core", "ring", "shard")] == [1, 1, 8]

    def hashed(name, value):
        return registry.kit_hash(name, canonical_json(value).decode())

    transaction_hash = middle["transaction"].pop("transaction_hash")
    assert transaction_hash == hashed("match3-visual-transaction", middle["transaction"])
    assert middle["palette"].pop("palette_hash") == hashed(
        "match3-effect-palette", middle["palette"]
    )
    assert middle["receipt"]["effect_view_hash"] == hashed("match3-effect-view", [view])
    assert view["effect_id"] == registry.kit_hash("match3-effect-id", transaction_hash, 0, "a")
    turn = int(registry.kit_hash("match3-effect-shard", view["effect_id"], 3)[:8], 16) / 2**32
    assert view["shards"][3]["angle"] == pytest.approx(turn * math.tau)


def test_a_fractional_scale_and_a_bad_palette_are_refused(run):
    scale, colour, twice = run("""
        [c.width, c.height] = [585, 1266];
        say(refusal(() => match3ProducerProfile.drawSelectionOverlay(c.getContext("2d"), pair[0])));
        for (const wrong of [[{ kind_token: 1, color: "red" }], [...palette, palette[0]]]) {
          say(refusal(() => match3VisualTimeline({ canvas: c, palette: wrong })));
        }""")
    assert "585x1266" in scale
    assert "#RRGGBB" in colour
    assert "twice" in twice
