import pytest

from playwitness.proof.agreements import disagreement
from tests.support.scripted import built_in, ev, script


def check(genre, *events):
    played, _ = script(("tap", *events))
    return disagreement(built_in().select(genre), played, played[-1])


def choice(name, node):
    return ev("narrative.choice-committed", {"storyId": "s", "choiceId": name, "nodeBefore": node})


def ending(*path):
    return ev("narrative.ending-reached", {"storyId": "s", "choicePath": path})


def served(order, before, after, day=1):
    money = {"revenueBefore": before, "revenueAfter": after, "success": after != before}
    return ev("sim-business.order-served", {"dayId": day, "orderId": order, **money})


def settled(orders, revenue, day=1):
    return ev(
        "sim-business.day-settled", {"dayId": day, "ordersServed": orders, "revenue": revenue}
    )


A, B, C, D = choice("a", "shore"), choice("b", "cave"), choice("c", "cave"), choice("d", "shore")
DAY = (served(1, 0, 10), served(2, 10, 10), served(3, 10, 25))


@pytest.mark.parametrize(
    ("events", "agrees"),
    [
        ([A, B, ending("a", "b")], True),
        ([A, B, ending("b", "a")], False),
        ([A, B, ending("b")], False),
        ([A, B, ending("a", "b", "z")], False),
        ([A, B, ev("narrative.ending-reached", {"storyId": "s"})], False),
        ([A, B, ending("a", "b"), ending("a", "b")], True),
        ([A, B, ending("a", "b"), D, ending("d")], True),
        ([A, B, ending("a", "b"), D, ending("a", "b", "d")], False),
        ([A, D, B, ending("d", "b")], True),
        ([A, B, C, ending("a", "b", "c")], True),
        ([A, B, ending("a", "b"), C, ending("a", "c")], True),
    ],
)
def test_an_endings_path_is_the_choices_of_its_playthrough(events, agrees):
    assert (check("narrative", *events) is None) == agrees


@pytest.mark.parametrize(
    ("events", "agrees"),
    [
        ([*DAY, settled(2, 25)], True),
        ([*DAY, settled(3, 25)], False),
        ([*DAY, settled(1, 15)], False),
        ([*DAY, settled(2, "25")], False),
        ([served(1, 0, 1), settled(True, 1)], False),
        ([*DAY, settled(2, 25), served(4, 25, 30, day=2), settled(1, 5, day=2)], True),
        ([*DAY, settled(2, 25), served(4, 25, 30, day=2), settled(1, 30, day=2)], False),
        ([*DAY, served(4, 0, 7), settled(1, 7)], True),
        ([served(1, 0, 0.1), served(2, 0.1, 0.1 + 0.2), settled(2, 0.3)], True),
        ([served(1, 0, 0.1), settled(1, 0.11)], False),
        ([served(1, 0, "lots"), settled(1, 5)], False),
    ],
)
def test_a_settlement_adds_up_to_its_own_days_orders(events, agrees):
    assert (check("sim-business", *events) is None) == agrees


def test_a_disagreement_gives_both_figures():
    assert check("sim-business", *DAY, settled(2, 99)) == (
        "sim-business.day-settled (event 4) has 99 as revenue, "
        "but the sim-business.order-served events before it give 25"
    )


def test_later_events_are_not_counted():
    events, _ = script(("tap", *DAY, settled(2, 25), served(4, 25, 30)))
    assert disagreement(built_in().select("sim-business"), events, events[3]) is None
