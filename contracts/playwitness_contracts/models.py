"""The settings of a model, and the records of calling one and paying for it."""

import re
from decimal import Decimal
from ipaddress import ip_address
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.money import Money, exact_sum
from playwitness_contracts.verdict import Verdict

Role = Literal["actor", "judge", "reader"]
Api = Literal["anthropic", "openai"]

Price = Annotated[Decimal, Field(ge=0, lt=10**6, decimal_places=10)]
"""Per million tokens. Bounded, so that a price times `Tokens` is exact and is `Money`."""
Tokens = Annotated[int, Field(ge=0, lt=10**10, strict=True)]
TokenLimit = Annotated[int, Field(gt=0, lt=10**8)]

MIN_THINKING_BUDGET = 1024
"""Anthropic refuses a smaller one."""


class MaxTokens(Record):
    """Thinking counts towards these, so smaller ones can end with thinking and no text."""

    actor: TokenLimit = 20_000
    judge: TokenLimit = 10_000
    reader: TokenLimit = 10_000


class ThinkingBudget(Record):
    actor: TokenLimit = 4000
    judge: TokenLimit = 2000
    reader: TokenLimit = 2000


def _for_every_role(value: Any) -> Any:
    return dict.fromkeys(get_args(Role), value) if isinstance(value, int | float | str) else value


class ModelConfig(Record):
    """A `[models.NAME]` table. It says where the key is, and never holds it."""

    model_config = ConfigDict(hide_input_in_errors=True)

    api: Api
    base_url: str
    model: Annotated[str, Field(min_length=1)]
    key_env: str | None = None
    key_file: str | None = None
    price_in: Price | None = None
    price_out: Price | None = None
    price_cache_write: Price | None = None
    price_cache_read: Price | None = None
    max_tokens: Annotated[MaxTokens, BeforeValidator(_for_every_role)] = MaxTokens()
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] = "max_completion_tokens"
    thinking: Literal["budget", "adaptive", "disabled"] | None = None
    """Each model takes only some of these, so by default none is sent."""
    thinking_budget: Annotated[ThinkingBudget, BeforeValidator(_for_every_role)] = ThinkingBudget()
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    send_seed: bool = False
    timeout_seconds: Annotated[float, Field(gt=0, le=86_400)] = 300
    backoff_seconds: Annotated[float, Field(ge=0, le=60)] = 2
    max_images: Annotated[int, Field(gt=0, le=1000)] = 20
    """Above 20, Anthropic lowers the largest size of an image."""
    image_tokens: TokenLimit = 1600
    """The least that is reserved for an image: some servers enlarge small ones."""
    pixels_per_token: TokenLimit = 400
    """Anthropic counts about 750, and OpenAI's densest patches about 416."""

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        url = url.strip().rstrip("/")
        if re.search("[@?#]", url):
            raise ValueError(
                "it holds a user name, a query or a fragment. Remove that; "
                "a key belongs in the variable that key_env names"
            )
        if not _is_address(url):
            raise ValueError("write an http or https address, as in http://127.0.0.1:8000/v1")
        return url

    @field_validator("key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch("[A-Z_][A-Z0-9_]*", name):
            raise ValueError("write the variable's name in capitals, as in MY_KEY, never the key")
        return name

    @field_validator("key_file")
    @classmethod
    def _is_a_full_path(cls, path: str | None) -> str | None:
        if path is not None and not re.fullmatch(r"(~?/|[A-Za-z]:)[^\0]+", path):
            raise ValueError("write a full path outside the project, as in ~/.config/model.key")
        return path

    @model_validator(mode="after")
    def _keeps_the_key_private(self) -> Self:
        in_clear = urlsplit(self.base_url).scheme == "http" and not self.is_loopback
        if in_clear and (self.key_env or self.key_file):
            raise ValueError("the key would cross the network unencrypted. Use https in base_url")
        return self

    @model_validator(mode="after")
    def _suits_its_api(self) -> Self:
        if self.api == "openai" and self.thinking:
            raise ValueError('thinking is for api = "anthropic". Set effort instead')
        if self.api == "anthropic" and self.send_seed:
            raise ValueError('api = "anthropic" takes no seed. Remove send_seed')
        for role, budget in self.thinking_budget if self.thinking == "budget" else ():
            if not MIN_THINKING_BUDGET <= budget < getattr(self.max_tokens, role):
                raise ValueError(
                    f"thinking_budget.{role} must be at least {MIN_THINKING_BUDGET} "
                    f"and below max_tokens.{role}"
                )
        return self


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and parts.scheme in ("http", "https") and bool(re.fullmatch("[!-~]+", url))


class CostCaps(Record):
    """The `[cost]` table. The currency is a label: prices and caps must be in the same one."""

    currency: str = "USD"
    roll: Money = Decimal("1.5")
    chain: Money = Decimal(15)
    batch: Money = Decimal(75)


class Usage(Record):
    """The four billed counts do not overlap."""

    input_tokens: Tokens
    output_tokens: Tokens
    cache_write_tokens: Tokens = 0
    cache_read_tokens: Tokens = 0
    thinking_tokens: Tokens | None = None
    """The part of `output_tokens` that was thinking, if the server said."""

    @property
    def all_input_tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens


class Attempt(Record):
    """One HTTP request. What the server did not say is None."""

    request_bytes: int
    request_hash: Hash
    started_at: str
    latency_ms: int
    status: int | None = None
    retryable: bool = False
    backoff_ms: int = 0
    """The wait before the next attempt."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Of the response, and only those on an allowlist."""
    response_file: str | None = None
    response_hash: Hash | None = None
    error: str | None = None
    request_id: str | None = None
    response_id: str | None = None
    model: str | None = None
    created: int | None = None
    fingerprint: str | None = None
    finish_reason: str | None = None
    usage: Usage | None = None


class Settlement(Record):
    """What became of one reserved amount."""

    basis: Literal["usage", "unbilled", "held"]
    """`held`: nobody knows what was billed, so the worst case counts."""
    reserved: Money
    charged: Money
    released: Money

    @model_validator(mode="after")
    def _releases_the_remainder(self) -> Self:
        if self.released != max(self.reserved - self.charged, Decimal(0)):
            raise ValueError("released is not what remains of reserved after charged")
        return self


class CostReservation(Record):
    """One call's share of a reservation. Calls reserved together have one id."""

    reservation_id: str
    slot: int
    ledger_version: Literal[1] = 1
    pricing_snapshot_hash: Hash
    currency: str
    request_bytes: int
    input_bound: int
    max_output_tokens: int
    reserved_amount: Money
    retry_reserved_amount: Money
    status: Literal["settled", "held"]
    settlements: tuple[Settlement, ...]

    @model_validator(mode="after")
    def _settles_everything(self) -> Self:
        settled = exact_sum(settlement.reserved for settlement in self.settlements)
        if settled != exact_sum([self.reserved_amount, self.retry_reserved_amount]):
            raise ValueError("the settlements do not cover what was reserved")
        return self


class Call(Record):
    """One question to one model, with its retries. It has either `text` or `error`."""

    role: Role
    name: str
    """The NAME of `[models.NAME]`."""
    model: str
    content_hash: Hash
    request_hash: Hash
    image_hashes: tuple[Hash, ...]
    attempts: tuple[Attempt, ...]
    text: str | None
    error: Verdict | None
    usage: Usage | None
    """Of the last attempt."""
    cost: Money
    """Exact, and with whatever stays held."""
    latency_ms: int
    reservation: CostReservation
