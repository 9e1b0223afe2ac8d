from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from playwitness_match3.lattice import find_grid
from playwitness_match3.reader import read_board, read_together
from playwitness_match3.solver import swap_set
from tests.support.boards import BACKDROPS, FLAWS, HIGHLIGHTS, STYLES, generate, partition
from tests.support.swap_oracle import oracle_swaps, swapped


def board_of(seed, flaw=None, **chosen):
    usual = {"page": (640, 520), "rows": 8, "columns": 7, "highlight": None, "backdrop": "flat"}
    return generate(seed, flaw, **usual | chosen)


def read_frames(*boards):
    images = [board.image() for board in boards]
    return read_together(images, find_grid(images[0]))


@pytest.mark.parametrize(("style", "backdrop"), list(product(STYLES, BACKDROPS)))
def test_every_cell_and_every_swap_is_read(style, backdrop):
    board = board_of(len(style) * len(backdrop), style=style, backdrop=backdrop)
    projection = read_board(board.image())
    assert (projection.status, projection.reason) == ("resolved", None)
    assert partition(projection.classes) == partition(board.kinds)
    assert [swap.pair for swap in swap_set(projection).candidates] == oracle_swaps(board.kinds)


def compressed(image):
    return cv2.imdecode(cv2.imencode(".jpg", image)[1], cv2.IMREAD_COLOR)


@pytest.mark.parametrize("seed", [1, 3, 4])
def test_swaying_pieces_in_a_compressed_picture_keep_their_classes(seed):
    board = board_of(seed, style="sprites", sway=0.03)
    assert partition(read_board(compressed(board.image())).classes) == partition(board.kinds)


def test_the_only_piece_of_its_kind_is_in_doubt_as_a_special_tile_would_be():
    board = board_of(2, style="sprites", sway=0.03)
    assert np.count_nonzero(np.equal(board.kinds, board.kinds[0][6])) == 1
    cells = read_board(compressed(board.image())).cells
    assert [cell.cell for cell in cells if cell.state != "classified"] == [(0, 6)]


@pytest.mark.parametrize("seed", [201067, 201160])
def test_small_shapes_of_one_colour_are_told_apart(seed):
    board = generate(seed)
    assert partition(read_board(board.image()).classes) == partition(board.kinds)


def test_two_discs_among_boxes_are_not_taken_for_selected_boxes():
    cells = read_board(generate(200045).image()).cells
    assert [cell.cell for cell in cells if cell.state != "classified"] == [(2, 0), (4, 0)]


def test_a_box_whose_corners_a_ring_hides_is_not_taken_for_a_disc():
    board = generate(201500)
    cells = read_board(board.image()).cells
    assert [cell.cell for cell in cells if cell.state != "classified"] == [board.marked]


def test_rings_are_not_parted_by_the_scenery_that_shows_through_them():
    assert read_board(generate(200765).image()).reason == "look_alike_classes"


@pytest.mark.parametrize(
    ("seed", "flaw"),
    [(200018, "covered"), (200037, "special")],
    ids=["two cells under one cover", "a badge beside a shape"],
)
def test_a_flaw_is_not_taken_for_a_kind_or_a_backdrop(seed, flaw):
    assert read_board(generate(seed, flaw).image()).reason == "doubtful_cells"


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("style", ["plain", "sprites", "symbols", "emoji"])
def test_a_flawed_board_is_not_resolved(style, flaw):
    projection = read_board(board_of(5, flaw, style=style).image())
    assert (projection.grid.rows, projection.grid.columns) == (8, 7)
    assert (projection.status, swap_set(projection).candidates) == ("indeterminate", ())


def test_only_the_special_tile_is_in_doubt():
    board = board_of(5, "special", style="sprites")
    (odd,) = (cell for cell in read_board(board.image()).cells if cell.state != "classified")
    assert (odd.cell, odd.state, odd.class_id) == (board.marked, "ambiguous", None)
    assert len(odd.alternatives) == 2


def test_two_kinds_are_too_few():
    board = board_of(5, style="sprites")
    board.kinds = [[kind % 2 for kind in row] for row in board.kinds]
    assert read_board(board.image(), find_grid(board_of(5, style="sprites").image())).reason == (
        "class_count_out_of_range"
    )


@pytest.mark.parametrize("highlight", HIGHLIGHTS)
@pytest.mark.parametrize("style", ["plain", "sprites"])
def test_a_selected_piece_keeps_its_class(style, highlight):
    board = board_of(7, style=style)
    before, selected = read_frames(board, replace(board, highlight=highlight))
    assert before.status == "resolved"
    assert selected.classes == before.classes


def test_frames_share_their_class_ids():
    board = board_of(4, style="emoji", backdrop="chequer")
    column = next(n for n, kind in enumerate(board.kinds[0]) if kind != board.kinds[0][0])
    pair = (0, 0), (0, column)
    before, after = read_frames(board, replace(board, kinds=swapped(board.kinds, *pair)))
    assert before.classes[0][0] == "vc01" != after.classes[0][0]
    assert [list(row) for row in after.classes] == swapped(before.classes, *pair)


@pytest.mark.parametrize("backdrop", ["flat", "cells", "chequer"])
@pytest.mark.parametrize("style", ["plain", "sprites", "symbols", "photos"])
def test_a_cleared_run_reads_as_holes(style, backdrop):
    board = board_of(6, style=style, backdrop=backdrop)
    kinds = [[None, None, None, *board.kinds[0][3:]], *board.kinds[1:]]
    before, after = read_frames(board, replace(board, kinds=kinds))
    assert (before.status, after.reason) == ("resolved", "empty_cells")
    assert after.empty == {(0, 0), (0, 1), (0, 2)}
    assert after.classes[1:] == before.classes[1:]


def test_the_hash_repeats_and_follows_the_cells():
    board = board_of(4, style="plain")
    other = replace(board, kinds=board.kinds[::-1])
    first, again, changed = (read_board(each.image()).hash for each in (board, board, other))
    assert first == again != changed


def test_a_blank_picture_has_no_board():
    projection = read_board(np.zeros((400, 400, 3), np.uint8))
    assert (projection.reason, projection.grid, projection.classes) == ("no_board", None, ())


def test_a_known_lattice_under_a_plain_cover_is_not_read():
    image = board_of(1).image()
    covered = read_board(np.full_like(image, 40), find_grid(image))
    assert covered.reason == "class_count_out_of_range"
