"""What to do next in a round, from its books alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from playwitness_rich.books import Books, Item
from playwitness_rich.events import Id, OrderOpened, Place

MAX_RECIPE_DEPTH = 8
"""Deeper than this takes hundreds of inputs for one order."""
MAX_RECIPES_TRIED = 2
"""The cheapest for each kind. Trying all takes time that grows as their number to the depth."""


@dataclass(frozen=True)
class Move:
    verb: Literal["buy", "merge", "fill"]
    target: Place
    source: Place | None = None


@dataclass(frozen=True)
class Way:
    """How to come by one item, from what is on the board."""

    cost: float
    moves: int
    first: Move | None = None
    item: Item | None = None
    """If it is there already."""
    uses: frozenset[Id] = field(default_factory=frozenset)


Strategy = Callable[[int, OrderOpened, Way], float]
"""Ranks an order, given its place in the queue. The highest is worked on first."""

STRATEGIES: tuple[Strategy, ...] = (
    lambda _, order, way: order.reward / (way.moves + 1),
    lambda _, order, way: (order.reward - way.cost) / (way.cost + 1),
    lambda place, *_: -place,
    lambda place, _, way: -way.moves + place / 100,
)
"""The quickest income, the best margin, the oldest order, and the least work."""


def moves(books: Books, strategy: Strategy) -> Iterator[Move]:
    """The best first. The later ones are for when the game refuses it, as on a full board."""
    ways = [
        (strategy(place, order, way), order, way)
        for place, order in enumerate(books.orders.values())
        if (way := _way(books, order.kind, frozenset(), ()))
        and (way.cost <= books.balance or books.terms.other_income)
    ]
    for _, order, way in sorted(ways, key=lambda each: (each[2].item is None, -each[0])):
        yield way.first or Move("fill", order.at, way.item.at if way.item else None)
    recipes = [set(recipe.parts) for recipe in books.terms.recipes]
    for a, b in combinations(books.items.values(), 2) if ways else ():
        if {a.kind, b.kind} in recipes:
            yield Move("merge", b.at, a.at)


def _way(books: Books, kind: Id, taken: frozenset[Id], above: tuple[Id, ...]) -> Way | None:
    """The cheapest. `above` holds the kinds that this one is wanted for."""
    for item in books.items.values():
        if item.kind == kind and item.id not in taken:
            return Way(0, 0, item=item, uses=frozenset({item.id}))
    ways = [Way(s.cost, 1, Move("buy", s.at)) for s in books.terms.shops if s.kind == kind]
    if kind not in above and len(above) < MAX_RECIPE_DEPTH:
        recipes = [each for each in books.terms.recipes if each.kind == kind]
        recipes.sort(key=lambda each: sum(books.costs.get(part, math.inf) for part in each.parts))
        del recipes[MAX_RECIPES_TRIED:]
        ways += filter(None, (_merging(books, r.parts, taken, (*above, kind)) for r in recipes))
    return min(ways, key=lambda way: (way.cost, way.moves), default=None)


def _merging(
    books: Books, parts: tuple[Id, Id], taken: frozenset[Id], above: tuple[Id, ...]
) -> Way | None:
    a = _way(books, parts[0], taken, above)
    b = a and _way(books, parts[1], taken | a.uses, above)
    if a is None or b is None:
        return None
    first = Move("merge", b.item.at, a.item.at) if a.item and b.item else a.first or b.first
    return Way(a.cost + b.cost, a.moves + b.moves + 1, first, uses=a.uses | b.uses)
