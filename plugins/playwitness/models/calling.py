"""One call: its attempts, and the settlement of every amount that was reserved for it."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Literal

from playwitness.models.keys import Key, read_key
from playwitness.models.ledger import Book, now
from playwitness.models.question import (
    MAX_IMAGE_BYTES,
    Question,
    cost_of,
    input_bound,
    max_output_tokens,
    prices,
    request_body,
    worst_case,
)
from playwitness.models.replies import Problem, Reply, find_problem, is_unbilled, read_reply
from playwitness.models.transport import Response, post
from playwitness.proof.values import printable
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.models import (
    Attempt,
    Call,
    CostCaps,
    CostReservation,
    ModelConfig,
    Settlement,
    Usage,
)
from playwitness_contracts.money import exact_sum
from playwitness_contracts.verdict import TesterError, Verdict

MAX_ATTEMPTS = 3
"""Two retries outlast a hiccup. More would only run up the bill of an outage."""
MAX_BACKOFF_SECONDS = 60
"""Rate limits are per minute, and `retry-after` can ask for hours."""


@dataclass(frozen=True)
class Funds:
    """What the calls that are reserved together share."""

    book: Book
    caps: CostCaps
    reservation_id: str


class Caller:
    """Used once: reserve `amount` as `reserved_as`, then `run` or `cancel`."""

    def __init__(
        self, name: str, config: ModelConfig, question: Question, funds: Funds, slot: int
    ) -> None:
        self.amount = worst_case(config, question)
        self._name = name
        self._config = config
        self._question = question
        self._funds = funds
        self._slot = slot
        self._body = request_body(config, question)
        self._request_hash = sha256(self._body)
        self._input_bound = input_bound(config, question)
        self._output_bound = max_output_tokens(config, question)
        self._key: Key | None = None
        self._attempts: list[Attempt] = []
        self._settlements: list[Settlement] = []
        self._started = time.monotonic()

    @property
    def reserved_as(self) -> str:
        return f"{self._funds.reservation_id}-{self._slot}-{len(self._settlements)}"

    def prepare(self) -> None:
        """Raises what would make sending pointless."""
        self._key = read_key(self._name, self._config)
        if (images := len(self._question.images)) > self._config.max_images:
            raise TesterError(
                "environment_error",
                f"[models.{self._name}] takes {self._config.max_images} images, and the question "
                f"has {images}. Raise max_images if the server allows it.",
            )
        if sum(map(len, self._question.images)) > MAX_IMAGE_BYTES:
            raise TesterError(
                "environment_error",
                f"The images for [models.{self._name}] come to over {MAX_IMAGE_BYTES // 10**6} MB, "
                "which is more than a request may hold. Use a smaller viewport.",
            )

    def cancel(self, error: Verdict) -> Call:
        with suppress(TesterError):
            self._settle("unbilled", Decimal(0))
        return self._call(None, error)

    def run(self, keep: Callable[[int, bytes], str]) -> Call:
        """`keep` stores an attempt's raw response and gives its file name."""
        try:
            return self._call(self._answer(keep), None)
        except TesterError as error:
            reason = printable(f"[models.{self._name}] {error}")
            return self._call(None, error.verdict.model_copy(update={"reason": reason}))

    def _answer(self, keep: Callable[[int, bytes], str]) -> str:
        for number in count(1):
            response, reply, problem = self._attempt(number, keep)
            retrying = problem is not None and problem.retryable and number < MAX_ATTEMPTS
            if not retrying or reply.usage or not is_unbilled(response):
                self._settle_attempt(response, reply.usage)
                if problem and retrying:
                    self._reserve_retry(problem)
            if not retrying:
                break
            self._back_off(response)
        if problem is None:
            return reply.text
        if problem.stops_batch:
            self._funds.book.stop_batch(printable(f"[models.{self._name}] {problem.reason}"))
        exhausted = f" Gave up after {number} attempts." if problem.retryable else ""
        raise TesterError(problem.subtype, problem.reason + exhausted)

    def _attempt(
        self, number: int, keep: Callable[[int, bytes], str]
    ) -> tuple[Response, Reply, Problem | None]:
        started_at, started = now(), time.monotonic()
        response = post(self._config, self._key, self._body)
        latency_ms = _ms_since(started)
        file = None if response.body is None else keep(number, response.body)
        reply = read_reply(self._config, self._key, response)
        problem = self._overrun(reply.usage) or find_problem(self._config, response, reply)
        self._attempts.append(
            Attempt(
                request_bytes=len(self._body),
                request_hash=self._request_hash,
                started_at=started_at,
                latency_ms=latency_ms,
                status=response.status,
                retryable=problem is not None and problem.retryable,
                headers=response.headers,
                response_file=file,
                response_hash=None if response.body is None else sha256(response.body),
                error=printable(problem.reason) if problem else None,
                request_id=response.headers.get("request-id", response.headers.get("x-request-id")),
                response_id=reply.response_id,
                model=reply.model,
                created=reply.created,
                fingerprint=reply.fingerprint,
                finish_reason=reply.finish_reason,
                usage=reply.usage,
            )
        )
        return response, reply, problem

    def _overrun(self, usage: Usage | None) -> Problem | None:
        if usage and usage.all_input_tokens > self._input_bound:
            return Problem(
                "usage_above_bound",
                f"billed {usage.all_input_tokens} input tokens, above the bound of "
                f"{self._input_bound}. Raise image_tokens to what it counts for one image.",
            )
        if usage and usage.output_tokens > self._output_bound:
            return Problem(
                "usage_above_bound",
                f"billed {usage.output_tokens} output tokens, above the bound of "
                f"{self._output_bound}. The server ignores the limit; check max_tokens_field.",
            )
        return None

    def _settle_attempt(self, response: Response, usage: Usage | None) -> None:
        if usage:
            self._settle("usage", cost_of(self._config, usage))
        elif is_unbilled(response):
            self._settle("unbilled", Decimal(0))
        else:
            self._settle("held", self.amount)

    def _settle(self, basis: Literal["usage", "unbilled", "held"], charged: Decimal) -> None:
        try:
            self._funds.book.settle(self.reserved_as, charged)
        except TesterError:
            basis, charged = "held", max(charged, self.amount)
            raise
        finally:
            released = max(self.amount - charged, Decimal(0))
            self._settlements.append(
                Settlement(basis=basis, reserved=self.amount, charged=charged, released=released)
            )

    def _reserve_retry(self, problem: Problem) -> None:
        try:
            self._funds.book.reserve({self.reserved_as: self.amount}, self._funds.caps)
        except TesterError as error:
            reason = f"{problem.reason} That may have been billed, and a retry has no funds."
            raise TesterError("budget_unavailable", f"{reason} {error}") from error

    def _back_off(self, response: Response) -> None:
        doubling = self._config.backoff_seconds * 2 ** (len(self._attempts) - 1)
        wanted = max(doubling, _retry_after(response.headers.get("retry-after", "")))
        seconds = min(wanted, MAX_BACKOFF_SECONDS, self._config.timeout_seconds)
        waited = {"backoff_ms": round(seconds * 1000)}
        self._attempts[-1] = self._attempts[-1].model_copy(update=waited)
        time.sleep(seconds)

    def _call(self, text: str | None, error: Verdict | None) -> Call:
        return Call(
            role=self._question.role,
            name=self._name,
            model=self._config.model,
            content_hash=self._question.content_hash,
            request_hash=self._request_hash,
            image_hashes=self._question.image_hashes,
            attempts=tuple(self._attempts),
            text=text,
            error=error,
            usage=self._attempts[-1].usage if self._attempts else None,
            cost=exact_sum(settlement.charged for settlement in self._settlements),
            latency_ms=_ms_since(self._started),
            reservation=self._reservation(),
        )

    def _reservation(self) -> CostReservation:
        currency = self._funds.caps.currency
        held = any(settlement.basis == "held" for settlement in self._settlements)
        return CostReservation(
            reservation_id=self._funds.reservation_id,
            slot=self._slot,
            pricing_snapshot_hash=content_hash([currency, *map(str, prices(self._config))]),
            currency=currency,
            request_bytes=len(self._body),
            input_bound=self._input_bound,
            max_output_tokens=self._output_bound,
            reserved_amount=self.amount,
            retry_reserved_amount=self.amount * (len(self._settlements) - 1),
            status="held" if held else "settled",
            settlements=tuple(self._settlements),
        )


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    return 0


def _ms_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
