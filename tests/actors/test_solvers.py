from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness.actors.solvers import CROSS, slides, toggles


def turned_by(taps, cells):
    wrong = set()
    for x, y in taps:
        wrong ^= {(x + dx, y + dy) for dx, dy in CROSS} & set(cells)
    return wrong


@settings(derandomize=True, max_examples=60)
@given(st.integers(3, 5), st.data())
def test_toggles_undo_any_scramble_in_no_more_taps(side, data):
    cells = [(x, y) for y in range(side) for x in range(side)]
    scramble = data.draw(st.sets(st.sampled_from(cells)))
    taps = toggles(cells, turned_by(scramble, cells))
    assert turned_by(taps, cells) == turned_by(scramble, cells)
    assert len(taps) <= len(scramble)


def test_a_pattern_that_no_taps_make_has_no_plan():
    assert toggles([(x, y) for y in range(4) for x in range(4)], [(0, 0)]) is None


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.sampled_from(CROSS[1:]), max_size=40))
def test_slides_put_any_shuffle_back_in_order(shuffle):
    solved = {(n % 3, n // 3): n + 1 for n in range(8)}
    tiles, gap = dict(solved), (2, 2)
    for dx, dy in shuffle:
        if (cell := (gap[0] + dx, gap[1] + dy)) in tiles:
            tiles[gap], gap = tiles.pop(cell), cell
    for cell in slides(tiles, 3, 3):
        assert abs(cell[0] - gap[0]) + abs(cell[1] - gap[1]) == 1
        tiles[gap], gap = tiles.pop(cell), cell
    assert tiles == solved
