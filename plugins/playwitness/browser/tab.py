"""One page in a context of its own, with the protocol session through which we drive it."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Page, Route
from playwright.async_api import Error as PlaywrightError

from playwitness.browser import limits
from playwitness.browser.display import Display, Send
from playwitness.browser.loop import within
from playwitness.browser.site import ORIGIN, Site
from playwitness_contracts.recording import Viewport

CONTEXT_SECONDS = 60
"""Either stage takes under 0.1 s on an idle machine."""
TINY_WINDOW = {"width": 8, "height": 8}
PHONE = (
    "Mozilla/5.0 (Linux; Android 14; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{version} Mobile Safari/537.36"
)
# With the overlay on, Chromium hands input over at once and does not wait for a real frame.
DOMAINS = ("Runtime", "Page", "Network", "DOM", "Overlay")


class Tab:
    def __init__(
        self,
        context: BrowserContext,
        page: Page,
        protocol: CDPSession,
        viewport: Viewport,
        display: Callable[[Send], Display],
    ) -> None:
        self._viewport = viewport
        self.page = page
        self.site: Site | None = None
        self.instants: dict[str, int] = {}
        """Milliseconds from asking for the tab to each stage."""
        self.crashed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.past_limit: asyncio.Future[limits.Limit] = asyncio.get_running_loop().create_future()
        self.is_used = False
        self.display = display(self.send)
        self.name, self.secret = (f"_{secrets.token_hex(8)}" for _ in range(2))
        """How we call the page script, and how it calls us and its frames. No game can guess."""
        self._pop_ups = 0
        self._handlers: list[tuple[str, Callable[[Any], None]]] = []
        self._script: tuple[str, str] | None = None
        self._context = context
        self._protocol = protocol
        page.once("crash", lambda _: self.crashed.set_result(None))
        page.on("frameattached", lambda _: self.keep_within(limits.FRAMES, len(page.frames) - 1))
        page.on("worker", lambda _: self.keep_within(limits.WORKERS, len(page.workers)))
        context.on("page", self._on_pop_up)
        protocol.on("Runtime.bindingCalled", lambda call: self.display.hear(call["payload"]))

    @classmethod
    async def create(
        cls, browser: Browser, viewport: Viewport, display: Callable[[Send], Display]
    ) -> Tab:
        began = time.monotonic()
        context = await browser.new_context(
            viewport={"width": viewport.width, "height": viewport.height},
            has_touch=viewport.touch,
            user_agent=PHONE.format(version=browser.version) if viewport.touch else None,
            locale="en-US",
            timezone_id="UTC",
            service_workers="block",
            accept_downloads=False,
        )
        page = await within(
            CONTEXT_SECONDS, context.new_page(), "environment_context_create", "Opening a page"
        )
        created = time.monotonic()
        protocol = await within(
            CONTEXT_SECONDS, context.new_cdp_session(page), "environment_cdp_connect", "Connecting"
        )
        tab = cls(context, page, protocol, viewport, display)
        await asyncio.gather(
            tab._shrink_window(),
            context.route("**/*", tab._answer),
            tab.send("Performance.enable", timeDomain="threadTicks"),
            tab.send("Input.setInterceptDrags", enabled=True),
            *(tab.send(f"{domain}.enable") for domain in DOMAINS),
            tab.send("Runtime.addBinding", name=tab.secret),
        )
        stages = {"context_created": created, "cdp_connected": time.monotonic()}
        tab.instants = {name: round((at - began) * 1000) for name, at in stages.items()}
        return tab

    async def send(self, method: str, **params: Any) -> dict[str, Any]:
        answer: dict[str, Any] = await self._protocol.send(method, params)
        return answer

    async def metrics(self) -> dict[str, float]:
        answer = await self.send("Performance.getMetrics")
        return {each["name"]: each["value"] for each in answer["metrics"]}

    def keep_within(self, limit: limits.Limit, amount: int) -> None:
        if amount > limit.most and not self.past_limit.done():
            self.past_limit.set_result(limit)

    def on(self, event: str, handler: Callable[[Any], None]) -> None:
        self._protocol.on(event, handler)
        self._handlers.append((event, handler))

    def next(self, event: str) -> asyncio.Future[Any]:
        future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._protocol.once(event, lambda it: None if future.done() else future.set_result(it))
        return future

    async def inject(self, source: str) -> None:
        """Run this first in every later document, in place of what ran before."""
        if self._script:
            old, identifier = self._script
            if old == source:  # Sending and compiling it again would be a fifth of a load.
                return
            await self.send("Page.removeScriptToEvaluateOnNewDocument", identifier=identifier)
        added = await self.send("Page.addScriptToEvaluateOnNewDocument", source=source)
        self._script = source, added["identifier"]

    def release(self) -> None:
        """Let go of the play that has ended, and with it of its pictures."""
        self.site = None  # A late request must not add to a snapshot that is being sealed.
        for event, handler in self._handlers:
            self._protocol.remove_listener(event, handler)
        self._handlers = []

    async def forget(self) -> None:
        """Make ready for another play of the same game. The page script clears what is left."""
        self.is_used = True
        await self.send(
            "Storage.clearDataForOrigin", origin=ORIGIN, storageTypes="cookies,indexeddb"
        )

    async def close(self) -> None:
        with suppress(PlaywrightError):
            await self._context.close()

    async def _shrink_window(self) -> None:
        """Nobody sees the window, yet every real frame is drawn to it. The page keeps its size."""
        window = (await self.send("Browser.getWindowForTarget"))["windowId"]
        await self.send("Browser.setWindowBounds", windowId=window, bounds=TINY_WINDOW)
        await self.set_scale(1)

    async def set_scale(self, scale: int) -> None:
        width, height = self._viewport.width, self._viewport.height
        await self.send(
            "Emulation.setDeviceMetricsOverride",
            **(self.display.magnified(width, height) if scale != 1 else {}),
            **{"width": width, "height": height, "screenWidth": width, "screenHeight": height},
            deviceScaleFactor=scale,
            mobile=False,
        )

    async def _on_pop_up(self, page: Page) -> None:
        self._pop_ups += 1
        self.keep_within(limits.POP_UPS, self._pop_ups)
        await _close_pop_up(page)

    async def _answer(self, route: Route) -> None:
        if self.past_limit.done():
            return
        with suppress(PlaywrightError):  # The page may have gone since it asked.
            await (self.site.answer(route) if self.site else route.abort())


async def _close_pop_up(page: Page) -> None:
    with suppress(PlaywrightError):
        await page.close()
