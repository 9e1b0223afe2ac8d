"""The lock file, which chooses among pins, and the cache, which vouches for them.

A game's writer may be able to edit the lock. So a pin counts only if the cache has a file named by
the hash of that whole record, and only `pin` writes one, for what it fetched itself.
"""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from playwitness.evidence.libraries import Libraries, Library, host_of
from playwitness.evidence.seal import encode_json
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.pins import Lock, Pin
from playwitness_contracts.verdict import TesterError

CACHE_VARIABLE = "PLAYWITNESS_CACHE"
CDN_HOSTS = (
    "ajax.googleapis.com",
    "cdn.babylonjs.com",
    "cdn.jsdelivr.net",
    "cdn.skypack.dev",
    "cdn.tailwindcss.com",
    "cdnjs.cloudflare.com",
    "code.createjs.com",
    "code.jquery.com",
    "d3js.org",
    "esm.run",
    "esm.sh",
    "fastly.jsdelivr.net",
    "ga.jspm.io",
    "maxcdn.bootstrapcdn.com",
    "pixijs.download",
    "stackpath.bootstrapcdn.com",
    "threejs.org",
    "unpkg.com",
)


class PinStore:
    def __init__(self, lock: Path, more_hosts: Iterable[str] = ()) -> None:
        self.lock = lock
        self.hosts = frozenset((*CDN_HOSTS, *more_hosts))
        self.pins = _read_lock(lock)
        self._cache = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("playwitness"))

    def libraries(self) -> Libraries:
        return Libraries(self.find, self.hosts)

    def find(self, url: str) -> Library | None:
        pin = self.pins.get(url)
        if pin is None or host_of(url) not in self.hosts:
            return None
        try:
            body = self._file(pin).read_bytes()
        except OSError:
            return None
        return Library(pin, body) if sha256(body) == (pin.sha256 or sha256(b"")) else None

    def keep(self, library: Library) -> None:
        _replace(self._file(library.pin), library.body)
        with FileLock(self._cache / "writing.lock"):
            self.pins = _read_lock(self.lock) | {library.pin.url: library.pin}
            pins = tuple(self.pins[url] for url in sorted(self.pins))
            _replace(self.lock, encode_json(Lock(pins=pins)))

    def _file(self, pin: Pin) -> Path:
        return self._cache / "pins" / content_hash(pin)


def _read_lock(path: Path) -> dict[str, Pin]:
    if not path.is_file():
        return {}
    try:
        return {pin.url: pin for pin in Lock.model_validate_json(path.read_text("utf-8-sig")).pins}
    except (OSError, ValueError) as error:
        reason = (
            f"{path.name} cannot be read as a lock file, which is JSON in UTF-8. Restore it from "
            "version control, or delete it and run `playwitness pin`."
        )
        raise TesterError("dependency_unpinned", reason) from error


def _replace(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new, and a link in its place is not written through."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    partial.write_bytes(data)
    partial.replace(path)
