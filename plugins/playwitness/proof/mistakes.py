"""What is wrong in a file that a person wrote, and how to put it right.

No value is repeated: it may be a secret that was pasted in by mistake.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

MISSPELT = 0.8
"""How like a known name another must be to be taken for a slip, and not for the user's own."""
SLIPS = {
    r"\0": "Save the file as UTF-8",
    r"^\s*```": "Delete the lines with ```",
    r"\r(?!$)": "Save the file with Windows or Unix line ends",
    r"=\s*\[?\s*[\u2018\u2019\u201c\u201d]": 'Use straight quotes (")',
    r"[\xa0\u200b\u3000\ufeff]": "That line has an invisible or special space. Type it again",
    r"\\": "Write a path with /, or put text that has \\ in single quotes",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true or false in small letters",
    r"=\s*(?!true|false)[^\W\d]": "Put text in quotes",
}
"""What a line that is not TOML may hold, and its fix."""


def parse_toml(data: bytes) -> dict[str, Any]:
    """Raises `ValueError`, whose message goes on from the file's name."""
    try:
        text = data.decode("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise ValueError("is not UTF-8. Save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        fixes = [fix for slip, fix in SLIPS.items() if re.search(slip, line)]
        raise ValueError(". ".join([f"is not valid TOML: {error}", *fixes[:1]])) from error


def causes(error: ValidationError) -> list[ErrorDetails]:
    """Misspelt keys first. A list is not called too short because its entries were refused."""
    errors = [each for each in error.errors() if each["type"] != "too_short" or not each["input"]]
    return sorted(errors or error.errors(), key=lambda each: not is_unknown_key(each))


def is_unknown_key(error: ErrorDetails) -> bool:
    return error["type"] == "extra_forbidden"


def key_advice(model: type[BaseModel], place: Sequence[int | str]) -> str:
    """For the unknown key at the end of `place`."""
    *parents, name = place
    known = _keys_at(model, parents)
    if parents and name in model.model_fields and not nearest(str(name), known, MISSPELT):
        return "It belongs at the top level, before any table."
    close = nearest(str(name), known)
    return f"Did you mean {close}?" if close else f"The keys are: {', '.join(known)}."


def nearest(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(typed.lower(), list(known), 1, cutoff)), None)


def _keys_at(model: type[BaseModel], path: Sequence[int | str]) -> list[str]:
    """A part of the path that is no field is an index, a table's name or a union's tag."""
    models = [model]
    for part in path:
        fields = [each.model_fields[str(part)] for each in models if part in each.model_fields]
        inner = [found for field in fields for found in _models_in(field.annotation)]
        models = inner or [each for each in models if _tag(each) == part] or models
    return list(dict.fromkeys(name for each in models for name in each.model_fields))


def _tag(model: type[BaseModel]) -> object:
    field = model.model_fields.get("type")
    return field and field.default


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    is_class = get_origin(annotation) is None and isinstance(annotation, type)
    if is_class and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
