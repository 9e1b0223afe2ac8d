"""What a turn has cost, from the running totals that Codex reports for its thread."""

from decimal import Decimal
from typing import Any

from playwitness.models.question import cost_of
from playwitness.writer.codex.errors import failure
from playwitness.writer.protocol import Reply
from playwitness_contracts.models import ModelConfig, Usage


class Meter:
    def __init__(self, provider: ModelConfig) -> None:
        self._provider = provider
        self._before = self._total = Usage(input_tokens=0, output_tokens=0)

    def start_turn(self) -> None:
        self._before = self._total

    def update(self, total: Any) -> None:
        try:
            read, written = total["cachedInputTokens"], total.get("cacheWriteInputTokens", 0)
            self._total = Usage(
                input_tokens=max(total["inputTokens"] - read - written, 0),
                output_tokens=total["outputTokens"],
                cache_read_tokens=read,
                cache_write_tokens=written,
            )
        except KeyError, TypeError, ValueError:
            raise failure("garbled") from None

    def exceeds(self, funds: Decimal) -> bool:
        cost = self.reply("").cost
        return cost is not None and cost > funds

    def reply(self, text: str) -> Reply:
        if self._total == self._before:
            return Reply(text)
        tokens_out = self._total.output_tokens - self._before.output_tokens
        if self._provider.price_in is None:
            return Reply(text, None, tokens_out)
        cost = cost_of(self._provider, self._total) - cost_of(self._provider, self._before)
        return Reply(text, cost, tokens_out)
