"""Tells the harm that the machine does to a browser from what a game does."""

import asyncio
from typing import Any

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError

from playwitness.browser.loop import PrivateLoop
from playwitness.browser.starting import has_room

ANSWER_SECONDS = 30
"""Chromium's main process and its driver answer within milliseconds, whatever a page does."""
SERVICES = ("GPU", "network.mojom.NetworkService")
"""The processes that Chromium replaces in silence, after a page has lost a frame or a file."""


class Vitals:
    """Counts the harm that the machine does to a browser, which no game must be blamed for."""

    def __init__(self) -> None:
        self._harms = 0
        self._watched: tuple[PrivateLoop, CDPSession] | None = None
        self._services: set[int] = set()
        self._has_ended_page = False
        self._failures = 0

    def harms(self) -> int:
        """So far. The browser is asked, since a driver that is killed cannot say so."""
        if watched := self._watched:
            loop, protocol = watched
            self._failures = loop.failures
            if not loop.run(self._is_whole(protocol)):
                self._harmed()
        # Only now, since the news of a page that we ended can be as late as that answer.
        self._has_ended_page = False
        return self._harms

    def harmed_since(self, harms: int) -> bool:
        """If so, the browser is given up, with any tab of a dead one that was kept."""
        if is_harmed := self.harms() > harms:
            self.forget()
        return is_harmed

    def is_sound(self) -> bool:
        if (watched := self._watched) and watched[0].failures != self._failures:
            self.harms()
        return self._watched is not None

    async def watch(self, loop: PrivateLoop, browser: Browser) -> None:
        protocol = await browser.new_browser_cdp_session()
        browser.on("disconnected", lambda _: self._harmed())
        protocol.on("Target.targetCrashed", self._on_crash)
        await protocol.send("Target.setDiscoverTargets", {"discover": True})
        self._services = await _services(protocol)
        self._watched, self._failures = (loop, protocol), loop.failures

    def forget(self) -> None:
        self._watched = None

    def excuse_page(self) -> None:
        """We are about to kill a page for its size, which is the game's own doing."""
        self._has_ended_page = True

    def _harmed(self) -> None:
        self._harms += self._watched is not None
        self.forget()

    def _on_crash(self, event: dict[str, Any]) -> None:
        """A page can crash its renderer, but only something outside can kill it."""
        if event["status"] in ("killed", "failed to launch") and not self._has_ended_page:
            self._harmed()

    async def _is_whole(self, protocol: CDPSession) -> bool:
        before = self._services
        try:
            self._services = await asyncio.wait_for(_services(protocol), ANSWER_SECONDS)
        except PlaywrightError, TimeoutError:
            return False
        return before <= self._services and has_room()


async def _services(protocol: CDPSession) -> set[int]:
    processes = (await protocol.send("SystemInfo.getProcessInfo"))["processInfo"]
    return {each["id"] for each in processes if each["type"] in SERVICES and each["id"]}
