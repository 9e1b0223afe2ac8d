"""One HTTP request, with a deadline and a size limit. Nothing leaves here with the key in it."""

import asyncio
import logging
import re
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlsplit

import httpx

from playwitness.models.keys import Key
from playwitness_contracts.models import ModelConfig

ANTHROPIC_VERSION = "2026-10-21"
ANTHROPIC_VERSION_WITH_TEMPERATURE = "2023-06-01"
"""Later versions refuse a request that has one."""
MAX_RESPONSE_BYTES = 4 * 2**20
"""About 200 bytes for each token of the longest default answer."""
MAX_HEADER_LENGTH = 200
"""Enough for an id or a date."""
KEPT_HEADERS = ("content-type", "request-id", "retry-after", "x-request-id")

_NEVER_SENT = (httpx.ConnectError, httpx.ProxyError)
_key_in_use: ContextVar[Key | None] = ContextVar("key_in_use", default=None)
_ssl_context = cache(httpx.create_ssl_context)


@dataclass(frozen=True)
class Response:
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None
    """None unless all of it arrived."""
    failure: str | None = None
    sent: bool = True
    """False only when the request provably never left."""
    oversize: bool = False


def endpoint(config: ModelConfig) -> str:
    """Takes a base with or without its version, or the whole address."""
    route = "/messages" if config.api == "anthropic" else "/chat/completions"
    if config.base_url.endswith(route):
        return config.base_url
    version = r"/v1$" if config.api == "anthropic" else r"/v\d"
    versioned = re.search(version, urlsplit(config.base_url).path)
    return config.base_url + ("" if versioned else "/v1") + route


def post(config: ModelConfig, key: Key | None, body: bytes) -> Response:
    """Needs a thread with no running event loop."""
    return asyncio.run(_post(config, key, body))


async def _post(config: ModelConfig, key: Key | None, body: bytes) -> Response:
    _key_in_use.set(key)
    try:
        # A proxy would see a loopback request, and its key, in clear.
        client = httpx.AsyncClient(
            verify=_ssl_context(), timeout=None, trust_env=not config.is_loopback
        )
    except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
        failure = f"the proxy or certificate variables cannot be used ({type(error).__name__})"
        return Response(failure=failure, sent=False)
    try:
        # httpx's own timeouts restart with every byte, so a dripping server would outlast them.
        async with (
            client,
            asyncio.timeout(config.timeout_seconds),
            client.stream(
                "POST", endpoint(config), content=body, headers=_headers(config, key)
            ) as response,
        ):
            return await _read(response)
    except TimeoutError:
        return Response(failure=f"no whole response in {config.timeout_seconds:g} s")
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        failure = _redact(f"{type(error).__name__}: {error}")
        return Response(failure=failure, sent=not isinstance(error, _NEVER_SENT))


def _headers(config: ModelConfig, key: Key | None) -> dict[str, str]:
    headers = {"content-type": "application/json", "accept-encoding": "identity"}
    if config.api == "anthropic":
        headers["anthropic-version"] = (
            ANTHROPIC_VERSION if config.temperature is None else ANTHROPIC_VERSION_WITH_TEMPERATURE
        )
        return headers | ({"x-api-key": key.reveal()} if key else {})
    return headers | ({"authorization": f"Bearer {key.reveal()}"} if key else {})


async def _read(response: httpx.Response) -> Response:
    headers = {
        name: _redact(response.headers[name])[:MAX_HEADER_LENGTH]
        for name in KEPT_HEADERS
        if name in response.headers
    }
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_RESPONSE_BYTES:
            return Response(response.status_code, headers, oversize=True)
    # Latin-1 maps bytes to characters one to one, so all but the key stays as it came.
    return Response(
        response.status_code, headers, _redact(body.decode("latin-1")).encode("latin-1")
    )


def _redact(text: str) -> str:
    key = _key_in_use.get()
    return key.redact(text) if key else text


def _redact_log(record: logging.LogRecord) -> bool:
    if _key_in_use.get():
        record.msg, record.args = _redact(record.getMessage()), ()
    return True


# These log a response's status line and headers, where a server may echo the key.
logging.getLogger("httpx").addFilter(_redact_log)
logging.getLogger("httpcore.http11").addFilter(_redact_log)
