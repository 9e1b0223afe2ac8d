"""Bounded downloads, and the route that takes each URL from its own host."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urljoin

import httpx

from playwitness.evidence.libraries import Library, host_of
from playwitness.pinning.references import rebased
from playwitness_contracts.base import sha256
from playwitness_contracts.pins import Pin

MAX_LIBRARY_BYTES = 32 * 2**20
"""The largest game engines are under 10 MiB."""
MAX_REDIRECTS = 5
"""A CDN takes two: to the version, then to the file."""
SILENCE_SECONDS = 60
"""A CDN that builds modules on demand can take half of this to answer."""
GONE = (404, 410)


class Unresolved(Exception):
    """No bytes were had, and nothing was learnt about whether the URL exists."""


def new_client() -> httpx.Client:
    return httpx.Client(timeout=SILENCE_SECONDS)


def from_cdn(url: str, client: httpx.Client, hosts: Collection[str]) -> Library:
    at = url
    for _ in range(MAX_REDIRECTS + 1):
        if not at.startswith("https://") or host_of(at) not in hosts:
            raise Unresolved(f"it leads to {at}, which is not HTTPS on a host in cdn_hosts")
        with opened(client, at) as response:
            if response.status_code in GONE:
                return Library(Pin(url=url, sha256=None, source=at))
            if not response.has_redirect_location:
                return _library(url, at, response)
            at = urljoin(at, response.headers["location"])
    raise Unresolved(f"it redirects more than {MAX_REDIRECTS} times")


@contextmanager
def opened(
    client: httpx.Client, url: str, headers: Mapping[str, str] = {}, *, follow: bool = False
) -> Iterator[httpx.Response]:
    try:
        with client.stream("GET", url, headers=headers, follow_redirects=follow) as response:
            yield response
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise Unresolved(f"the download failed: {error}") from error


def body_of(response: httpx.Response, limit: int) -> bytes:
    if response.status_code != httpx.codes.OK:
        raise Unresolved(f"{response.url.host} answered {response.status_code}")
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > limit:
            raise Unresolved(f"it is over {limit >> 20} MiB")
    return bytes(body)


def _library(url: str, source: str, response: httpx.Response) -> Library:
    sent, kind = body_of(response, MAX_LIBRARY_BYTES), response.headers.get("content-type", "")
    body = rebased(sent, url, source) if "javascript" in kind else sent
    pin = Pin(url=url, sha256=sha256(body), content_type=kind, source=source, stand_in=body != sent)
    return Library(pin, body)
