"""A tab's real frames, which have nothing to do with game time, and the screenshots of them.

Most of what Chromium draws by itself is never looked at, so where it can be told when to draw, it
is. Both displays give the same pictures.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Error as PlaywrightError

Send = Callable[..., Awaitable[dict[str, Any]]]

FRAME_SECONDS = 1 / 60
SOON_SECONDS = 0.002
"""By then, a touch or a request for a screenshot has arrived, and waits for a frame."""
CLOSING_SECONDS = 0.25
"""The frame of a tab that was closed under it ends a little after the tab has."""


class Display:
    """Chromium draws whenever the page has changed. Every build can."""

    FLAGS: tuple[str, ...] = ("--disable-frame-rate-limit",)

    def __init__(self, send: Send) -> None:
        self._send = send
        self._specks = 0

    def magnified(self, width: int, height: int) -> dict[str, Any]:
        """The device metrics that it takes for a screenshot to have every device pixel."""
        return {}

    async def refresh(self, *, draw: bool) -> None:
        """Let the page do what it does at a frame, such as taking focus from a hidden button."""

    async def draw(self) -> bytes | None:
        """Make ready for a screenshot. Returns the last one if the page is surely the same."""
        return None

    def hear(self, word: str) -> None:
        """The page asks for a `frame` or to `draw`, says `begun` within one, or has a `picker`."""

    async def clear(self) -> None:
        """Before another document is loaded."""

    async def running[T](self, work: Awaitable[T], pause: float = FRAME_SECONDS) -> T:
        """Frames come for as long as the work takes."""
        return await work

    async def touching(self, **touch: Any) -> None:
        # A touch waits for a real frame, and Chromium lingers over one in which nothing changed.
        # A speck on the overlay changes each, and is gone before any screenshot.
        self._specks += 1
        speck = {"r": self._specks % 256, "g": 0, "b": 0, "a": 1}
        await self._send("Overlay.highlightRect", x=0, y=0, width=1, height=1, color=speck)
        await self._send("Input.dispatchTouchEvent", **touch)
        await self._send("Overlay.hideHighlight")

    async def screenshot(self) -> bytes:
        """Call `draw` first."""
        shot = await self._send("Page.captureScreenshot", optimizeForSpeed=True)
        return base64.b64decode(shot["data"])


class DrivenDisplay(Display):
    """Chromium draws only when it is told to, and says whether anything changed."""

    FLAGS = ("--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")

    def __init__(self, send: Send, drawing: asyncio.Lock) -> None:
        """All tabs share `drawing`: frames that overlap end the browser's GPU process."""
        super().__init__(send)
        self._drawing = drawing
        self._pending: set[asyncio.Task[Any]] = set()
        self._picture: bytes | None = None
        """The last screenshot, for as long as no frame has changed anything."""
        self._page_took_part = False
        self._has_had_picker = False
        """For the rest of the document, since a picker's window outlives its closing."""

    def magnified(self, width: int, height: int) -> dict[str, Any]:
        return {"viewport": {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}}

    async def refresh(self, *, draw: bool) -> None:
        await asyncio.shield(self._begin(noDisplayUpdates=not draw))

    async def draw(self) -> bytes | None:
        self._page_took_part = False
        await self.refresh(draw=True)
        # A page that is late for its frame, or was left out of it, is drawn in the next.
        if not self._page_took_part:
            self._picture = None
            await self.refresh(draw=True)
        elif self._picture:
            await self.refresh(draw=True)
        return self._picture

    def hear(self, word: str) -> None:
        if word == "begun":
            self._page_took_part = True
        elif word == "picker":
            self._has_had_picker, self._picture = True, None
        elif len(self._pending) < 2:  # One may have begun before the page asked.
            self._begin(noDisplayUpdates=word != "draw")

    async def clear(self) -> None:
        if self._pending:
            await asyncio.wait(self._pending)
        self._has_had_picker, self._picture = False, None

    async def running[T](self, work: Awaitable[T], pause: float = FRAME_SECONDS) -> T:
        task = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait((task,), timeout=pause))[0]:
                await self.refresh(draw=True)
            return task.result()
        finally:
            task.cancel()

    async def touching(self, **touch: Any) -> None:
        await self.running(self._send("Input.dispatchTouchEvent", **touch), SOON_SECONDS)

    async def screenshot(self) -> bytes:
        if self._has_had_picker:
            # Its window is copied in a second frame, for which a frame's screenshot waits for ever.
            return await self.running(super().screenshot(), SOON_SECONDS)
        while self._picture is None:  # A new document's first frame may come without one.
            png = {"format": "png", "optimizeForSpeed": True}
            await asyncio.shield(self._begin(screenshot=png))
        return self._picture

    def _begin(self, **params: Any) -> asyncio.Task[None]:
        """A frame cannot be called off, so it keeps the lock even if nobody waits for it."""
        task = asyncio.create_task(self._frame(params))
        self._pending.add(task)
        task.add_done_callback(self._pending.discard)
        return task

    async def _frame(self, params: dict[str, Any]) -> None:
        async with self._drawing:
            try:
                frame = await self._send("HeadlessExperimental.beginFrame", **params)
            except PlaywrightError:
                await asyncio.sleep(CLOSING_SECONDS)
                raise
        if "screenshotData" in frame:
            self._picture = base64.b64decode(frame["screenshotData"])
        elif frame["hasDamage"]:
            self._picture = None
