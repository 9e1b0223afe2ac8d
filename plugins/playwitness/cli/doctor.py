"""`playwitness doctor`: tries what a run needs, and gives the fix for whatever is missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.snapshot import Snapshot
from playwitness.play import play_snapshot
from playwitness_contracts.recording import DESKTOP, VirtualClock
from playwitness_contracts.verdict import TesterError

FIXES = {
    "webgl": "Use a Chromium that has SwiftShader, such as Debian's or Playwright's.",
    "emoji font": "Install the system package fonts-noto-color-emoji.",
    "CJK font": "Install the system package fonts-noto-cjk.",
}
CLOCK_PAGE = b"""<!doctype html><p id="p">waiting</p>
<script>setTimeout(() => { p.textContent = "rang"; }, 900);</script>"""


@dataclass(frozen=True)
class Trial:
    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str = ""


def trials() -> Iterator[Trial]:
    try:
        with SealedBrowser() as browser:
            yield Trial("browser", "ok", f"Chromium {browser.version}")
            yield _sandbox(browser)
            yield _clock(browser)
            for name, fix in FIXES.items():
                yield Trial(name, "failed", fix) if name in browser.lacking else Trial(name, "ok")
    except TesterError as error:
        yield Trial("browser", "failed", str(error))


def _sandbox(browser: SealedBrowser) -> Trial:
    if browser.sandboxed:
        return Trial("sandbox", "ok")
    return Trial("sandbox", "warning", "Off for root. Run untrusted games as another user.")


def _clock(browser: SealedBrowser) -> Trial:
    """The page's timer must ring in the second wait, and not in the first."""
    page = Snapshot({"index.html": CLOCK_PAGE}, "index.html")
    with play_snapshot(page, browser, 1, DESKTOP, VirtualClock()) as play:
        seen = [play.wait().text, play.wait().text]
    if seen == ["waiting", "rang"]:
        return Trial("clock", "ok")
    return Trial("clock", "failed", f"A timer showed {seen}. Try another Chromium.")
