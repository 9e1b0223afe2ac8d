"""Reading what people type: TOML files, window sizes and walkthrough actions."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError
from pydantic_core import ErrorDetails

from playwitness.intake.errors import UsageError
from playwitness.proof.mistakes import causes, is_unknown_key, key_advice, parse_toml
from playwitness.proof.values import printable
from playwitness_contracts.actions import MIN_QUANTUM_MS, QUANTUM_MS, Action, Wait
from playwitness_contracts.base import Record
from playwitness_contracts.obligations import spelt
from playwitness_contracts.recording import DESKTOP, MOBILE, Viewport

MAX_WAIT_MS = 60_000
"""One typed wait becomes many actions. A minute is longer than any loading screen."""
MAX_TEXT = 20_000
"""A brief is sealed with every run and shown to the judges."""

ACTION_FORMS = "tap X Y, drag X Y X2 Y2, move X Y, key NAME, type TEXT, scroll down or wait MS"
_POINT_FIELDS = {"tap": ("x", "y"), "move": ("x", "y"), "drag": ("x", "y", "to_x", "to_y")}
IN_PLAIN_WORDS = {
    "missing": "is missing. Add it",
    "tuple_type": "takes a list. Write it as [...], or name each of its tables as [[...]]",
    "model_type": "takes a table of keys",
    "union_tag_not_found": 'has no key called type. Write one, such as type = "tap"',
}
"""Where pydantic speaks of Python."""


def read_toml(data: bytes, where: str) -> dict[str, Any]:
    try:
        return parse_toml(data)
    except ValueError as error:
        raise UsageError(f"{where} {error}.") from error


def validated[Parsed: Record](model: type[Parsed], values: dict[str, Any], where: str) -> Parsed:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # Not chained: pydantic's error repeats the value, which may be a key put in by mistake.
        raise UsageError(f"{where}: {_explain(causes(error)[0], model)}") from None


def refuse_misnamed(name: str, beside: Collection[str], where: str) -> None:
    """An optional file would otherwise be passed over in silence, and on some systems only."""
    # Notepad adds .txt, and Windows hides that.
    near = [each for each in beside if each.lower() in (name, f"{name}.txt")]
    if near and name not in near:
        raise UsageError(f"{near[0]} in {where} is not read. Rename it to {name}.")


def waits(ms: int) -> list[Wait]:
    """A delay of any length, as the fewest waits that add up to it."""
    if not MIN_QUANTUM_MS <= ms <= MAX_WAIT_MS:
        raise ValueError(f"a wait takes {MIN_QUANTUM_MS} to {MAX_WAIT_MS} ms, not {ms}")
    count = -(-ms // QUANTUM_MS)
    return [Wait(ms=(ms + index) // count) for index in range(count)]


def _explain(error: ErrorDetails, model: type[Record]) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    if is_unknown_key(error):
        return f"{key} is not a known key. {key_advice(model, error['loc'])}"
    if error["type"] in IN_PLAIN_WORDS:
        return f"{key} {IN_PLAIN_WORDS[error['type']]}."
    return f"{key}: {error['msg'].removeprefix('Value error, ')}."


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


def _path(value: Any) -> Any:
    """A path that was typed on Windows has backslashes, and TOML reads some of them as escapes."""
    if not isinstance(value, str):
        return value
    if re.search(r"[\x00-\x1f]", value):
        raise ValueError("it has a control character, as \\t or \\n gives. Write the path with /")
    return value.replace("\\", "/")


TypedPath = Annotated[Path, BeforeValidator(_path)]
PathText = Annotated[str, BeforeValidator(_path)]
TypedHash = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_lower=True),
    spelt("[0-9a-f]{64}", "write the file's SHA-256, as sha256sum prints it"),
]
TypedViewport = Annotated[Viewport, BeforeValidator(_viewport)]
Walkthrough = Annotated[tuple[Action, ...], BeforeValidator(_walkthrough)]
TypedText = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_text)]
