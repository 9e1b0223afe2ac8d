"""A private event loop, so that callers can block on Playwright whatever loop they run."""

import asyncio
import threading
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError

from playwitness_contracts.verdict import TesterError

CLOSING_SECONDS = 10
"""Each stage of closing takes under a second."""
ABANDONED = ("was never retrieved", "but it is pending!", "exception in shielded future")


class PrivateLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(_unless_abandoned)
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()
        self.failures = 0

    def run[T](self, work: Coroutine[Any, Any, T]) -> T:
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


async def wind_up(work: Awaitable[object]) -> None:
    """What has been killed may never say that it has closed."""
    with suppress(PlaywrightError, TimeoutError):
        await asyncio.wait_for(work, CLOSING_SECONDS)


def _unless_abandoned(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Calls that nobody waits for any more all fail when the browser goes, as on Ctrl-C."""
    if not context["message"].endswith(ABANDONED):
        loop.default_exception_handler(context)


async def within[T](seconds: float, work: Awaitable[T], subtype: str, what: str) -> T:
    try:
        return await asyncio.wait_for(work, seconds)
    except TimeoutError:
        reason = f"{what} took more than {seconds:g} s. Is the machine overloaded?"
        raise TesterError(subtype, reason) from None
