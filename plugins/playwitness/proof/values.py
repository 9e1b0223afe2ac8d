"""JSON values in event payloads: finding, comparing, testing and quoting them."""

import json
import math
import operator
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from jsonpointer import JsonPointer

from playwitness_contracts.events import Event
from playwitness_contracts.obligations import EventMatch, Predicate

ABSENT: Any = object()
"""What a pointer that leads nowhere gives."""

PARSED_PAYLOADS = 4096  # The explorer asks about the same few hundred events again and again.
MAX_QUOTE_CHARS = 160  # Enough to recognise a value, and a whole board does not flood a message.

Scalar = tuple[bool, str | int | float]
"""A scalar as a dictionary key. The flag keeps `true` apart from `1`."""

_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_IN_WORDS = {
    "equals": "is",
    "one_of": "is one of",
    "gt": ">",
    "gte": ">=",
    "lt": "<",
    "lte": "<=",
}
_parse = lru_cache(maxsize=PARSED_PAYLOADS)(json.loads)


@cache
def _parts(pointer: str) -> list[str]:
    return list(JsonPointer(pointer).parts)


def resolve_pointer(payload: Any, pointer: str) -> Any:
    """Unlike the library's own walk, this never indexes into a string or past an array's end."""
    value = payload
    for part in _parts(pointer):
        if isinstance(value, dict):
            value = value.get(part, ABSENT)
        elif isinstance(value, list) and _ARRAY_INDEX.fullmatch(part) and int(part) < len(value):
            value = value[int(part)]
        else:
            return ABSENT
    return value


def value_at(event: Event, pointer: str | None) -> Any:
    """The result is shared between callers, and must not be changed."""
    return resolve_pointer(_parse(event.payload_canonical), pointer) if pointer else ABSENT


def is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def scalar_at(event: Event, pointer: str | None) -> Scalar | None:
    """None for an object, an array, null or no value: none of them can tie two events together."""
    value = value_at(event, pointer)
    return (isinstance(value, bool), value) if isinstance(value, str | int | float) else None


def same(left: Any, right: Any) -> bool:
    """Deep JSON equality: `1` is `1.0`, and is not `true`."""
    if left != right:
        return False
    if isinstance(left, dict):
        return all(same(value, right[key]) for key, value in left.items())
    if isinstance(left, list):
        return all(map(same, left, right, strict=True))
    return isinstance(left, bool) == isinstance(right, bool)


def holds(predicate: Predicate, event: Event) -> bool:
    values = [value_at(event, path) for path in predicate.paths]
    if ABSENT in values:
        return False
    match predicate.op, predicate.value:
        case "exists", _:
            return values[0] is not None
        case "equals", wanted:
            return same(values[0], wanted)
        case "one_of", list(options):
            return any(same(values[0], option) for option in options)
        case "changed", _:
            return not same(*values)
        case "increased", _:
            return all(map(is_number, values)) and values[1] > values[0]
        case op, bound:
            return is_number(values[0]) and _ORDERINGS[op](values[0], bound)


def matches(wanted: EventMatch, event: Event) -> bool:
    return event.type == wanted.type and all(holds(each, event) for each in wanted.predicates)


def describe(predicate: Predicate) -> str:
    """The condition in words, such as `score >= 0`."""
    names = [path.removeprefix("/") for path in predicate.paths]
    if predicate.op == "exists":
        return f"{names[0]} is given"
    if predicate.op == "changed":
        return f"{names[1]} differs from {names[0]}"
    if predicate.op == "increased":
        return f"{names[1]} > {names[0]}"
    return f"{names[0]} {_IN_WORDS[predicate.op]} {quote(predicate.value)}"


def printable(text: str) -> str:
    """A lone surrogate cannot be hashed or written, so it is spelt out."""
    return text.encode("utf-8", "backslashreplace").decode()


def shorten(text: str) -> str:
    return printable(text if len(text) <= MAX_QUOTE_CHARS else f"{text[:MAX_QUOTE_CHARS]}...")


def quote(value: Any) -> str:
    """A game's value, as data in a message."""
    return "nothing" if value is ABSENT else shorten(json.dumps(value, ensure_ascii=False))
