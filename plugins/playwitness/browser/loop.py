"""A private event loop, so that callers can block on Playwright whatever loop they run."""

import asyncio
import os
import shutil
import threading
from collections.abc import AsyncIterator, Awaitable, Coroutine
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import Browser, CDPSession, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from playwitness.evidence.disk import TEMPORARY, held_folder, temporary_root
from playwitness_contracts.verdict import TesterError

T = TypeVar("T")

ANSWER_SECONDS = 30
"""Chromium's main process and its driver answer within milliseconds, whatever a page does."""
CLOSING_SECONDS = 10
"""Each stage of closing takes under a second."""
MIN_TEMPORARY_BYTES = 64 * 2**20
"""Chromium shares memory through files in the temporary folder, and crashes pages without it."""
SERVICES = ("GPU", "network.mojom.NetworkService")
"""The processes that Chromium replaces in silence, after a page has lost a frame or a file."""
TEMPORARY_VARIABLE = "TEMP" if os.name == "nt" else "TMPDIR"
_ENVIRONMENT = threading.Lock()


class PrivateLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(_unless_abandoned)
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()
        self.failures = 0

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Any number of threads may wait here at once."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        except PlaywrightError as error:
            self.failures += 1
            reason = f"The browser failed: {error.message.splitlines()[0]}"
            raise TesterError("environment_error", reason) from error
        finally:
            future.cancel()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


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
        self._has_ended_page = False
        if watched := self._watched:
            loop, protocol = watched
            self._failures = loop.failures
            if not loop.run(self._is_whole(protocol)):
                self._harmed()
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
        except (PlaywrightError, TimeoutError):
            return False
        return before <= self._services and _has_room()


async def _services(protocol: CDPSession) -> set[int]:
    processes = (await protocol.send("SystemInfo.getProcessInfo"))["processInfo"]
    return {each["id"] for each in processes if each["type"] in SERVICES and each["id"]}


def _has_room() -> bool:
    return shutil.disk_usage(temporary_root()).free >= MIN_TEMPORARY_BYTES


async def start_driver(held: ExitStack) -> Playwright:
    """Its profiles go into a folder that `held` deletes, as a killed driver leaves them behind."""
    try:
        if not _has_room():
            raise OSError(f"{temporary_root()} has less than {MIN_TEMPORARY_BYTES >> 20} MiB free")
        folder = held.enter_context(held_folder(temporary_root(), TEMPORARY))
        async with _temporary_folder(folder):
            return await async_playwright().start()
    except Exception as error:  # Playwright raises a bare one if its driver dies.
        reason = (
            f"Chromium's driver did not start: {error}. If the temporary folder is full or "
            f"read-only, make room or set {TEMPORARY_VARIABLE} to another."
        )
        raise TesterError("environment_chrome_startup", reason) from error


@asynccontextmanager
async def _temporary_folder(folder: Path) -> AsyncIterator[None]:
    """Playwright gives its driver no environment but ours."""
    while not _ENVIRONMENT.acquire(blocking=False):
        await asyncio.sleep(0.01)
    before = os.environ.get(TEMPORARY_VARIABLE)
    os.environ[TEMPORARY_VARIABLE] = str(folder)
    try:
        yield
    finally:
        if before is None:
            del os.environ[TEMPORARY_VARIABLE]
        else:
            os.environ[TEMPORARY_VARIABLE] = before
        _ENVIRONMENT.release()


async def wind_up(work: Awaitable[object]) -> None:
    """What has been killed may never say that it has closed."""
    with suppress(PlaywrightError, TimeoutError):
        await asyncio.wait_for(work, CLOSING_SECONDS)


def _unless_abandoned(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Calls that nobody waits for any more all fail when the browser goes, as on Ctrl-C."""
    if not context["message"].endswith(("was never retrieved", "but it is pending!")):
        loop.default_exception_handler(context)


async def within(seconds: float, work: Awaitable[T], subtype: str, what: str) -> T:
    try:
        return await asyncio.wait_for(work, seconds)
    except TimeoutError:
        reason = f"{what} took more than {seconds:g} s. Is the machine overloaded?"
        raise TesterError(subtype, reason) from None
