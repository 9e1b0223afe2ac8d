"""What every request passes before its body is read, and what every answer carries."""

import hmac
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playwitness.models.keys import Key
from playwitness.service.refusal import Refusal, over_limit

OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
"""A web page that points its own name at this machine sends that name. A tunnel has any port."""
INERT = {
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
"""Any answer may hold a game's content, and a browser must run none of it."""


def json_response(
    body: object, status: int = HTTPStatus.OK, headers: Mapping[str, str] | None = None
) -> Response:
    """ASCII, because a game's text may hold half a character."""
    return Response(json.dumps(body) + "\n", status, headers, "application/json")


def refused(refusal: Refusal) -> Response:
    return json_response({"error": str(refusal)}, refusal.status, refusal.headers)


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: Key
    upload_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._admit(Headers(scope=scope))
        except Refusal as refusal:
            await refused(refusal)(scope, receive, _inert(send))
        else:
            await self.app(scope, self._counted(receive), _inert(send))

    def _admit(self, headers: Headers) -> None:
        if not OWN_HOST.fullmatch(headers.get("host", "")):
            raise Refusal(HTTPStatus.MISDIRECTED_REQUEST, "Address this service as 127.0.0.1.")
        scheme, _, offered = headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(offered.strip().encode(), self.token.reveal().encode())
        if not (is_right and scheme.lower() == "bearer"):
            advice = "Send the service's token in the header Authorization: Bearer TOKEN."
            raise Refusal(HTTPStatus.UNAUTHORIZED, advice, {"WWW-Authenticate": "Bearer"})
        self._limit(int(headers.get("content-length", 0)))

    def _counted(self, receive: Receive) -> Receive:
        """A body that comes in chunks announces no length."""
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._limit(size)
            return message

        return counted

    def _limit(self, size: int) -> None:
        if size > self.upload_bytes:
            raise over_limit(f"The request is over {self.upload_bytes} bytes", "upload_bytes")


def _inert(send: Send) -> Send:
    async def marked(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(INERT)
        await send(message)

    return marked
