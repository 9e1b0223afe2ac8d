"""Chooses the next move, from how promising each is and from what has been learnt."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from playwitness.actors.arrangements import row_moves, trace_moves
from playwitness.actors.boards import board_moves
from playwitness.actors.mentions import mention_moves
from playwitness.actors.moves import Move, plain_moves
from playwitness.actors.view import Spot, View
from playwitness.vision.pictures import Pictures
from playwitness.vision.words import Vocabulary
from playwitness_contracts.targets import Point

TEMPERATURE = 0.45
REPEAT_COST = 1.3
"""For each time that a move was tried in the very same state."""
DUD_COST = 0.9
"""For each move of its kind in a row that did nothing on this screen."""
NO_EFFECT = -1.2
NEW_SPOT = 0.8
RECIPE_PROMISE = 2.8
MAX_RECIPE_ACTIONS = 16
PICKING = ("named", "carried")
FOLLOW_UP = 2.0
"""After picking things out, the next tap is likely to be on another kind of control."""


class Policy:
    def __init__(self, words: Vocabulary, pictures: Pictures, chance: random.Random) -> None:
        self._words, self._pictures, self._chance = words, pictures, chance
        self._recipes: dict[Hashable, Move] = {}
        self._tried: Counter[Hashable] = Counter()
        self._rewards: defaultdict[Hashable, list[float]] = defaultdict(list)
        self._duds: Counter[Hashable] = Counter()
        self._faces: dict[Point, str] = {}

    def choose(
        self, view: View, state: Hashable, screen: Hashable, before: View | None, last: Move | None
    ) -> Move:
        known = {(spot.name, spot.label[:2]) for spot in (before or view).spots}
        fresh = {spot for spot in view.spots if (spot.name, spot.label[:2]) not in known}
        if len(fresh) > len(view.spots) / 2:
            fresh = set()
        offers = [
            *plain_moves(view, self._words, fresh, self._chance),
            *mention_moves(view, self._words),
            *board_moves(view, self._faces, self._chance),
            *row_moves(view, self._words, self._chance),
            *trace_moves(view, self._words, self._pictures),
            *filter(None, [self._recipes.get(_places(view))]),
        ]
        crowd = Counter(offer.kind for offer in offers)

        def worth(offer: Move) -> float:
            return (
                offer.promise
                + NEW_SPOT * (not fresh.isdisjoint(offer.spots[:1]))
                + _follow_up(offer, last)
                + sum(weight * self._mean(key) for key, weight in _lessons(offer, screen))
                - DUD_COST * self._duds[screen, offer.kind] / math.sqrt(min(crowd[offer.kind], 9))
                - REPEAT_COST * self._tried[state, offer.kind, offer.name]
                - 0.6 * TEMPERATURE * math.log(crowd[offer.kind])
                - TEMPERATURE * math.log(self._chance.expovariate(1))
            )

        chosen = max(offers, key=worth)
        self._tried[state, chosen.kind, chosen.name] += 1
        return chosen

    def learn(self, played: Move, screen: Hashable, reward: float) -> None:
        kind = screen, played.kind
        self._duds[kind] = self._duds[kind] + 1 if reward == NO_EFFECT else 0
        for key, _ in _lessons(played, screen):
            self._rewards[key].append(reward)

    def remember_recipe(self, view: View, moves: Sequence[Move]) -> None:
        """These moves led from this view to a success, and may do so again where it recurs."""
        actions = tuple(planned for each in moves for planned in each.actions)
        if len(moves) > 1 and len(actions) <= MAX_RECIPE_ACTIONS:
            self._recipes[_places(view)] = Move("again", "", actions, RECIPE_PROMISE)

    def remember_faces(self, played: Move, view: View) -> None:
        """What a tapped spot now shows."""
        now = {spot.point: spot.looks for spot in view.spots}
        if len(played.spots) == 1 and now.get(point := played.spots[0].point) not in (
            None,
            played.spots[0].looks,
        ):
            self._faces.pop(point, None)
            self._faces[point] = now[point]

    def _mean(self, key: Hashable) -> float:
        """Of the latest rewards, drawn towards zero while they are few."""
        latest = self._rewards[key][-6:] if key in self._rewards else []
        return sum(latest) / (len(latest) + 1)


def _places(view: View) -> Hashable:
    return frozenset(spot.point for spot in view.spots if spot.kind in ("button", "handle", "cell"))


def _lessons(offer: Move, screen: Hashable) -> Sequence[tuple[Hashable, float]]:
    return (
        ((screen, offer.kind, offer.name), 1.6),
        ((offer.kind, offer.name), 0.6),
        ((screen, offer.kind), 1.2),
        (offer.kind, 0.6),
        ((screen, offer.end), 1.0 if offer.end else 0),
        (offer.end, 1.0 if offer.end else 0),
        # Things that can be picked up tend to lie in one row.
        (
            ("from row", offer.spots[0].point[1] // 20) if offer.end else None,
            2.0 if offer.end else 0,
        ),
    )


def _follow_up(offer: Move, last: Move | None) -> float:
    if last is None or last.kind not in PICKING or not offer.spots:
        return 0.0
    if offer.kind in PICKING and offer.spots == last.spots:
        return -2 * FOLLOW_UP
    is_sibling = any(_same_size(offer.spots[0], each) for each in last.spots)
    return -FOLLOW_UP if is_sibling else FOLLOW_UP * (offer.kind not in PICKING)


def _same_size(a: Spot, b: Spot) -> bool:
    return abs(a.box[2] - b.box[2]) < 6 and abs(a.box[3] - b.box[3]) < 6
