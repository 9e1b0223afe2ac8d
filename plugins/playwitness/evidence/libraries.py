"""The outside libraries of one snapshot. Only those that the game asks for become evidence."""

import base64
import hashlib
import re
import threading
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from urllib.parse import quote

from playwitness_contracts.pins import Pin

OUTSIDE_URL = re.compile(r"(?:https?:)?//([^/?#]+)/?([^#]*)", re.IGNORECASE)
UNESCAPED = "%/?@&=+,;:!$*()[]"
DIGEST = re.compile(rb"\b(sha256|sha384|sha512)-([\w+/-]+)")
INTEGRITY_REACH = 400
"""How many bytes from a URL its `integrity` may be, in a tag or in the script that makes one."""


@dataclass(frozen=True)
class Library:
    pin: Pin
    body: bytes = b""

    def is_unfit_for(self, sources: Iterable[bytes]) -> bool:
        """A stand-in that fails the game's `integrity` would get the game blamed for it."""
        if not self.pin.stand_in:
            return False
        demands = (each for source in sources for each in _demands(self.pin.url, source))
        return any(not any(self._has(*digest) for digest in digests) for digests in demands)

    def _has(self, algorithm: bytes, digest: bytes) -> bool:
        actual = hashlib.new(algorithm.decode(), self.body).digest()
        return digest in (base64.b64encode(actual, last).rstrip(b"=") for last in (b"+/", b"-_"))


class Libraries:
    """As with a snapshot's files, the answer for a URL never changes once it is given."""

    def __init__(
        self,
        find: Callable[[str], Library | None] = lambda _: None,
        hosts: Collection[str] = (),
    ) -> None:
        self.hosts = hosts
        """Where `pin` would fetch from."""
        self._find = find
        self._answers: dict[str, Library | None] = {}
        self._lock = threading.Lock()

    def read(self, url: str) -> Library | None:
        url = pinned_url(url)
        with self._lock:
            if url not in self._answers:
                self._answers[url] = self._find(url)
            return self._answers[url]

    @property
    def served(self) -> dict[Pin, bytes]:
        return {each.pin: each.body for _, each in self._asked() if each}

    @property
    def missed(self) -> tuple[str, ...]:
        return tuple(url for url, each in self._asked() if each is None)

    def asked_like(self, played: Libraries) -> Libraries:
        copy = Libraries(self._find, self.hosts)
        for url, _ in (*self._asked(), *played._asked()):
            copy.read(url)
        return copy

    def _asked(self) -> list[tuple[str, Library | None]]:
        with self._lock:
            return sorted(self._answers.items())


def pinned_url(url: str) -> str:
    """The one spelling of a URL: over HTTPS, with no fragment, escaped as a browser would."""
    if not (found := OUTSIDE_URL.match(url)):
        return url
    rest = quote(found[2], safe=UNESCAPED, errors="replace")
    return f"https://{found[1].lower().removesuffix(':443')}/{rest}"


def host_of(url: str) -> str:
    """All that comes before the path, so that a port or a user name makes it another host."""
    found = OUTSIDE_URL.match(pinned_url(url))
    return found[1] if found else ""


def _demands(url: str, source: bytes) -> Iterable[list[tuple[bytes, bytes]]]:
    for at in re.finditer(re.escape(url.removeprefix("https:").rstrip("/").encode()), source):
        before = source[max(0, at.start() - INTEGRITY_REACH) : at.start()].rpartition(b"<")[2]
        after = source[at.end() : at.end() + INTEGRITY_REACH].partition(b">")[0]
        if digests := DIGEST.findall(before + b" " + after):
            yield digests
