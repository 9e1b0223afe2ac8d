import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness.vision.numbers import numbers_in


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,200", [1200]),
        ("1,2000", [1, 2000]),
        ("¥１２０", [120]),
        ("第2层", [2]),
        ("第二十三层 第十关", [23, 10]),
        ("Lv.3", [3]),
        ("0120", [120]),
        ("3 / 10", [3]),
        ("Time 1:05 Score:12", [12]),
        ("Profit -5, Floor-2", [-5, 2]),
        ("1.5K 2万 3kg", [1500, 20000, 3]),
        ("\ud800", []),
    ],
)
def test_values_are_found(text, values):
    assert [number.value for number in numbers_in(text)] == values


@pytest.mark.parametrize(
    ("text", "claimed", "shows"),
    [("86.7", 86.667, True), ("86", 86.667, True), ("12.0", 12.1, False), ("12", 13, False)],
)
def test_a_display_may_round_but_not_differ(text, claimed, shows):
    assert numbers_in(text)[0].shows(claimed) is shows


@settings(derandomize=True, max_examples=50)
@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "Score: {:,}", "得分 {:08}分"]))
def test_an_integer_shows_itself_and_no_neighbour(value, form):
    (number,) = numbers_in(form.format(value))
    assert [number.shows(value + step) for step in (-1, 0, 1)] == [False, True, False]
