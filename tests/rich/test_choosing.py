import json

from playwitness_rich.books import Books
from playwitness_rich.choosing import STRATEGIES, moves
from playwitness_rich.events import ItemBought, ItemMoved, OrderOpened, RoundStarted


def said(shape, **payload):
    return shape.model_validate_json(json.dumps(payload))


def at(x):
    return {"x": x, "y": 0}


def forge(balance, ores=(), other_income=False):
    """Two ores make a bar, two bars a sword, and two swords a bar again. A sword is ordered."""
    recipes = [("bar", "ore"), ("sword", "bar"), ("bar", "sword")]
    terms = said(
        RoundStarted,
        goal=9,
        balance=balance,
        otherIncome=other_income,
        shops=[{"kind": "ore", "cost": 1, "at": at(100)}],
        recipes=[{"kind": kind, "parts": [part, part]} for kind, part in recipes],
        prices=[],
    )
    books = Books(terms, balance)
    books.enter(said(OrderOpened, orderId=1, kind="sword", reward=9, at=at(200)))
    for x in ores:
        paid = {"balanceBefore": balance, "balanceAfter": balance}
        books.enter(said(ItemBought, itemId=x, kind="ore", at=at(x), **paid))
    return books


def first(books):
    move = next(moves(books, STRATEGIES[0]), None)
    return move and (move.verb, move.source and move.source.x, move.target.x)


def test_recipes_that_go_round_in_a_circle_still_have_a_cost():
    assert forge(4).costs == {"ore": 1, "bar": 2, "sword": 4}


def test_an_order_is_begun_only_if_it_can_be_paid_for():
    assert first(forge(4)) == first(forge(0, other_income=True)) == ("buy", None, 100)
    assert first(forge(3)) is None


def test_items_are_merged_where_they_now_are():
    books = forge(2, ores=[1, 2, 3])
    books.enter(said(ItemMoved, itemId=1))
    books.enter(said(ItemMoved, itemId=2, at=at(7)))
    assert first(books) == ("merge", 3, 7)
