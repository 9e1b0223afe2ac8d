"""The only server that a game can reach: its snapshot and its pinned libraries, from memory."""

import mimetypes
import posixpath
import re
from codecs import BOM_UTF8
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import Route

from playwitness.evidence.libraries import host_of, pinned_url
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import FailedRequest
from playwitness_contracts.verdict import TesterError

ORIGIN = "http://playwitness.localhost"
"""A `localhost` name is a secure context, as a published game's would be. It is never resolved."""
MAX_FAILED_REQUESTS = 50
"""A game may ask for a new missing file on every frame."""
MAX_FAILED_SCRIPTS = 1000
"""These decide who is to blame for a failure, so they have room when the others have none."""
DECLARES_CHARSET = re.compile(rb"<meta[^>]+charset", re.IGNORECASE)
FENCE = re.compile(rb"\A[^<]*```")
SOURCE_SUFFIXES = (".html", ".htm", ".js", ".mjs", ".css")
CORS = {"access-control-allow-origin": "*"}
"""As on any public CDN. Modules, fonts, textures and `integrity` all need it."""

_types = mimetypes.MimeTypes()  # Python's own table, so that every machine serves the same.
for _suffix, _type in {".mjs": "text/javascript", ".webp": "image/webp"}.items():
    _types.add_type(_type, _suffix)


def path_of(url: str) -> str | None:
    """The snapshot path that a URL names, or None for an outside one."""
    return unquote(urlsplit(url).path)[1:] if url.startswith(f"{ORIGIN}/") else None


def sources_of(snapshot: Snapshot) -> dict[str, bytes]:
    """The pages, scripts and stylesheets that have been read."""
    files = snapshot.files
    return {name: files[name] for name in files if name.lower().endswith(SOURCE_SUFFIXES)}


class Site:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.entry_url = f"{ORIGIN}/{quote(snapshot.entry)}"
        self.failed: dict[FailedRequest, None] = {}
        self.error: TesterError | None = None
        """A file that the game asked for could not be read safely."""

    @property
    def notices(self) -> set[str]:
        """The ways in which a model's output arrives unfit to be a page."""
        page = self.snapshot.files.get(self.snapshot.entry, b"<").removeprefix(BOM_UTF8).lower()
        _, opened, last_script = page.rpartition(b"<script")
        holds = {
            "empty-page": not page.strip(),
            "cut-off": opened and b"</script" not in last_script,
            "markdown-fence": FENCE.search(page),
        }
        return {code for code, found in holds.items() if found}

    async def answer(self, route: Route) -> None:
        url, resource = route.request.url, route.request.resource_type
        path = path_of(url)
        if path is None:
            return await self._answer_outside(route)
        path += "" if posixpath.basename(path) else "index.html"
        if (body := self._read(path)) is not None:
            return await route.fulfill(body=body, content_type=_content_type(path, body))
        if path != "favicon.ico" and self._has_room(resource):
            above = self._is_above_root(path)
            cause = "above_root" if above else "missing"
            self._note(FailedRequest(url=path, resource=resource, cause=cause))
        return await route.fulfill(status=404, body=b"", content_type="text/plain")

    async def _answer_outside(self, route: Route) -> None:
        url, resource = route.request.url, route.request.resource_type
        libraries, bare = self.snapshot.libraries, url.partition("?")[0]
        # A page from outside would be another game, and not a library of this one.
        is_library = route.request.method == "GET" and resource != "document"
        library = libraries.read(url) if is_library else None
        if library is None or library.is_unfit_for(sources_of(self.snapshot).values()):
            if resource == "script" and host_of(url) in libraries.hosts:
                self._note(FailedRequest(url=pinned_url(url), resource=resource, cause="unpinned"))
            else:
                self._note(FailedRequest(url=bare, resource=resource, cause="blocked"))
            return await route.abort("internetdisconnected")
        if library.pin.sha256 is None:
            self._note(FailedRequest(url=bare, resource=resource, cause="absent"))
            return await route.fulfill(status=404, headers=CORS, content_type="text/plain")
        kind = library.pin.content_type or _content_type(library.pin.source, library.body)
        return await route.fulfill(body=library.body, headers=CORS, content_type=kind)

    def _read(self, path: str) -> bytes | None:
        try:
            return self.snapshot.read(path)
        except TesterError as error:
            self.error = error
            return None

    def _note(self, failure: FailedRequest) -> None:
        if self._has_room(failure.resource):
            self.failed[failure] = None

    def _has_room(self, resource: str) -> bool:
        return len(self.failed) < (
            MAX_FAILED_SCRIPTS if resource == "script" else MAX_FAILED_REQUESTS
        )

    def _is_above_root(self, path: str) -> bool:
        """A browser drops each `../` that would leave the root, so only the source can tell."""
        entry_depth = self.snapshot.entry.count("/")
        return any(
            f"{'../' * (min(name.count('/'), entry_depth) + 1)}{path}".encode() in source
            for name, source in sources_of(self.snapshot).items()
        )


def _content_type(path: str, body: bytes) -> str:
    kind = _types.guess_type(path.lower())[0] or "application/octet-stream"
    # A browser recognises undeclared UTF-8 in a file from disk, but not in one from a server.
    undeclared = kind == "text/html" and not DECLARES_CHARSET.search(body)
    is_utf8 = undeclared and body.decode(errors="ignore").encode() == body
    return f"{kind}; charset=utf-8" if is_utf8 else kind
