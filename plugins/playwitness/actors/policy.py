"""Chooses the next move, from how promising each is and from what has been learnt."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from playwitness.actors.boards import board_moves
from playwitness.actors.mentions import mention_moves
from playwitness.actors.moves import Move, plain_moves
from playwitness.actors.view import Spot, View
from playwitness.vision.words import Vocabulary
from playwitness_contracts.targets import Point

TEMPERATURE = 0.45
REPEAT_COST = 1.3
"""For each time that a move was tried in the very same state."""
NEW_SPOT = 0.8
PICKING = ("named", "carried")
FOLLOW_UP = 2.0
"""After picking things out, the next tap is likely to be on another kind of control."""


class Policy:
    def __init__(self, words: Vocabulary, chance: random.Random) -> None:
        self._words, self._chance = words, chance
        self._tried: Counter[Hashable] = Counter()
        self._rewards: defaultdict[Hashable, list[float]] = defaultdict(list)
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
        ]
        crowd = Counter(offer.kind for offer in offers)

        def worth(offer: Move) -> float:
            return (
                offer.promise
                + NEW_SPOT * (not fresh.isdisjoint(offer.spots[:1]))
                + _follow_up(offer, last)
                + sum(weight * self._mean(key) for key, weight in _lessons(offer, screen))
                - REPEAT_COST * self._tried[state, offer.kind, offer.name]
                - 0.6 * TEMPERATURE * math.log(crowd[offer.kind])
                - TEMPERATURE * math.log(self._chance.expovariate(1))
            )

        chosen = max(offers, key=worth)
        self._tried[state, chosen.kind, chosen.name] += 1
        return chosen

    def learn(self, played: Move, screen: Hashable, reward: float) -> None:
        for key, _ in _lessons(played, screen):
            self._rewards[key].append(reward)

    def remember_faces(self, played: Move, view: View) -> None:
        """What a tapped spot now shows."""
        now = {spot.point: spot.looks for spot in view.spots}
        if len(played.spots) == 1 and now.get(point := played.spots[0].point) not in (
            None,
            played.spots[0].looks,
        ):
            self._faces[point] = now[point]

    def _mean(self, key: Hashable) -> float:
        """Of the latest rewards, drawn towards zero while they are few."""
        latest = self._rewards[key][-6:] if key in self._rewards else []
        return sum(latest) / (len(latest) + 1)


def _lessons(offer: Move, screen: Hashable) -> Sequence[tuple[Hashable, float]]:
    return (
        ((screen, offer.kind, offer.name), 1.6),
        ((offer.kind, offer.name), 0.6),
        ((screen, offer.kind), 1.2),
        (offer.kind, 0.6),
        ((screen, offer.end), 1.0 if offer.end else 0),
        (offer.end, 1.0 if offer.end else 0),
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
