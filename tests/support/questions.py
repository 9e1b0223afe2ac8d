"""A small question whose schema has everything that the APIs are particular about."""

import io
from typing import Annotated, Literal

from PIL import Image
from pydantic import BaseModel, Field

from playwitness.models.question import Question


class Tap(BaseModel):
    type: Literal["tap"]
    at: tuple[int, int]


class Wait(BaseModel):
    type: Literal["wait"]
    ms: Annotated[int, Field(ge=16, lt=2**53)] = 600


class Move(BaseModel):
    title: Annotated[str, Field(max_length=40, description="Why.")]
    action: Annotated[Tap | Wait, Field(discriminator="type")]
    then: Annotated[Wait, Field(description="Afterwards.")]
    minimum: str | None = None


def png(width, height):
    file = io.BytesIO()
    Image.new("1", (width, height)).save(file, "PNG")
    return file.getvalue()


QUESTION = Question("judge", "Be fair.", ("得分?", png(8, 8), "Well?"), Move.model_json_schema(), 7)
