"""What a response says, in either wire format, and what is wrong with it."""

import json
import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError

from playwitness.models.keys import Key
from playwitness.models.transport import MAX_RESPONSE_BYTES, Response, endpoint
from playwitness.proof.values import printable
from playwitness_contracts.models import ModelConfig, Usage

MAX_QUOTE = 300
"""Of a server's words in a reason. The audit file has the rest."""
_MAX_TIMESTAMP = 2**53
"""Canonical JSON has no larger integer."""

_NORMAL_STOPS = ("end_turn", "stop")
_LIMIT_STOPS = ("max_tokens", "length")
_REFUSAL_STOPS = ("refusal", "content_filter")
_SPEND_LIMIT = re.compile(
    rb"insufficient_quota|spend_limit|usage_limit_exceeded|billing_hard_limit|credit_balance"
    rb"|credit balance is too low|API usage limits"
)


@dataclass(frozen=True)
class Reply:
    """Whatever the server sent, these fields survive canonical JSON."""

    is_message: bool = False
    text: str = ""
    thought: bool = False
    refusal: str | None = None
    complaint: str = ""
    """The server's error message, or else the start of its body."""
    finish_reason: str | None = None
    usage: Usage | None = None
    response_id: str | None = None
    model: str | None = None
    created: int | None = None
    fingerprint: str | None = None


@dataclass(frozen=True)
class Problem:
    subtype: str
    reason: str
    """Follows the model's name."""
    retryable: bool = False
    stops_batch: bool = False


def read_reply(config: ModelConfig, key: Key | None, response: Response) -> Reply:
    raw = (response.body or b"").decode(errors="replace")
    try:
        body = json.loads(raw)
    except ValueError, RecursionError:
        body = None
    said = _anthropic_message(body) if config.api == "anthropic" else _openai_message(body)
    # Joining text blocks could put a key together again.
    text = printable(said.pop("text"))
    created = _at(body, "created")
    return Reply(
        **said,
        text=key.redact(text) if key else text,
        complaint=_quote(_at(body, "error", "message")) or _quote(raw) or "",
        response_id=_quote(_at(body, "id")),
        model=_quote(_at(body, "model")),
        created=created if type(created) is int and 0 <= created < _MAX_TIMESTAMP else None,
        fingerprint=_quote(_at(body, "system_fingerprint")),
    )


def _anthropic_message(body: Any) -> dict[str, Any]:
    content = _at(body, "content")
    blocks = content if isinstance(content, list) else []
    return {
        "is_message": isinstance(content, list),
        "text": _text_blocks(blocks),
        "thought": any(_at(each, "type") in ("thinking", "redacted_thinking") for each in blocks),
        "finish_reason": _quote(_at(body, "stop_reason")),
        "usage": _usage(
            input_tokens=_at(body, "usage", "input_tokens"),
            output_tokens=_at(body, "usage", "output_tokens"),
            cache_write_tokens=_at(body, "usage", "cache_creation_input_tokens"),
            cache_read_tokens=_at(body, "usage", "cache_read_input_tokens"),
            thinking_tokens=_at(body, "usage", "output_tokens_details", "thinking_tokens"),
        ),
    }


def _openai_message(body: Any) -> dict[str, Any]:
    choices = _at(body, "choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    message = _at(choice, "message")
    content = _at(message, "content")
    usage = _openai_usage(_at(body, "usage"))
    reasoning = _at(message, "reasoning_content") or _at(message, "reasoning")
    return {
        "is_message": isinstance(message, dict),
        "text": content if isinstance(content, str) else _text_blocks(content),
        "thought": bool(reasoning or (usage and usage.thinking_tokens)),
        "refusal": _quote(_at(message, "refusal")),
        "finish_reason": _quote(_at(choice, "finish_reason")),
        "usage": usage,
    }


def _openai_usage(usage: Any) -> Usage | None:
    written = _at(usage, "prompt_tokens_details", "cache_write_tokens") or 0
    read = _at(usage, "prompt_tokens_details", "cached_tokens") or 0
    prompt, completion = _at(usage, "prompt_tokens"), _at(usage, "completion_tokens")
    total = _at(usage, "total_tokens") or 0
    if any(type(count) is not int for count in (written, read, prompt, completion, total)):
        return None
    return _usage(
        input_tokens=prompt - written - read,
        # Some compatible servers count thinking in the total only.
        output_tokens=max(completion, total - prompt),
        cache_write_tokens=written,
        cache_read_tokens=read,
        thinking_tokens=_at(usage, "completion_tokens_details", "reasoning_tokens"),
    )


def _usage(**counts: Any) -> Usage | None:
    try:
        usage = Usage(**{name: count for name, count in counts.items() if count is not None})
    except ValidationError:
        return None
    # A server that does not count sends zeros.
    return usage if usage.all_input_tokens else None


def _text_blocks(blocks: Any) -> str:
    listed = blocks if isinstance(blocks, list) else []
    texts = (_at(block, "text") for block in listed if _at(block, "type") == "text")
    return "".join(text for text in texts if isinstance(text, str))


def _at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _quote(value: Any) -> str | None:
    return printable(" ".join(value.split())[:MAX_QUOTE]) if isinstance(value, str) else None


def is_unbilled(response: Response) -> bool:
    """A server that failed or fell silent may have run the model first."""
    turned_away = response.status is not None and 300 <= response.status < 500
    return not response.sent or turned_away


def find_problem(config: ModelConfig, response: Response, reply: Reply) -> Problem | None:
    if response.status is None:
        return Problem(
            "model_unavailable",
            f"gave no answer at {endpoint(config)}: {response.failure}. "
            "Check that the server is up, or raise timeout_seconds.",
            retryable=True,
        )
    if response.oversize:
        return _bad_answer(f"sent more than {MAX_RESPONSE_BYTES} bytes. Check base_url.")
    if response.status != HTTPStatus.OK:
        return _status_problem(config, response.status, response.body or b"", reply)
    if not reply.is_message:
        return _bad_answer(
            f'answered 200 with something other than an {config.api} message: "{reply.complaint}". '
            "Check api and base_url."
        )
    return _message_problem(reply)


def _status_problem(config: ModelConfig, status: int, body: bytes, reply: Reply) -> Problem:
    said = f'HTTP {status} "{reply.complaint}"'
    if status == 402 or (status in (400, 403, 429) and _SPEND_LIMIT.search(body)):
        reason = f"has reached the provider's spend limit: {said}. Raise it with the provider."
        return Problem("budget_unavailable", reason, stops_batch=True)
    if status == 429 or status >= 500:
        reason = f"is busy or failing: {said}. Try later, or with fewer workers."
        return Problem("model_unavailable", reason, retryable=not (reply.text or reply.thought))
    if status in (401, 403):
        reason = f"failed authentication: {said}. Check key_env or key_file, and the key's rights."
    elif status == 404:
        reason = (
            f"found no model {config.model} at {endpoint(config)}: {said}. "
            "Check model, api and base_url."
        )
    elif 300 <= status < 400:
        reason = f"redirects (HTTP {status}), which is never followed. Correct base_url."
    else:
        reason = f"did not take the request: {said}. Check the model's settings."
    return Problem("environment_error", reason)


def _message_problem(reply: Reply) -> Problem | None:
    if reply.refusal or reply.finish_reason in _REFUSAL_STOPS:
        words = reply.refusal or _quote(reply.text) or reply.finish_reason
        return _bad_answer(f'refused to answer: "{words}". Try another model.')
    if reply.thought and not reply.text.strip():
        return _bad_answer("gave only thinking and no text. Raise max_tokens, or lower effort.")
    if reply.finish_reason in _LIMIT_STOPS:
        return _bad_answer("was cut off at its output limit. Raise max_tokens.")
    if reply.finish_reason not in _NORMAL_STOPS:
        return _bad_answer(f"did not stop normally, but with {reply.finish_reason or 'no reason'}.")
    if not reply.text.strip():
        return _bad_answer("gave an empty answer. Try another model.")
    return None


def _bad_answer(reason: str) -> Problem:
    return Problem("model_answer_error", reason)
