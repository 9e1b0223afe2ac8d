"""What counts as progress, an ending and a reset, whichever controls an actor asks for."""

import pytest

from playwitness.vision.words import vocabulary
from playwitness.witness.story import Story
from playwitness_contracts.actions import Key, Scroll, Tap, Wait
from playwitness_contracts.recording import Receipt, ScreenText, Step, TimeAdvance, action_id

ADVANCE = TimeAdvance(
    requested_budget_ms=600,
    planned_frames=36,
    executed_frames=36,
    callbacks_run=0,
    carry_ms=0,
    ok=True,
)
LEFT, WAIT = Key(keys=("ArrowLeft",)), Wait()
LAST_LINE = Tap(x=30, y=330)
"""Hits the text after a `|`."""


def screen(text):
    lines = zip(text.split("|"), (20, 320), strict=False)
    return [ScreenText(text=each, box=(20, y, 100, 20), source="dom") for each, y in lines]


def story(first, *turns, delivered=()):
    steps = [
        Step(
            action_id=action_id(n),
            action=action,
            receipt=Receipt(delivered=delivered),
            time_advance=ADVANCE,
            frame=None,
        )
        for n, (action, _) in enumerate(turns)
    ]
    return Story(vocabulary(), steps, [screen(first), *(screen(text) for _, text in turns)])


def gain(told, withheld, twin, effective=(), stills=(), at=None):
    at = len(told.steps) - 1 if at is None else at
    found = told.progress(withheld, at, screen(twin), effective, stills)
    return found and found.by


def test_a_second_point_that_the_twin_lacks_is_progress():
    told = story("Score 0", (LEFT, "Score 1"), (LEFT, "Score 2"))
    assert gain(told, [1], "Score 1") == "score"


def test_a_twin_that_was_never_started_proves_nothing():
    told = story("Score 0", (LEFT, "Score 0"), (WAIT, "Score 5"))
    assert gain(told, [0], "Score 0") is None


def test_a_score_that_rises_with_time_alone_is_not_progress():
    told = story("Score 0", (WAIT, "Score 5"), (LEFT, "Score 10"))
    assert gain(told, [1], "Score 10") is None


def test_a_small_lead_over_a_twin_that_scores_too_may_be_luck():
    told = story("Score 0", (WAIT, "Score 50"), (LEFT, "Score 104"))
    assert gain(told, [1], "Score 97") is None


def test_a_lead_over_the_last_few_frames_may_be_luck_too():
    rising = [(WAIT, f"Score {n}") for n in (50, 100, 150)]
    assert gain(story("Score 0", *rising, (LEFT, "Score 158")), [3], "Score 152") is None
    assert gain(story("Score 0", *rising, (LEFT, "Score 400")), [3], "Score 200") == "score"


def test_unpausing_a_score_that_rises_by_itself_is_not_progress():
    rising = [(WAIT, f"Score {n}") for n in (1, 2, 3)]
    told = story("Score 0", *rising, (LEFT, "Score 3"), (LEFT, "Score 4"))
    assert gain(told, [4], "Score 3") is None


def test_outlasting_the_twin_is_progress_unless_the_picture_stood_still():
    told = story("Score 0", (LEFT, "Score 0"), (WAIT, "Score 0"))
    assert gain(told, [0], "Score 0|Game over") == "survival"
    assert gain(told, [0], "Score 0|Game over", stills=[1]) is None


@pytest.mark.parametrize(
    ("action", "label", "delivered"),
    [
        (LAST_LINE, "Restart", ()),
        (LAST_LINE, "Pause", ()),
        (Key(keys=("p",)), "", ()),
        (Key(keys=("Space",)), "Start", ("keydown", "click")),
    ],
)
def test_outlasting_it_through_a_menu_is_not(action, label, delivered):
    told = story(f"Score 0|{label}", (action, f"Score 0|{label}"), delivered=delivered)
    assert gain(told, [0], "Score 0|Game over") is None


def test_an_ending_depends_on_play_only_after_a_move_that_had_an_effect():
    told = story("X to move", (LEFT, "O to move"), (LEFT, "O wins!"), (WAIT, "O wins!"))
    assert gain(told, [1], "O to move", effective=[0], at=1) == "ending"
    assert gain(told, [1], "O to move", effective=[], at=1) is None
    assert gain(told, [1], "O wins!", effective=[0], at=1) is None


def test_turning_pages_to_the_end_is_not_play():
    told = story("a|Next", (LAST_LINE, "b|Next"), (LAST_LINE, "The End"), (WAIT, "The End"))
    assert gain(told, [1], "b|Next", effective=[0], at=1) is None


@pytest.mark.parametrize(
    ("first", "turns", "found"),
    [
        ("Score 0", [(WAIT, "Score 1|Game over"), (WAIT, "Score 1|Game over")], [0]),
        ("Score 0|Game over", [(LEFT, "Score 1|Game over"), (WAIT, "Score 1|Game over")], []),
        ("Score 0", [(WAIT, "Score 1|You win"), (WAIT, "Score 1")], []),
        ("Score 0", [(WAIT, "Score 1|You win"), (WAIT, "Score 2|You win")], []),
        ("Fall for game over", [(WAIT, "Fall for game over|Game over")] * 2, [0]),
        ("Title|Help", [(LAST_LINE, "Game over"), (WAIT, "Game over")], []),
    ],
    ids=["new", "always there", "passing", "play goes on", "beside a rule", "opened from a menu"],
)
def test_an_ending_is_new_and_stops_play(first, turns, found):
    assert [ending.at for ending in story(first, *turns).endings] == found


@pytest.mark.parametrize(("after", "was_reset"), [("Score 0", True), ("Score 7", False)])
def test_a_restart_resets_the_score(after, was_reset):
    over = (WAIT, "Score 7|Game over")
    told = story("Score 0", (LEFT, "Score 7"), over, over, (LEFT, after))
    assert told.was_reset(told.endings[0], 3) == was_reset


def test_a_message_that_is_scrolled_into_view_is_no_ending():
    assert story("Red", (LEFT, "Red wins"), (WAIT, "Red wins")).endings
    assert not story("Red", (Scroll(direction="down"), "Red wins"), (WAIT, "Red wins")).endings
