"""The profile's events, as typed records in the order that they were heard."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from playwitness.proof.guide import example_call
from playwitness.proof.values import shorten
from playwitness.witness.reading import Reading
from playwitness.witness.reported import Reporter
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import Step
from playwitness_contracts.verdict import TesterError

Id = str | int


class Payload(BaseModel):
    """A game may add fields of its own."""

    model_config = ConfigDict(
        frozen=True, strict=True, allow_inf_nan=False, alias_generator=to_camel
    )


class Place(Payload):
    x: float
    y: float


class Shop(Payload):
    kind: Id
    cost: Annotated[float, Field(ge=0)]
    at: Place


class Recipe(Payload):
    parts: tuple[Id, Id]
    kind: Id


class Price(Payload):
    kind: Id
    reward: Annotated[float, Field(ge=0)]


class RoundStarted(Payload):
    goal: Annotated[float, Field(gt=0)]
    balance: float
    shops: tuple[Shop, ...]
    recipes: tuple[Recipe, ...]
    prices: tuple[Price, ...]
    other_income: bool
    seconds: Annotated[float, Field(gt=0)] | None = None
    order_limit: Annotated[int, Field(ge=0)] | None = None


class ItemBought(Payload):
    item_id: Id
    kind: Id
    at: Place
    balance_before: float
    balance_after: float

    @property
    def spent(self) -> float:
        return self.balance_before - self.balance_after


class ItemsMerged(Payload):
    source_ids: tuple[Id, Id]
    item_id: Id
    kind: Id
    at: Place


class ItemMoved(Payload):
    item_id: Id
    at: Place | None = None


class OrderOpened(Payload):
    order_id: Id
    kind: Id
    reward: float
    at: Place


class OrderFilled(Payload):
    order_id: Id
    item_id: Id
    balance_before: float
    balance_after: float
    income_before: float
    income_after: float

    @property
    def paid(self) -> float:
        return self.balance_after - self.balance_before

    @property
    def earned(self) -> float:
        return self.income_after - self.income_before


class OrderLost(Payload):
    order_id: Id


class Ending(Payload):
    income: float


class RoundWon(Ending):
    pass


class RoundLost(Ending):
    pass


SHAPES: dict[str, type[Payload]] = {
    "rich-business.round-started": RoundStarted,
    "rich-business.item-bought": ItemBought,
    "rich-business.items-merged": ItemsMerged,
    "rich-business.item-moved": ItemMoved,
    "rich-business.order-opened": OrderOpened,
    "rich-business.order-filled": OrderFilled,
    "rich-business.order-lost": OrderLost,
    "rich-business.round-won": RoundWon,
    "rich-business.round-lost": RoundLost,
}
MOVES = (ItemBought, ItemsMerged, OrderFilled)
"""What a player brings about."""


@dataclass(frozen=True)
class Heard[Kind: Payload]:
    event: Kind
    at: int
    """The index of the action in whose interval it came."""
    cause: int | None = None
    """The index of the input that it is attributed to. Only the roll itself has any."""


def of_kind[Kind: Payload](heard: Iterable[Heard[Payload]], kind: type[Kind]) -> list[Heard[Kind]]:
    return [Heard(h.event, h.at, h.cause) for h in heard if isinstance(h.event, kind)]


def by_input[Kind: Payload](heard: Iterable[Heard[Payload]], kind: type[Kind]) -> list[Heard[Kind]]:
    return [each for each in of_kind(heard, kind) if each.cause is not None]


def heard_in_roll(reading: Reading, profile: Profile) -> Iterator[Heard[Payload]]:
    places = {entry.action_id: index for index, entry in enumerate(reading.timeline.ledger)}
    for event in reading.timeline.events:
        if event.type in SHAPES:
            cause = None if event.input_starts_game else places.get(event.input_id or "")
            payload = _parsed(event.type, event.payload_canonical, profile)
            yield Heard(payload, places[event.action_id], cause)


def heard_in(steps: Sequence[Step], reporter: Reporter) -> Iterator[Heard[Payload]]:
    for index, step in enumerate(steps):
        for event in map(reporter.admit, step.emissions):
            if event and event.type in SHAPES:
                yield Heard(_parsed(event.type, event.payload_canonical, reporter.profile), index)


def _parsed(event_type: str, payload: str, profile: Profile) -> Payload:
    try:
        return SHAPES[event_type].model_validate_json(payload)
    except ValidationError as error:
        first = error.errors()[0]
        field = shorten(".".join(map(str, first["loc"])))
        raise TesterError(
            "event_contract_error",
            f"{event_type} is invalid at {field}: {first['msg']}. "
            f"A valid form is {example_call(profile, event_type)}",
        ) from error
