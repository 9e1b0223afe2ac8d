"""Turns the browser's reports of exceptions into faults, and sets aside those that we provoked."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from playwitness.browser.site import path_of
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import FailedRequest, Fault

MAX_MESSAGE_CHARS = 400
SOURCE_CHARS = 160
"""Enough of a line to recognise it, and no more of a minified one."""

PROVOKED = {
    "audio-failed": re.compile(
        r"play\(\)|no supported source|Unable to decode audio|decodeAudioData", re.IGNORECASE
    ),
    "permission-refused": re.compile(
        r"NotAllowedError|Requested device not found|Permission denied|screen\.orientation\.lock"
        r"|getUserMedia|ServiceWorker"
    ),
    "dialog-loop": re.compile("playwitness stopped a dialog"),
}
"""A finding's code for each error that a player's browser, or a real player, would not cause."""
BARE_IMPORT = re.compile(r'Failed to resolve module specifier "([^"]+)"')
NETWORK_FAILURE = re.compile(
    r"Failed to fetch|NetworkError|network error|'broken' state|cannot be decoded"
)


def provoked_by(fault: Fault, failed: Iterable[FailedRequest]) -> str | None:
    if NETWORK_FAILURE.search(fault.message) and any(
        request.cause == "blocked" and request.resource != "script" for request in failed
    ):
        return "outside-request"
    return next((code for code, words in PROVOKED.items() if words.search(fault.message)), None)


def exception_fault(details: Mapping[str, Any], snapshot: Snapshot) -> Fault:
    """`details` is the protocol's `Runtime.ExceptionDetails`."""
    thrown = details.get("exception", {})
    described = thrown.get("description", thrown.get("value", details["text"]))
    message = as_text(re.split(r"\n\s+at ", str(described))[0])[:MAX_MESSAGE_CHARS]
    frames = [*details.get("stackTrace", {}).get("callFrames", ()), details]
    if bare := BARE_IMPORT.search(message):
        frames = [*_places_of(bare[1], details.get("url", ""), snapshot), *frames]
    return located(Fault(kind="exception", message=message), frames, snapshot)


def located(fault: Fault, frames: Iterable[Mapping[str, Any]], snapshot: Snapshot) -> Fault:
    """The fault at the innermost stack frame that is in one of the game's own files."""
    for frame in frames:
        path = path_of(frame.get("url", ""))
        if path and (source := snapshot.files.get(path)) is not None:
            line, column = frame["lineNumber"], frame["columnNumber"]
            where = {
                "file": path,
                "line": line + 1,
                "column": column + 1,
                "function": as_text(frame.get("functionName", ""))[:SOURCE_CHARS] or None,
                "source_line": _excerpt(source, line, column),
            }
            return fault.model_copy(update=where)
    return fault


def as_text(text: str) -> str:
    """Half an emoji cannot be encoded, so it becomes a question mark."""
    return text.encode(errors="replace").decode()


def _places_of(specifier: str, url: str, snapshot: Snapshot) -> list[dict[str, Any]]:
    """The browser blames a module's first line for an import that it cannot resolve."""
    quoted = re.compile(rb"(from|import)\s*['\"]" + re.escape(specifier.encode()) + rb"['\"]")
    lines = snapshot.files.get(path_of(url) or "", b"").splitlines()
    found = ((number, quoted.search(line)) for number, line in enumerate(lines))
    return [{"url": url, "lineNumber": n, "columnNumber": at.start()} for n, at in found if at]


def _excerpt(source: bytes, line: int, column: int) -> str:
    text = b"".join(source.splitlines()[line : line + 1]).decode(errors="replace")
    start = max(0, column - SOURCE_CHARS // 2) if len(text.strip()) > SOURCE_CHARS else 0
    return text[start:].strip()[:SOURCE_CHARS]
