"""The step as plain Playwright would take it: `page.clock.run_for`, then `page.screenshot`."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from playwright.async_api import Page, async_playwright

from playwitness.browser.locate import find_browser
from playwitness.browser.sealed import SEAL_FLAGS, SealedBrowser
from playwitness.browser.session import BOOT_MS
from playwitness.browser.site import Site
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.actions import QUANTUM_MS, Key, Tap
from playwitness_contracts.recording import Viewport

WARM_UP_STEPS = 2
"""Untimed. The first steps compile the game's scripts and shaders."""
LOAD_SECONDS = 0.5
"""Both sides rest after the load: `page.clock` does not wait for assets."""
TIMEOUT_MS = 300_000
"""A WebGL step that paints every frame in software can take tens of seconds."""
METER = """(() => {
  let frames = 0;
  requestAnimationFrame(function count() { frames++; requestAnimationFrame(count); });
  window.__meter = () => [performance.now(), frames];
})()"""
"""Reads game time and frames as the game would, through whichever clock is installed."""
FRAMES_PER_STEP = QUANTUM_MS * 60 // 1000


class DidNotAdvance(Exception):
    """The timing is void, because the page did not live through the whole of every step."""


def inputs(viewport: Viewport) -> list[Tap | Key]:
    """The same for every game and both sides: a click in the middle, then the usual keys."""
    middle = Tap(x=viewport.width // 2, y=viewport.height // 2)
    keys = [Key(keys=(name,)) for name in ("Space", "ArrowLeft", "ArrowUp", "ArrowRight")]
    return [middle, *keys, middle, *keys[1:3]]


def check_advance(before: list[float], after: list[float], steps: int) -> None:
    ms, frames = (b - a for a, b in zip(before, after, strict=True))
    if abs(ms - steps * QUANTUM_MS) > steps or frames < steps * FRAMES_PER_STEP:
        raise DidNotAdvance(f"{steps} steps ran {ms:.0f} ms of game time and {frames:.0f} frames")


def clock_step_seconds(snapshot: Snapshot, viewport: Viewport) -> float:
    """The mean wall time of an input, 600 ms of `page.clock` and a screenshot."""
    with ThreadPoolExecutor(1) as pool:  # The caller may have an event loop of its own.
        return pool.submit(asyncio.run, _measure(snapshot, viewport)).result()


async def _measure(snapshot: Snapshot, viewport: Viewport) -> float:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_browser(),
            args=SEAL_FLAGS,
            chromium_sandbox=SealedBrowser().sandboxed,
        )
        page = await browser.new_page(viewport={"width": viewport.width, "height": viewport.height})
        await _load(page, Site(snapshot))
        actions = inputs(viewport)
        before = await page.evaluate("__meter()")
        seconds = [await _step(page, action) for action in actions]
        check_advance(before, await page.evaluate("__meter()"), len(actions))
        await browser.close()
    return fmean(seconds[WARM_UP_STEPS:])


async def _load(page: Page, site: Site) -> None:
    page.set_default_timeout(TIMEOUT_MS)
    await page.route("**/*", site.answer)
    await page.clock.install(time=0)
    await page.clock.pause_at(1000)
    await page.goto(site.entry_url)
    await asyncio.sleep(LOAD_SECONDS)
    await page.clock.run_for(BOOT_MS)
    await page.evaluate(METER)


async def _step(page: Page, action: Tap | Key) -> float:
    """The press is not held across frames, which spares this side a call."""
    began = time.perf_counter()
    if isinstance(action, Tap):
        await page.mouse.click(action.x, action.y)
    else:
        await page.keyboard.press(action.keys[0])
    await page.clock.run_for(QUANTUM_MS)
    await page.screenshot()
    return time.perf_counter() - began
