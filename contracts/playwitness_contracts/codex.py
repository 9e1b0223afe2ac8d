"""The settings of Codex as a writer."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from playwitness_contracts.base import Record
from playwitness_contracts.models import ModelConfig, Price

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY_ENV = "OPENAI_API_KEY"

Text = Annotated[str, Field(pattern=r"^[^\x00]+$")]


class CodexSettings(Record):
    """The `[writer.codex]` table. It says where the key is, and never holds it."""

    model_config = ConfigDict(hide_input_in_errors=True)

    program: Text = "codex"
    model: Text | None = None
    """By default, Codex chooses."""
    base_url: str = OPENAI_URL
    key_env: str | None = None
    key_file: str | None = None
    price_in: Price | None = None
    price_out: Price | None = None
    price_cache_write: Price | None = None
    price_cache_read: Price | None = None
    diagnostics: Text | None = None
    """A file that gets one line for each message of the protocol, with no content."""

    @property
    def provider(self) -> ModelConfig:
        """OpenAI's usual variable is read for OpenAI alone: a key goes only to its own origin."""
        values = self.model_dump(exclude={"program", "diagnostics"}, exclude_none=True)
        provider = ModelConfig.model_validate({"api": "openai", "model": "codex", **values})
        if provider.base_url == OPENAI_URL and not (self.key_env or self.key_file):
            return provider.model_copy(update={"key_env": OPENAI_KEY_ENV})
        return provider

    @model_validator(mode="after")
    def _follows_the_rules_for_a_model(self) -> Self:
        try:
            provider = self.provider
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ")
            raise ValueError(": ".join([*map(str, first["loc"]), problem])) from None
        if (provider.price_in is None) != (provider.price_out is None):
            raise ValueError("set both price_in and price_out, or neither")
        return self
