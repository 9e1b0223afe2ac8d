"""What a model is asked: its bytes on the wire, its worst-case price, and its JSON answer."""

import json
import math
import re
import struct
from base64 import b64encode
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from playwitness.models.schemas import wire_schema
from playwitness.proof.values import printable
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.models import ModelConfig, Role, Usage
from playwitness_contracts.money import exact_sum
from playwitness_contracts.verdict import TesterError

FRAMING_TOKENS = 500
"""A server adds a chat template, and its own instructions for structured output."""
TOKENS_PER_PRICE = 1_000_000
MAX_IMAGE_BYTES = 22 * 10**6
"""Of all in one question. They grow by a third on the wire, where Anthropic takes 32 MB."""

_PNG_HEADER = re.compile(rb"\x89PNG\r\n\x1a\n.{4}IHDR(.{8})", re.DOTALL)
_FENCE = re.compile(r"```json[ \t]*\r?\n(.*)\n[ \t]*```", re.DOTALL)


@dataclass(frozen=True)
class Question:
    role: Role
    system: str
    parts: tuple[str | bytes, ...]
    """Text, and PNG files, in the order that the model gets them."""
    schema: dict[str, Any]
    seed: int

    @property
    def images(self) -> tuple[bytes, ...]:
        return tuple(part for part in self.parts if isinstance(part, bytes))

    @property
    def image_hashes(self) -> tuple[str, ...]:
        return tuple(map(sha256, self.images))

    @property
    def content_hash(self) -> str:
        """Of everything but the seed. The order of a schema's properties steers a model."""
        parts = [
            {"png": sha256(part)} if isinstance(part, bytes) else printable(part)
            for part in self.parts
        ]
        return content_hash([self.role, printable(self.system), parts, json.dumps(self.schema)])


def request_body(config: ModelConfig, question: Question) -> bytes:
    """The same arguments give the same bytes."""
    build = _anthropic_body if config.api == "anthropic" else _openai_body
    body = build(config, question) | _given(temperature=config.temperature)
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()


def max_output_tokens(config: ModelConfig, question: Question) -> int:
    return int(getattr(config.max_tokens, question.role))


def input_bound(config: ModelConfig, question: Question) -> int:
    """A token is at least one byte of text. An image counts by its dimensions."""
    words = tuple(part for part in question.parts if isinstance(part, str))
    text = len(request_body(config, replace(question, parts=words)))
    return FRAMING_TOKENS + text + sum(_image_tokens(config, png) for png in question.images)


def worst_case(config: ModelConfig, question: Question) -> Decimal:
    """Raises `budget_unavailable` without a price or an estimate."""
    *input_prices, output_price = prices(config)
    return (
        input_bound(config, question) * max(input_prices)
        + max_output_tokens(config, question) * output_price
    ) / TOKENS_PER_PRICE


def cost_of(config: ModelConfig, usage: Usage) -> Decimal:
    counts = (
        usage.input_tokens,
        usage.cache_write_tokens,
        usage.cache_read_tokens,
        usage.output_tokens,
    )
    priced = zip(counts, prices(config), strict=True)
    return exact_sum(count * price for count, price in priced) / TOKENS_PER_PRICE


def prices(config: ModelConfig) -> tuple[Decimal, Decimal, Decimal, Decimal]:
    """Of input, cache writes, cache reads and output."""
    if config.price_in is None or config.price_out is None:
        raise TesterError(
            "budget_unavailable",
            f"The model {config.model} has no price, so nothing was sent. Set its price_in and "
            "price_out, per million tokens; for a free server, set both to 0.",
        )
    write, read = config.price_cache_write, config.price_cache_read
    return (
        config.price_in,
        config.price_in if write is None else write,
        config.price_in if read is None else read,
        config.price_out,
    )


def answer_json(text: str) -> object:
    """Bare JSON, or exactly one complete json fence with nothing around it. Nothing is repaired."""
    if not (text := text.strip()):
        raise ValueError("the answer is empty")
    fence = _FENCE.fullmatch(text)
    source = fence[1] if fence else text
    try:
        value = json.loads(
            source,
            object_pairs_hook=_without_repeats,
            parse_constant=_finite,
            parse_float=_finite,
            parse_int=_whole,
        )
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        if "```" in source:
            raise ValueError("the answer is not exactly one complete json fence") from error
        raise ValueError(f"the answer is not JSON: {error}") from error
    except RecursionError as error:
        raise ValueError("the answer is nested too deeply") from error
    except UnicodeEncodeError as error:
        raise ValueError("the answer holds half of a surrogate pair") from error
    return value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"the answer has the duplicate key {name!r:.80}")
        found[name] = value
    return found


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"the answer holds {text:.20}, which is not a finite number")
    return number


def _whole(text: str) -> int:
    """Canonical JSON has no larger integer, so an answer with one could not be sealed."""
    if abs(float(text)) >= 2**53:
        raise ValueError(f"the answer holds {text:.20}, which is too large a number")
    return int(text)


def _image_tokens(config: ModelConfig, png: bytes) -> int:
    if not (header := _PNG_HEADER.match(png)):
        raise TesterError(
            "budget_unavailable", "An image is not a PNG, so it has no estimate. Nothing was sent."
        )
    width, height = struct.unpack(">II", header[1])
    return max(config.image_tokens, math.ceil(width * height / config.pixels_per_token))


def _anthropic_body(config: ModelConfig, question: Question) -> dict[str, Any]:
    schema = wire_schema(question.schema, all_required=False)
    thinking: dict[str, Any] | None = {"type": config.thinking} if config.thinking else None
    if config.thinking == "budget":
        budget = getattr(config.thinking_budget, question.role)
        thinking = {"type": "enabled", "budget_tokens": budget}
    return _given(
        model=config.model,
        max_tokens=max_output_tokens(config, question),
        system=printable(question.system) or None,
        messages=[_user_message(config, question)],
        output_config=_given(
            format={"type": "json_schema", "schema": schema}, effort=config.effort
        ),
        thinking=thinking,
    )


def _openai_body(config: ModelConfig, question: Question) -> dict[str, Any]:
    schema = wire_schema(question.schema, all_required=True)
    return _given(
        model=config.model,
        **{config.max_tokens_field: max_output_tokens(config, question)},
        messages=[
            {"role": "system", "content": printable(question.system)},
            _user_message(config, question),
        ],
        response_format={
            "type": "json_schema",
            "json_schema": {"name": question.role, "strict": True, "schema": schema},
        },
        reasoning_effort=config.effort,
        seed=question.seed if config.send_seed else None,
    )


def _user_message(config: ModelConfig, question: Question) -> dict[str, Any]:
    # Anthropic refuses a blank text block.
    blocks = [_block(config, part) for part in question.parts if part.strip()]
    return {"role": "user", "content": blocks}


def _block(config: ModelConfig, part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": printable(part)}
    data = b64encode(part).decode()
    if config.api == "openai":
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
