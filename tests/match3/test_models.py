"""A model that picks swaps, and one that reads a board on which the reader abstains."""

import json

import cv2
import pytest

from playwitness.actors.model.prompt import question_for, view_of
from playwitness.actors.model.resolver import read_answer
from playwitness.actors.model.scene import scene_of
from playwitness.proof.progress import objective_progress
from playwitness_match3 import steering
from playwitness_match3.model_reader import tiles_in
from playwitness_match3.reader import read_board
from playwitness_match3.solver import swap_set
from playwitness_match3.swap_pair import SwapOffer
from tests.support.boards import generate, partition
from tests.support.drawing import Drawing
from tests.support.gems import SILENT, changed
from tests.support.invoking import invoke
from tests.support.model_servers import failing, serving
from tests.support.pages import HEAD
from tests.support.selections import check_by, pressing, sealed_text, selecting, view_in

pytestmark = pytest.mark.xdist_group("match3-models")


def swapping(view, **changes):
    """The first candidate, from its second endpoint."""
    offered = view["interaction_candidates"]
    swap = offered["match3_swaps"][0]
    fields = {
        "target_set_hash": view["target_set_hash"],
        "candidate_set_hash": offered["candidate_set_hash"],
        "candidate_id": swap["candidate_id"],
        "first_endpoint": swap["endpoints"][1],
    }
    return selecting("swap_pair", **fields | changes)


@pytest.fixture(scope="module")
def offered():
    swaps = swap_set(read_board(generate(1, style="plain", backdrop="flat").image()))
    scene = scene_of(Drawing().png, offer=SwapOffer(swaps, None))
    return scene, view_of(scene, "", objective_progress((), (), (), 0))


def test_a_swap_is_played_from_the_endpoint_that_the_model_names(offered):
    scene, view = offered
    answer = read_answer(json.dumps(swapping(view.model_dump())), scene)
    assert scene.offer.pair(answer.selection) == scene.offer.swaps.candidates[0].pair[::-1]
    assert view.legal_selections == ("swap_pair",)
    assert set(question_for(scene, view, 1).schema["$defs"]) == {"SwapPair", "Cell"}


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"candidate_set_hash": "0" * 64}, "stale_target_set"),
        ({"target_set_hash": "0" * 64}, "stale_target_set"),
        ({"candidate_id": "s999"}, "unknown_target"),
        ({"first_endpoint": {"row": 99, "column": 1}}, "unknown_target"),
        ({"x": 1}, "invalid_selection"),
        (None, "wrong_scene"),
    ],
)
def test_only_an_offered_swap_is_legal(changes, code, offered):
    scene, view = offered
    answer = swapping(view.model_dump(), **changes) if changes else pressing("a")
    assert read_answer(json.dumps(answer), scene).error.code == code


def test_a_models_swaps_prove_the_rules(chromium, tmp_path):
    with serving("openai", lambda seen: swapping(view_in(seen))) as server:
        result = check_by(
            server, chromium, changed(tmp_path, SILENT), profile="match3", actor="eye"
        )
    assert result.outcome == "accept"
    chosen = [view_in(seen)["interaction_candidates"]["match3_swaps"][0] for seen in server.seen]
    pairs = [[[end["row"] - 1, end["column"] - 1] for end in each["endpoints"]] for each in chosen]
    events = result.playtest.rolls[0].events
    cleared = [event.payload["pair"] for event in events if event.type == "board.swap-cleared"]
    assert cleared[1:] == pairs
    assert {each["lattice_id"] for each in chosen} == {"l01"}
    assert "candidate_id" not in sealed_text(result)


def test_a_reading_must_fit_the_board_and_the_cells_that_were_read():
    board = generate(1, "special", style="plain", backdrop="flat")
    own, rows = read_board(board.image()), [[kind + 1 for kind in row] for row in board.kinds]
    assert own.reason == "doubtful_cells"
    assert partition(tiles_in(json.dumps({"rows": rows}), own)) == partition(board.kinds)
    wrong = [
        {"rows": rows[1:]},
        {"rows": rows[::-1]},
        {"rows": [[1] * len(row) for row in rows]},
        {"rows": [[str(each) for each in row] for row in rows]},
        {"rows": rows, "swap": [[0, 0], [0, 1]]},
    ]
    assert [tiles_in(json.dumps(each), own) for each in wrong] == [None] * 5
    assert tiles_in("A fine board.", own) is None


KINDS = [[(2 * row + column) % 4 + 1 for column in range(6)] for row in range(6)]
KINDS[5] = [1, 1, 2, 1, 4, 2]
KINDS[0][0] = 0
ODD_BOARD = f"""<body style="margin:20px"><div id=board style="display:grid;gap:4px;
grid-template:repeat(6,50px)/repeat(6,50px)"></div><script>
let taps = [];
{KINDS}.flat().forEach((kind, n) => {{
  const tile = board.appendChild(document.createElement("div"));
  tile.style.background = ["black", "red", "blue", "gold", "green"][kind];
  tile.onclick = () => {{
    if ((taps = [...taps.slice(-1), n]).join() === "32,33") ON_SWAP;
    tile.style.outline = "1px solid";
  }};
}});
</script>"""
"""Its one black tile makes the reader abstain."""


@pytest.mark.parametrize(
    ("on_swap", "expected"),
    [("missing()", "reject"), ("0", "inconclusive")],
    ids=["finds-a-crash", "proves-nothing"],
)
@pytest.mark.long
def test_a_models_reading_steers_play(on_swap, expected, chromium, tmp_path, monkeypatch):
    monkeypatch.setattr(steering, "MAX_READINGS", 1)
    (game := tmp_path / "index.html").write_text(HEAD + ODD_BOARD.replace("ON_SWAP", on_swap))
    settings = {"plugin_settings": {"match3": {"reader_model": "eye"}}, "viewport": "400x400"}
    with serving("anthropic", {"rows": KINDS}) as server:
        result = check_by(server, chromium, game, profile="match3", **settings)
    assert (result.outcome, result.playtest.rolls[0].events) == (expected, ())
    assert [seen.text for seen in server.seen] == ["6 rows and 6 columns:"] * len(
        result.playtest.rolls
    )


def test_the_board_command_asks_a_model_only_about_a_board_in_doubt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain, odd = (generate(1, flaw, style="plain", backdrop="flat") for flaw in (None, "special"))
    answers = [{"rows": [[kind + 1 for kind in row] for row in odd.kinds]}, "Nice!", failing(400)]
    with serving("openai", answers) as server:
        (tmp_path / "playwitness.toml").write_text(server.toml("eye"))
        runs = []
        for board in (plain, odd, odd, odd):
            cv2.imwrite("shot.png", board.image())
            runs.append(invoke("board", "shot.png", "--json", "--model", "eye"))
    assert ([run.returncode for run in runs], len(server.seen)) == ([0, 0, 3, 4], 3)
    assert partition(json.loads(runs[1].stdout)["classes"]) == partition(odd.kinds)
    assert "These kinds are the model's" in runs[1].stderr
