"""Both judges, on screens where the text tap and the pixels agree."""

import pytest

from playwitness.judges import playwitness_judges
from playwitness_contracts.request import Words
from tests.support.drawing import DESKTOP, Drawing
from tests.support.judged import Roll


@pytest.fixture(params=playwitness_judges(), ids=lambda judge: judge.name)
def status(request):
    return lambda roll, **more: roll.judged_by(request.param, **more).obligations[-1].status


def screen(*lines, piece=60, size=20):
    drawing = Drawing((390, 420), bottom=(90, 40, 120)).disc(piece, 360, 20)
    for row, line in enumerate(lines):
        drawing.text(line, 20, 20 + 60 * row, size)
    return drawing


def paid(before, *after, revenue, **style):
    roll = Roll(screen(before, **style)).tap(screen(after[0], piece=120, **style))
    roll.emit("toy.paid", revenue=revenue)
    for text in after[1:]:
        roll.wait(screen(text, piece=120, **style))
    return roll


def won(*lines, score=120):
    roll = Roll(screen("Score: 90")).tap(screen(*lines, piece=120))
    return roll.emit("toy.won", score=score).wait()


@pytest.mark.parametrize(
    ("before", "after", "revenue"),
    [
        ("Coins: 900", "Coins: 1,200", 1200),
        ("¥0", "¥120", 120),
        ("收入：0元", "收入：36元", 36),
        ("Cash 0.0", "Cash 12.0", 12),
        ("SCORE 0000", "SCORE 0120", 120),
        ("2/10", "3/10", 3),
        ("Lv.2", "Lv.3", 3),
        ("0", "7", 7),
        ("0", "1", 1),
        ("Day 2  Gold 1", "Day 2  Gold 2", 2),
    ],
)
@pytest.mark.parametrize("size", [12, 28])
def test_a_displayed_value_is_read_however_it_is_written(status, before, after, revenue, size):
    assert status(paid(before, after, revenue=revenue, size=size)) == "satisfied"


def test_an_icon_before_a_value_is_not_one_of_its_digits(status):
    before, after = (screen().emoji("💰", 20, 22, 20).text(n, 41, 20, 16) for n in ("1", "2"))
    assert status(Roll(before).tap(after).emit("toy.paid", revenue=2)) == "satisfied"


def test_small_text_is_read_on_a_desktop_screen_that_changes_all_over(status):
    before = Drawing(DESKTOP, bottom=(0, 90, 90)).text("Score: 118", 1100, 12, 12)
    after = Drawing(DESKTOP, bottom=(90, 0, 90)).text("Score: 119", 1100, 12, 12)
    assert status(Roll(before).tap(after).emit("toy.paid", revenue=119)) == "satisfied"


def test_a_count_up_may_finish_in_the_following_waits(status):
    roll = paid("Gold 0", "Gold 41", "Gold 97", "Gold 120", "Gold 120", revenue=120)
    assert status(roll) == "satisfied"


def test_a_count_up_cut_short_by_the_next_input_is_missing_not_contradicted(status):
    assert status(paid("Gold 0", "Gold 41", revenue=120).tap(screen("Gold 120"))) == "missing"


def test_a_value_after_the_screen_has_settled_is_too_late(status):
    assert status(paid("Shop", "Shop", "Shop", "Gold 120", revenue=120)) == "missing"


@pytest.mark.parametrize("shown", ["Gold 80", "Gold 0", "Gold 1120", "得分：80"])
def test_a_different_settled_value_contradicts(status, shown):
    assert status(paid("Gold 0", shown, shown, revenue=120)) == "contradicted"


def test_a_different_value_under_its_caption_contradicts(status):
    before, after = (screen("SCORE").text(value, 20, 48) for value in ("10", "80"))
    assert status(Roll(before).tap(after).emit("toy.paid", revenue=120).wait()) == "contradicted"


def test_the_changed_digit_of_a_longer_number_is_not_the_value(status):
    assert status(paid("120", "125", "125", revenue=5)) == "missing"


@pytest.mark.parametrize("shown", ["Thank you", "Level 3", "Moves 7", "Gold 120"])
def test_a_value_that_is_absent_or_was_there_already_is_missing(status, shown):
    assert status(paid(shown, shown, shown, revenue=120)) == "missing"


def test_an_old_value_that_is_only_dimmed_is_not_new(status):
    before = Drawing().text("Target 120", 20, 20)
    after = Drawing(top=(0, 0, 0)).text("Target 120", 20, 20, colour="grey")
    assert status(Roll(before).tap(after).emit("toy.paid", revenue=120).wait()) == "missing"


@pytest.mark.parametrize("payload", [{}, {"revenue": True}, {"revenue": [1]}])
def test_a_value_that_cannot_be_displayed_is_missing(status, payload):
    roll = Roll(screen("Gold 0")).tap(screen("Gold 1")).emit("toy.paid", **payload)
    assert status(roll) == "missing"


@pytest.mark.parametrize(("title", "expected"), [("Master", "satisfied"), ("Novice", "missing")])
def test_a_shown_value_may_be_a_word(status, title, expected):
    roll = Roll(screen("Rank")).tap(screen("Rank: Master")).emit("toy.named", title=title)
    assert status(roll) == expected


@pytest.mark.parametrize("broken", ["Gold: NaN", "undefined joins you"])
def test_a_new_broken_value_contradicts(status, broken):
    assert status(Roll(screen("Gold: 0")).tap(screen(broken)).emit("toy.moved")) == "contradicted"


def test_a_broken_value_does_not_spoil_a_witnessed_change(status):
    roll = Roll(screen("Gold: 0")).tap(screen("Gold: NaN")).emit("screen.changed")
    assert status(roll) == "satisfied"


@pytest.mark.parametrize(
    "lines",
    [
        ("Score: 120", "You win!"),
        ("得分：120", "恭喜过关"),
        ("Score: 120", "Game over", "You win!"),
        ("Score: 120", "Tidy work today", "Onward"),
        ("今日结算", "收入 120", "失败订单 0"),
        ("Score: 120", "Victory", "You lose if time runs out"),
    ],
)
def test_a_won_screen_satisfies_a_claimed_win(status, lines):
    assert status(won(*lines)) == "satisfied"


@pytest.mark.parametrize(
    "lines", [("Score: 120", "GAME OVER"), ("得分：120", "挑战失败"), ("You lose! Score: 120",)]
)
def test_a_loss_screen_contradicts_a_claimed_win(status, lines):
    assert status(won(*lines)) == "contradicted"


def test_the_callers_loss_words_count(status):
    roll = won("Score: 120", "Perdu", "Rejouer")
    assert status(roll) == "satisfied"
    assert status(roll, words=Words(loss=["perdu"])) == "contradicted"


def test_a_loss_screen_suits_an_ending_that_claims_no_win(status):
    roll = Roll(screen("A cliff")).tap(screen("A cliff", "You died")).emit("toy.ended")
    assert status(roll) == "satisfied"


@pytest.mark.parametrize("lines", [("Score: 120",), ("Score: 120", "Nice")])
def test_a_closing_event_over_ordinary_play_is_missing(status, lines):
    assert status(won(*lines)) == "missing"


def test_an_ending_that_was_always_on_screen_closes_nothing(status):
    roll = Roll(screen("You win!")).tap(screen("You win!", piece=120)).emit("toy.ended")
    assert status(roll) == "missing"


def test_a_wordless_new_picture_is_a_new_screen(status):
    roll = Roll(screen()).tap(screen().box(0, 0, 390, 300, "gold")).emit("toy.ended")
    assert status(roll) == "satisfied"


@pytest.mark.parametrize("label", ["Floor {}", "第{}层"])
def test_the_next_stage_is_a_new_screen(status, label):
    roll = Roll(screen(label.format(1))).tap(screen(label.format(2)))
    assert status(roll.emit("toy.climbed", floorAfter=2)) == "satisfied"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (("Floor 1", "Rolled 5"), ("Floor 1", "Rolled 2"), "missing"),
        (("Lv 1  Floor 1",), ("Lv 2  Floor 1",), "missing"),
        (("第1层 等级1",), ("第1层 等级2",), "missing"),
        (("Lv 1  Floor 1",), ("Lv 1  Floor 2",), "satisfied"),
        (("1F", "Fight"), ("2F", "Floor 1 is behind you"), "satisfied"),
    ],
)
def test_a_stage_counts_only_if_its_own_counter_moves(status, before, after, expected):
    roll = Roll(screen(*before)).tap(screen(*after)).emit("toy.climbed", floorAfter=2)
    assert status(roll.wait()) == expected


def test_a_timed_event_may_come_a_little_after_its_screen(status):
    roll = Roll(screen("Score: 90")).tap(screen("Score: 120", "You win!"))
    assert status(roll.wait().emit("toy.won", score=120)) == "satisfied"


def test_a_timed_event_at_boot_needs_only_a_screen(status):
    assert status(Roll(screen("Green tea")).wait().emit("toy.dealt")) == "satisfied"
    assert status(Roll(Drawing()).wait().emit("toy.dealt")) == "missing"


def test_a_later_timed_event_needs_a_change(status):
    assert status(Roll(screen("Tea")).wait().wait(screen("Milk")).emit("toy.dealt")) == "satisfied"
    assert status(Roll(screen("Tea")).wait().wait().emit("toy.dealt")) == "missing"


@pytest.mark.parametrize("event", ["toy.moved", "screen.changed"])
def test_movement_that_the_control_shares_is_no_effect(status, event):
    roll = Roll(screen()).tap(screen(piece=90), controls=[screen(piece=90)])
    assert status(roll.emit(event).wait(screen(piece=120))) == "missing"


@pytest.mark.parametrize("event", ["toy.moved", "screen.changed"])
def test_stopping_what_would_have_moved_is_an_effect(status, event):
    assert (
        status(Roll(screen()).tap(screen(), controls=[screen(piece=90)]).emit(event)) == "satisfied"
    )


def test_noise_is_no_effect(status):
    controls = [screen(piece=80), screen(piece=95)]
    roll = Roll(screen()).tap(screen(piece=90), twins=[screen(piece=70)], controls=controls)
    assert status(roll.emit("screen.changed")) == "missing"


def test_an_input_without_a_control_proves_nothing(status):
    assert status(Roll(screen()).tap(screen(piece=90), controls=[]).emit("toy.moved")) == "missing"


def test_an_effect_may_come_late_on_a_still_screen(status):
    roll = Roll(screen()).tap(screen()).emit("toy.moved").wait(screen(piece=90))
    assert status(roll) == "satisfied"


def test_one_unseen_result_is_missing_and_a_frozen_picture_fails(status):
    roll = Roll(screen("Go")).tap(screen("Go")).emit("toy.moved").wait()
    assert status(roll) == "missing"
    assert status(roll.tap(screen("Go")).emit("toy.moved")) == "failed"
    assert status(roll.tap(screen("Go on"))) == "missing"


@pytest.mark.parametrize(("after", "expected"), [(30, "satisfied"), (40, "missing")])
def test_a_refusal_needs_no_change_and_earns_no_score(status, after, expected):
    roll = Roll(screen("Score: 30")).tap(screen(f"Score: {after}"))
    assert status(roll.emit("toy.refused")) == expected
