from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness_match3.grid import Grid
from playwitness_match3.reader import Cell, Projection
from playwitness_match3.solver import Run, legal_swaps, runs, swap_set
from tests.support.swap_oracle import oracle_swaps, swapped, triples

SEEDED = settings(derandomize=True, max_examples=120, deadline=None, database=None)


@st.composite
def boards(draw):
    rows, columns = draw(st.integers(1, 8)), draw(st.integers(1, 8))
    kinds = [*"abcdef"[: draw(st.integers(2, 6))], *draw(st.sampled_from([(), (None,)]))]
    rng = draw(st.randoms(use_true_random=True))
    return [[rng.choice(kinds) for _ in range(columns)] for _ in range(rows)]


def projection(*rows, reason=None):
    cells = (
        Cell((r, c), "", "classified", kind, 1000, ())
        for r, row in enumerate(rows)
        for c, kind in enumerate(row)
    )
    return Projection(Grid(len(rows), len(rows[0]), 0, 0, 40, 40), tuple(cells), reason)


def windows(found):
    return {frozenset(run.cells[n : n + 3]) for run in found for n in range(len(run.cells) - 2)}


@SEEDED
@given(boards())
def test_swaps_and_their_runs_agree_with_the_oracle(board):
    swaps = legal_swaps(board)
    assert [swap.pair for swap in swaps] == oracle_swaps(board)
    for swap in swaps:
        after = triples(swapped(board, *swap.pair))
        assert after - triples(board) <= windows(swap.new_runs) <= after


@SEEDED
@given(boards())
def test_runs_are_whole_and_cover_every_three_in_a_line(board):
    found = runs(board)
    assert windows(found) == triples(board)
    along = [(run.axis, cell) for run in found for cell in run.cells]
    assert len(along) == len(set(along))


def test_five_in_a_row_and_a_cross_are_not_split():
    swap = next(s for s in legal_swaps(["bcacb", "aabaa", "bcacb", "cbabc"]) if s.pair[0] == (0, 2))
    assert (swap.pair_key, swap.classes) == ("r0c2-r1c2", ("a", "b"))
    assert swap.new_runs == (
        Run("row", "a", ((1, 0), (1, 1), (1, 2), (1, 3), (1, 4))),
        Run("column", "a", ((1, 2), (2, 2), (3, 2))),
    )


def test_a_run_that_was_already_there_makes_no_swap_legal():
    found = swap_set(projection("aaa", "bcd", "efg"))
    assert (found.status, found.candidates) == ("no_candidate", ())
    assert found.before_runs == (Run("row", "a", ((0, 0), (0, 1), (0, 2))),)


def test_a_board_in_doubt_offers_no_swap():
    sure = projection("aab", "bca", "efg")
    assert [swap.pair for swap in swap_set(sure).candidates] == [((0, 2), (1, 2))]
    doubted = swap_set(replace(sure, reason="doubtful_cells"))
    assert (doubted.status, doubted.candidates) == ("indeterminate", ())


def test_the_hash_follows_every_cell():
    hashes = [swap_set(projection("aab", "bca", last)).hash for last in ("efg", "efg", "efh")]
    assert hashes[0] == hashes[1] != hashes[2]
