"""Letters are kinds, and a dot is a hole."""

import pytest

from playwitness_match3.choosing import illegal_pair, plainest_swaps, richest_swaps
from playwitness_match3.results import cascades, cleared_cells, holes, result_of, run_made


def tiles(text):
    return tuple(tuple(None if kind == "." else kind for kind in row) for row in text.split())


BEFORE = tiles("bcdb cdbc aaba dbcd")
LEGAL, ILLEGAL = ((2, 2), (2, 3)), ((0, 0), (0, 1))


@pytest.mark.parametrize(
    ("after", "result"),
    [
        pytest.param("dabb bcdc cdbb dbcd", "cleared", id="falls down"),
        pytest.param("bcdb cdbc dbcb acad", "cleared", id="falls up"),
        pytest.param("bcdb cdbc bcac dbcd", "cleared", id="slides left"),
        pytest.param("bcdb cdbc bcdb dbcd", "cleared", id="refills in place"),
        ("bcdb cdbc aaba dbcd", "unchanged"),
        ("bcdb cdbc aaab dbcd", "only_swapped"),
        ("...b bcdc cdbb dbcd", "unfilled"),
        pytest.param("xxxb bcdc cdbb dbcd", "unfilled", id="holes with a picture"),
        pytest.param("dabb bcdc cdbb dbca", "unexplained", id="one bystander differs"),
        pytest.param(".... .... .... ....", "unread", id="the board has gone"),
    ],
)
def test_what_became_of_a_legal_swap(after, result):
    assert result_of(BEFORE, LEGAL, tiles(after)) == result


def test_the_cells_that_were_cleared_and_those_left_empty_are_named():
    assert cleared_cells(BEFORE, LEGAL, tiles("dabb bcdc cdbb dbcd")) == [(2, 0), (2, 1), (2, 2)]
    assert holes(BEFORE, tiles("...b bcdc cdbb dbcd")) == [(0, 0), (0, 1), (0, 2)]


def test_an_illegal_swap_never_counts_as_a_clear():
    assert result_of(BEFORE, ILLEGAL, tiles("cbdb cdbc aaba dbcd")) == "only_swapped"
    assert result_of(BEFORE, ILLEGAL, tiles("dabb bcdc cdbb dbcd")) == "unexplained"


def test_a_proof_wants_a_run_of_three_and_a_level_the_longest():
    board = tiles("aabac cdadb dbcbd")
    assert len(run_made(board, plainest_swaps(board)[0])) == 3
    assert richest_swaps(board)[0] == ((0, 2), (1, 2))


def test_a_cascade_that_the_falling_tiles_make_is_foreseen():
    assert not cascades(BEFORE, LEGAL)
    assert cascades(tiles("bcdb cbbc aaba dbcd"), LEGAL)


def test_an_illegal_pair_is_of_unlike_tiles_and_makes_no_run():
    (r1, c1), (r2, c2) = pair = illegal_pair(BEFORE, [])
    assert BEFORE[r1][c1] != BEFORE[r2][c2]
    assert run_made(BEFORE, pair) == []
