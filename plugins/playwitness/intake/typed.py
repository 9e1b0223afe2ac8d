"""Reading what people type: TOML files, window sizes and walkthrough actions."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from playwitness.intake.errors import UsageError
from playwitness.proof.values import printable
from playwitness_contracts.actions import MIN_QUANTUM_MS, QUANTUM_MS, Action, Wait
from playwitness_contracts.base import Record
from playwitness_contracts.recording import DESKTOP, MOBILE, Viewport

MAX_WAIT_MS = 60_000
"""One typed wait becomes many actions. A minute is longer than any loading screen."""
MAX_TEXT = 20_000
"""A brief is sealed with every run and shown to the judges."""

ACTION_FORMS = "tap X Y, drag X Y X2 Y2, move X Y, key NAME, type TEXT, scroll down or wait MS"
_POINT_FIELDS = {"tap": ("x", "y"), "move": ("x", "y"), "drag": ("x", "y", "to_x", "to_y")}

Parsed = TypeVar("Parsed", bound=Record)


def read_toml(data: bytes, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{where} is not UTF-8. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{where} is not valid TOML: {error}.") from error


def validated(model: type[Parsed], values: dict[str, Any], where: str) -> Parsed:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # Not chained: pydantic's error repeats the value, which may be a key put in by mistake.
        raise UsageError(f"{where}: {_explain(error.errors()[0], model)}") from None


def waits(ms: int) -> list[Wait]:
    """A delay of any length, as the fewest waits that add up to it."""
    if not MIN_QUANTUM_MS <= ms <= MAX_WAIT_MS:
        raise ValueError(f"a wait takes {MIN_QUANTUM_MS} to {MAX_WAIT_MS} ms, not {ms}")
    count = -(-ms // QUANTUM_MS)
    return [Wait(ms=(ms + index) // count) for index in range(count)]


def _explain(error: ErrorDetails, model: type[Record]) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ')}."
    *parents, name = error["loc"]
    known = _keys_at(model, parents)
    if close := get_close_matches(str(name).lower(), known, n=1):
        return f"{key} is not a known key. Did you mean {close[0]}?"
    return f"{key} is not a known key. The keys are: {', '.join(known)}."


def _keys_at(model: type[Record], path: Sequence[int | str]) -> list[str]:
    """A part of the path that is no field is an index, a table's name or a union's tag."""
    models = [model]
    for part in path:
        fields = [each.model_fields[str(part)] for each in models if part in each.model_fields]
        models = [found for field in fields for found in _records_in(field.annotation)] or models
    return list(dict.fromkeys(name for each in models for name in each.model_fields))


def _records_in(annotation: Any) -> Iterator[type[Record]]:
    if (
        get_origin(annotation) is None
        and isinstance(annotation, type)
        and issubclass(annotation, Record)
    ):
        yield annotation
    for argument in get_args(annotation):
        yield from _records_in(argument)


def _viewport(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 2:
        return {"width": value[0], "height": value[1]}
    if not isinstance(value, str):
        return value
    if size := re.fullmatch(r"(\d+) *[x×] *(\d+)( +touch)?", text := value.strip().lower()):
        return {"width": size[1], "height": size[2], "touch": bool(size[3])}
    if text in ("desktop", "mobile"):
        return DESKTOP if text == "desktop" else MOBILE
    raise ValueError(f"{value!r} is not a size; write desktop, mobile, 1280x720 or 390x844 touch")


def _walkthrough(value: Any) -> Any:
    steps = value.splitlines() if isinstance(value, str) else value
    if not isinstance(steps, list):
        return steps
    return [
        each for step in steps for each in (_actions(step) if isinstance(step, str) else [step])
    ]


def _actions(line: str) -> list[Any]:
    if not line.strip():
        return []
    verb, rest, *_ = *line.split(maxsplit=1), ""
    words = rest.replace(",", " ").split()
    match verb := verb.lower():
        case "tap" | "move" | "drag" if len(words) == len(_POINT_FIELDS[verb]):
            return [{"type": verb, **dict(zip(_POINT_FIELDS[verb], words, strict=True))}]
        case "key" if rest:
            return [{"type": "key", "keys": rest.split()}]
        case "type" if rest:
            return [{"type": "text", "text": rest.rstrip()}]
        case "scroll" if len(words) == 1:
            return [{"type": "scroll", "direction": words[0].lower()}]
        case "wait" if delay := re.fullmatch(r"(?:(\d+) *(?:ms)?)?", rest.strip()):
            return waits(int(delay[1] or QUANTUM_MS))
    raise ValueError(f"{line.strip()!r} is not an action; write {ACTION_FORMS}")


def _text(value: Any) -> Any:
    """A brief that was cut in the middle of an emoji still has to be hashed."""
    return printable(value) if isinstance(value, str) else value


TypedViewport = Annotated[Viewport, BeforeValidator(_viewport)]
Walkthrough = Annotated[tuple[Action, ...], BeforeValidator(_walkthrough)]
TypedText = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_text)]
