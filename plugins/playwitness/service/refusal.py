"""A request that the service turns down."""

from http import HTTPStatus

RETRY_SECONDS = 5
"""About the time of one small game, after which the queue has moved."""


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str, headers: dict[str, str] | None = None):
        super().__init__(message)
        self.status, self.headers = status, headers


def try_later(status: HTTPStatus, message: str) -> Refusal:
    return Refusal(status, message, {"Retry-After": str(RETRY_SECONDS)})


def over_limit(what: str, setting: str) -> Refusal:
    advice = f"Send less, or raise {setting} under [serve]."
    return Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"{what}. {advice}")
