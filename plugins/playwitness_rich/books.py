"""The books of one round, kept from its events."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from playwitness_rich.events import (
    Ending,
    Heard,
    Id,
    ItemBought,
    ItemMoved,
    ItemsMerged,
    OrderFilled,
    OrderLost,
    OrderOpened,
    Payload,
    Place,
    RoundStarted,
    RoundWon,
)

ROUNDING = 1e-6
"""Floats added in another order differ by less; any sum of money by more."""


@dataclass(frozen=True)
class Item:
    id: Id
    kind: Id
    at: Place


@dataclass
class Books:
    terms: RoundStarted
    balance: float
    income: float = 0
    spent: float = 0
    filled: int = 0
    items: dict[Id, Item] = field(default_factory=dict)
    orders: dict[Id, OrderOpened] = field(default_factory=dict)
    """Those still open, the oldest first."""
    lost: list[tuple[OrderOpened, float]] = field(default_factory=list)
    """Each with the balance at that moment."""
    ending: Ending | None = None
    departures: list[str] = field(default_factory=list)
    """Where play was kinder than the terms, which then bound nothing."""

    @property
    def is_won(self) -> bool:
        return isinstance(self.ending, RoundWon)

    @cached_property
    def costs(self) -> dict[Id, float]:
        """The least that each kind can be had for. One that cannot be made is absent."""
        costs = {each.kind: each.cost for each in sorted(self.terms.shops, key=lambda s: -s.cost)}
        for _ in self.terms.recipes:
            for recipe in self.terms.recipes:
                cost = sum(costs.get(part, math.inf) for part in recipe.parts)
                if cost < costs.get(recipe.kind, math.inf):
                    costs[recipe.kind] = cost
        return costs

    def enter(self, event: Payload) -> None:
        match event:
            case ItemBought():
                self._buy(event)
            case ItemsMerged():
                self._merge(event)
            case ItemMoved() if item := self.items.pop(event.item_id, None):
                if event.at:
                    self.items[item.id] = Item(item.id, item.kind, event.at)
            case OrderOpened():
                self._open(event)
            case OrderFilled():
                self._fill(event)
            case OrderLost() if order := self.orders.pop(event.order_id, None):
                self.lost.append((order, self.balance))
            case Ending():
                self.ending = event

    def _buy(self, event: ItemBought) -> None:
        least = self.costs.get(event.kind, math.inf)
        if event.spent < least - ROUNDING and not self.terms.other_income:
            self.departures.append("an item came cheaper than the shops say")
        self._settle(event)
        self.spent += event.spent
        self.items[event.item_id] = Item(event.item_id, event.kind, event.at)

    def _merge(self, event: ItemsMerged) -> None:
        parts = [self.items.pop(each, None) for each in event.source_ids]
        kinds = {part.kind if part else None for part in parts}
        if not any((set(r.parts), r.kind) == (kinds, event.kind) for r in self.terms.recipes):
            self.departures.append("a merge followed no recipe")
        self.items[event.item_id] = Item(event.item_id, event.kind, event.at)

    def _open(self, event: OrderOpened) -> None:
        self.orders[event.order_id] = event
        count, limit = self.filled + len(self.lost) + len(self.orders), self.terms.order_limit
        if limit is not None and count > limit:
            self.departures.append("more orders came than orderLimit")
        self._hold_to_price(event.kind, event.reward)

    def _fill(self, event: OrderFilled) -> None:
        item = self.items.pop(event.item_id, None)
        self.orders.pop(event.order_id, None)
        self._hold_to_price(item.kind if item else None, max(event.earned, event.paid))
        self._settle(event)
        self.income += event.earned
        self.filled += 1

    def _hold_to_price(self, kind: Id | None, reward: float) -> None:
        if not any(p.kind == kind and reward <= p.reward + ROUNDING for p in self.terms.prices):
            self.departures.append("an order was worth more than its price")

    def _settle(self, event: ItemBought | OrderFilled) -> None:
        if event.balance_before > self.balance + ROUNDING and not self.terms.other_income:
            self.departures.append("the balance rose without an order")
        self.balance = event.balance_after


def rounds(heard: Iterable[Heard[Payload]]) -> list[Books]:
    """A round's books close at its first ending."""
    found: list[Books] = []
    for event in (each.event for each in heard):
        if isinstance(event, RoundStarted):
            found.append(Books(event, event.balance))
        elif found and found[-1].ending is None:
            found[-1].enter(event)
    return found


def best_of(played: Iterable[Books]) -> Books | None:
    return max(played, key=lambda books: (books.is_won, books.income), default=None)


def figure(amount: float) -> str:
    return f"{amount:.2f}".rstrip("0").rstrip(".")
