"""The only server that a game can reach: its snapshot, from memory, under one fixed origin."""

import mimetypes
import posixpath
import re
from codecs import BOM_UTF8
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import Route

from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import FailedRequest
from playwitness_contracts.verdict import TesterError

ORIGIN = "http://playwitness.localhost"
"""A `localhost` name is a secure context, as a published game's would be. It is never resolved."""
MAX_FAILED_REQUESTS = 50
"""A game may ask for a new missing file on every frame."""
DECLARES_CHARSET = re.compile(rb"<meta[^>]+charset", re.IGNORECASE)
FENCE = re.compile(rb"\A[^<]*```")
SOURCE_SUFFIXES = (".html", ".htm", ".js", ".mjs", ".css")

_types = mimetypes.MimeTypes()  # Python's own table, so that every machine serves the same.
for _suffix, _type in {".mjs": "text/javascript", ".webp": "image/webp"}.items():
    _types.add_type(_type, _suffix)


def path_of(url: str) -> str | None:
    """The snapshot path that a URL names, or None for an outside one."""
    return unquote(urlsplit(url).path)[1:] if url.startswith(f"{ORIGIN}/") else None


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
            self._note(FailedRequest(url=url.partition("?")[0], resource=resource, cause="blocked"))
            return await route.abort("internetdisconnected")
        path += "" if posixpath.basename(path) else "index.html"
        if (body := self._read(path)) is not None:
            return await route.fulfill(body=body, content_type=_content_type(path, body))
        if path != "favicon.ico":
            above = self._is_above_root(path)
            cause = "above_root" if above else "missing"
            self._note(FailedRequest(url=path, resource=resource, cause=cause))
        return await route.fulfill(status=404, body=b"", content_type="text/plain")

    def _read(self, path: str) -> bytes | None:
        try:
            return self.snapshot.read(path)
        except TesterError as error:
            self.error = error
            return None

    def _note(self, failure: FailedRequest) -> None:
        if len(self.failed) < MAX_FAILED_REQUESTS or failure.resource == "script":
            self.failed[failure] = None

    def _is_above_root(self, path: str) -> bool:
        """A browser drops each `../` that would leave the root, so only the source can tell."""
        entry_depth = self.snapshot.entry.count("/")
        return any(
            f"{'../' * (min(name.count('/'), entry_depth) + 1)}{path}".encode() in source
            for name, source in self.snapshot.files.items()
            if name.lower().endswith(SOURCE_SUFFIXES)
        )


def _content_type(path: str, body: bytes) -> str:
    kind = _types.guess_type(path.lower())[0] or "application/octet-stream"
    # A browser recognises undeclared UTF-8 in a file from disk, but not in one from a server.
    undeclared = kind == "text/html" and not DECLARES_CHARSET.search(body)
    is_utf8 = undeclared and body.decode(errors="ignore").encode() == body
    return f"{kind}; charset=utf-8" if is_utf8 else kind
