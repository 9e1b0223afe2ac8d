"""Checks the structure of a model's answer. The resolver checks its meaning."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from playwitness.models.question import answer_json
from playwitness_contracts.selection import FORMS, ActorSelection, ProtocolError

MAX_TOLD_FAULTS = 3
"""A wrong reference fails as each kind of reference, and the first faults say enough."""


def parse_selection(
    text: str, forms: Mapping[str, type[ActorSelection]] = FORMS
) -> ActorSelection | ProtocolError:
    try:
        answer = answer_json(text)
    except ValueError:
        return ProtocolError(code="invalid_json", message="Answer with one JSON object only.")
    match answer:
        case {"selection": {"type": str(kind)} as selection, **rest} if not rest:
            if kind in forms:
                return _validated(forms[kind], json.dumps(selection))
            message = f"`type` must be one of: {', '.join(forms)}."
            code = "wrong_scene" if kind in FORMS else "invalid_selection"
            return ProtocolError(code=code, message=message)
    message = "The answer must have the one field `selection`: an object with a `type`."
    return ProtocolError(code="invalid_selection", message=message)


def _validated(form: type[ActorSelection], selection: str) -> ActorSelection | ProtocolError:
    try:
        return form.model_validate_json(selection, strict=True)
    except ValidationError as error:
        faults = dict.fromkeys(
            _told(each["type"], each["loc"], each["msg"]) for each in error.errors()
        )
        return ProtocolError(
            code="invalid_selection", message=" ".join(list(faults)[:MAX_TOLD_FAULTS])
        )


def _told(kind: str, place: tuple[int | str, ...], message: str) -> str:
    if kind == "extra_forbidden":  # Its name is the model's own text.
        place, message = place[:-1], "It has a field that its form does not"
    return f"{'.'.join(map(str, ('selection', *place)))}: {message}."
