"""Packages from an npm registry, each held to the hash that the registry gives for it."""

import base64
import hashlib
import io
import json
import os
import re
import tarfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from playwitness.pinning.download import Unresolved, body_of, opened
from playwitness.pinning.versions import choose

PUBLIC_REGISTRY = "https://registry.npmjs.org/"
SHORT_LISTING = {"accept": "application/vnd.npm.install-v1+json, application/json;q=0.8"}
REGISTRY_LINE = re.compile(r"""^[ \t]*registry[ \t]*=[ \t]*["']?([^\s"']+)""", re.MULTILINE)
MAX_DOWNLOAD_BYTES = 128 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
"""An engine's package, with its sources, types and maps, is about a quarter of each."""
PACKAGES_KEPT = 4
"""Unpacked in memory. A game's URLs come a package at a time."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    files: Mapping[str, bytes]
    manifest: Mapping[str, Any]


def registry_url(project: Path | None) -> str:
    """In npm's order: the environment, the project's `.npmrc`, then the user's."""
    variables = {name.lower(): value for name, value in os.environ.items()}
    user = Path(variables.get("npm_config_userconfig") or Path.home() / ".npmrc")
    files = [project / ".npmrc", user] if project else [user]
    url = variables.get("npm_config_registry") or _named_in(files) or PUBLIC_REGISTRY
    return url.rstrip("/") + "/"


def _named_in(files: Iterable[Path]) -> str | None:
    texts = (file.read_text("utf-8-sig", "replace") for file in files if file.is_file())
    named = (lines[-1] for lines in map(REGISTRY_LINE.findall, texts) if lines)
    return next(map(os.path.expandvars, named), None)


class Registry:
    def __init__(self, url: str, client: httpx.Client) -> None:
        self._url, self._client = url, client
        self._listing = cache(self._fetch_listing)
        self._package = lru_cache(PACKAGES_KEPT)(self._fetch_package)

    def package(self, name: str, wanted: str) -> Package:
        """A mirror may lack what a CDN still has, so nothing here shows that a URL is absent."""
        try:
            listing = self._listing(name)
            version = choose(wanted, listing["versions"], listing.get("dist-tags", {}))
            if version is None:
                raise Unresolved(f"the registry has no {name}@{wanted}")
            return self._package(name, version)
        except (ValueError, KeyError, TypeError, EOFError, tarfile.TarError, zlib.error) as error:
            raise Unresolved(f"the registry's {name} is not a package: {error!r}") from error

    def _fetch_listing(self, name: str) -> Any:
        return json.loads(self._get(self._url + quote(name, safe="@"), SHORT_LISTING))

    def _fetch_package(self, name: str, version: str) -> Package:
        dist = self._listing(name)["versions"][version]["dist"]
        # As npm does, for a mirror that hands on the public registry's addresses.
        tarball = self._get(dist["tarball"].replace(PUBLIC_REGISTRY, self._url, 1))
        if not _is_intact(tarball, dist):
            raise Unresolved(f"{name}@{version} does not have the hash that the registry gives")
        files = _unpacked(tarball)
        return Package(name, version, files, dict(json.loads(files["package.json"])))

    def _get(self, url: str, headers: Mapping[str, str] = {}) -> bytes:
        with opened(self._client, url, headers, follow=True) as response:
            return body_of(response, MAX_DOWNLOAD_BYTES)


def _is_intact(tarball: bytes, dist: Mapping[str, str]) -> bool:
    """Packages from before 2017 have only a SHA-1."""
    if "sha512-" in dist.get("integrity", ""):
        digest = base64.b64encode(hashlib.sha512(tarball).digest()).decode()
        return f"sha512-{digest}" in dist["integrity"].split()
    return hashlib.sha1(tarball).hexdigest() == dist.get("shasum")


def _unpacked(tarball: bytes) -> dict[str, bytes]:
    """Into memory, so a member's name is never a path on disk."""
    files, size = {}, 0
    with tarfile.open(fileobj=io.BytesIO(tarball), mode="r|gz") as archive:
        for member in archive:
            if (size := size + member.size) > MAX_UNPACKED_BYTES:
                raise Unresolved(f"its package unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
            if member.isfile() and (content := archive.extractfile(member)):
                files[member.name.removeprefix("./").partition("/")[2]] = content.read()
    return files
