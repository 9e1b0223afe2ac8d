import cv2
import numpy as np
import pytest

from playwitness_match3.lattice import Grid, find_grid
from playwitness_match3.reader import read_board
from tests.support.boards import BACKDROPS, generate

SMALL = {"page": (800, 600), "highlight": None}


def test_a_grid_gives_centres_boxes_and_bounds():
    grid = Grid(rows=5, columns=6, left=10, top=20, cell_width=40, cell_height=30)
    assert grid.centre(1, 2) == (110, 65)
    assert grid.box(1, 2) == (90, 50, 40, 30)
    assert grid.bounds == (10, 20, 240, 150)


@pytest.mark.parametrize("backdrop", BACKDROPS)
@pytest.mark.parametrize(("rows", "columns"), [(5, 5), (6, 12), (12, 9)])
def test_the_board_is_found_among_the_clutter_of_a_page(rows, columns, backdrop):
    board = generate(rows + len(backdrop), rows=rows, columns=columns, backdrop=backdrop, **SMALL)
    grid = find_grid(board.image())
    assert (grid.rows, grid.columns) == (rows, columns)
    for cell in (0, 0), (rows - 1, columns - 1):
        assert grid.centre(*cell) == pytest.approx(board.centre(*cell), abs=board.pitch / 8)


def test_cells_need_not_be_square():
    image = generate(1, rows=7, columns=7, **SMALL).image()
    grid = find_grid(cv2.resize(image, None, fx=1.25, fy=1))
    assert (grid.rows, grid.columns) == (7, 7)
    assert grid.cell_width / grid.cell_height == pytest.approx(1.25, abs=0.02)


def test_a_row_that_is_mostly_holes_belongs_to_the_board():
    board = generate(3, style="sprites", backdrop="flat", rows=8, columns=8, **SMALL)
    board.kinds[0][1:] = [None] * 7
    assert find_grid(board.image()).rows == 8


def with_banner(board):
    image = board.image()
    image[round(board.centre(5.5, 0)[1]) : round(board.centre(7.5, 0)[1])] = 255
    return image


@pytest.mark.parametrize("backdrop", ["flat", "cells", "chequer", "gradient"])
def test_a_banner_does_not_cut_the_board_in_two(backdrop):
    board = generate(3, style="sprites", backdrop=backdrop, rows=10, columns=8, **SMALL)
    assert find_grid(with_banner(board)).rows == 10


@pytest.mark.parametrize("seed", [200116, 200208])
def test_a_last_row_beyond_a_banner_belongs_to_the_board(seed):
    assert find_grid(with_banner(generate(seed))).rows == 9


def test_small_rings_before_scenery_and_under_a_banner_are_not_resolved():
    board = generate(3, style="sprites", backdrop="scenic", rows=10, columns=8, **SMALL)
    assert read_board(with_banner(board)).status == "indeterminate"


def test_outer_columns_of_kindred_colours_belong_to_the_board():
    grid = find_grid(generate(200002).image())
    assert (grid.rows, grid.columns) == (5, 10)


def test_the_gaps_between_small_pieces_are_not_cells():
    grid = find_grid(generate(200615).image())
    assert (grid.rows, grid.columns) == (5, 5)


def graph_paper():
    page = np.full((600, 800, 3), 255, np.uint8)
    page[::40] = page[:, ::40] = 0
    return page


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((1, 1, 3), np.uint8),
        np.zeros((3, 5000, 3), np.uint8),
        np.full((600, 800, 3), 200, np.uint8),
        np.random.default_rng(1).integers(0, 256, (300, 400, 3), np.uint8),
        graph_paper(),
    ],
    ids=["dot", "strip", "blank", "noise", "graph paper"],
)
def test_a_picture_without_pieces_has_no_board(image):
    assert find_grid(image) is None
