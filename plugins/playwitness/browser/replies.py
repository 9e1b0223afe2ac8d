"""The shapes of the page script's replies. It shares the game's world, so none is trusted."""

import json
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from playwitness.browser.hints import Hints
from playwitness_contracts.recording import Box, CanvasSize, Emission, Receipt, ScreenText
from playwitness_contracts.verdict import TesterError


class _Sight(BaseModel):
    text: list[ScreenText] | None = None
    hints: Hints | None = None


class _Report(_Sight):
    now: float
    dragging: bool
    emissions: list[Emission]
    receipt: Receipt | None = None
    dialogs: list[str]
    notices: list[str]
    uncontrolled: list[str]
    lacking: list[str]
    drawn: list[str]
    shown: list[str]


class _Survey(_Report):
    canvases: list[CanvasSize]
    device_pixel_ratio: float


SHAPES: dict[object, TypeAdapter[Any]] = {
    "advance": TypeAdapter(_Report),
    "survey": TypeAdapter(_Survey),
    "look": TypeAdapter(_Sight),
    "screenText": TypeAdapter(list[ScreenText]),
    "showDialog": TypeAdapter(Box),
}


def read_reply(command: object, text: str) -> Any:
    reply = json.loads(text)
    try:
        if shape := SHAPES.get(command):
            shape.validate_python(reply)
    except ValidationError as error:
        raise TesterError(
            "environment_error",
            f"The page script's reply to {command} is malformed. "
            "Look for a built-in that the game replaces.",
        ) from error
    return reply
