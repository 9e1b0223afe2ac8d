"""The base of every record, and the one way that records become bytes and hashes."""

import hashlib
from typing import Annotated, Any

import rfc8785
from pydantic import BaseModel, ConfigDict, Field

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Record(BaseModel):
    """Immutable, and strict about unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def canonical_json(value: Any) -> bytes:
    """RFC 8785 bytes of a record or a plain JSON value."""
    return rfc8785.dumps(value.model_dump(mode="json") if isinstance(value, BaseModel) else value)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_hash(value: Any) -> str:
    return sha256(canonical_json(value))


def derive_seed(*parts: str | int) -> int:
    """A 31-bit seed that differs whenever any part does."""
    return int(content_hash(list(parts))[:8], 16) >> 1
