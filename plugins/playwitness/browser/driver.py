"""Drives the page's clock: loads a document, runs game time, and collects what the page reports."""

import asyncio
import json
import math
import time
from bisect import insort
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

from playwitness.browser import limits
from playwitness.browser.bundle import page_script
from playwitness.browser.display import DrivenDisplay
from playwitness.browser.loop import within
from playwitness.browser.replies import read_reply
from playwitness.browser.tab import Tab
from playwitness.browser.watchdog import Watchdog
from playwitness_contracts.recording import Box, ScreenText, Viewport, VirtualClock
from playwitness_contracts.verdict import TesterError

LOAD_SECONDS = 90
"""Loading from memory takes under 2 s even for a large engine."""
DRAWN_RESOURCES = frozenset({"Image", "Font", "Stylesheet", "Script", "Document"})
RESOURCE_SECONDS = 10
MAX_LOADS_IN_A_ROW = 8
"""A module that has loaded may ask for the next. A page may also never stop asking."""
COMPILE_SECONDS = 0.06
MAX_NAVIGATIONS_PER_STEP = 3
"""A page that reloads itself at once would otherwise never let time pass."""
FACTS = ("notices", "uncontrolled", "lacking", "drawn", "shown")
"""The sets in a page's report, which add up over all the documents of a play."""


@dataclass
class Gathered:
    """The page's reports since the last step ended."""

    emissions: list[dict[str, Any]] = field(default_factory=list)
    dialogs: list[str] = field(default_factory=list)
    delivered: list[str] = field(default_factory=list)
    prevented: list[str] = field(default_factory=list)
    callbacks: int = 0
    navigations: int = 0


@dataclass(frozen=True)
class View:
    text: tuple[ScreenText, ...]
    hints: dict[str, Any] | None
    png: bytes | None


class Driver:
    def __init__(
        self, tab: Tab, watchdog: Watchdog, seed: int, viewport: Viewport, clock: VirtualClock
    ) -> None:
        self.tab = tab
        self.watchdog = watchdog
        self.now: float = 0
        self.frame = 0
        self.dragging = False
        self.facts: dict[str, set[str]] = {name: set() for name in FACTS}
        self.committed_at: float | None = None
        self.more_script = ""
        """Runs in each document after the harness, and before the page's own scripts."""
        self._stops: list[tuple[float, Callable[[], Awaitable[None]]]] = []
        self._gathered = Gathered()
        self._dialogs: list[str] = []
        self._callbacks = self._event_chars = 0
        self._running = self._has_new_module = False
        self._last_drawn: View | None = None
        self._is_touch = viewport.touch
        self._config = {
            "seed": seed,
            "epoch": clock.epoch_ms,
            "skipPaint": clock.skip_paint,
            "limits": {name: limit.most for name, limit in limits.IN_PAGE.items()},
            "touch": viewport.touch,
            "size": (viewport.width, viewport.height),
            "isDriven": isinstance(tab.display, DrivenDisplay),
            "secret": tab.secret,
        }
        self._loading: set[str] = set()
        tab.on("Network.requestWillBeSent", self._on_request)
        for event in ("Network.loadingFinished", "Network.loadingFailed"):
            tab.on(event, lambda ended: self._loading.discard(ended["requestId"]))

    async def load(self, url: str) -> None:
        """Open a document whose clock goes on from the game time reached so far."""
        time_so_far = {"now": self.now, "frame": self.frame}
        is_used = self.tab.is_used and self.committed_at is None
        config = {**self._config, **time_so_far, "used": is_used}
        await self.tab.inject(page_script(self.tab.name, config) + self.more_script)
        self._callbacks = 0
        await self.visit(url)
        await asyncio.gather(
            self.tab.send("Page.resetNavigationHistory"),
            self.tab.send("Animation.setPlaybackRate", playbackRate=0),
        )

    async def visit(self, url: str) -> None:
        self._loading.clear()
        self._running = False
        await self.tab.display.clear()
        stopped: asyncio.Queue[str] = asyncio.Queue()
        self.tab.on("Page.frameStoppedLoading", lambda frame: stopped.put_nowait(frame["frameId"]))
        frame_id = (await self.tab.send("Page.navigate", url=url))["frameId"]
        self.committed_at = self.committed_at or time.monotonic()

        async def loaded() -> None:
            while await stopped.get() != frame_id:
                pass

        await within(LOAD_SECONDS, loaded(), "browser_boot_timeout", "Loading the page")

    async def call(self, *command: object) -> Any:
        """Run one of the page script's commands. It grants the page no user activation."""
        # Spreading an array would hand the command to an iterator that the game can replace.
        expression = f"{self.tab.name}({json.dumps(command)[1:-1]})"
        answer = await self.tab.send("Runtime.evaluate", expression=expression, awaitPromise=True)
        self.watchdog.answered()
        if "exceptionDetails" in answer:
            what = answer["result"].get("description", "").splitlines()[:1]
            raise TesterError(
                "environment_error", f"The page script failed in {command[0]}: {what}"
            )
        return read_reply(command[0], answer["result"]["value"])

    def stop_at(self, game_ms: float, then: Callable[[], Awaitable[None]]) -> None:
        insort(self._stops, (game_ms, then), key=itemgetter(0))

    async def advance(self, end: float, sight: dict[str, bool] | None = None) -> dict[str, Any]:
        """Run game time up to `end`. With `sight`, end the step and return what the page saw."""
        await self.take_due_stops(end)
        return await self._run_to(end, sight)

    async def take_due_stops(self, end: float) -> None:
        while self._stops and self._stops[0][0] <= end:
            at, then = self._stops.pop(0)
            if at > self.now:
                await self._run_to(at, None)
            await then()

    async def _run_to(self, end: float, sight: dict[str, bool] | None) -> dict[str, Any]:
        self._running, waits = end > 0, 0
        while True:
            report: dict[str, Any] = await self.call("advance", end, sight)
            self.absorb(report)
            if report["leaving"]:
                await self._follow(report["leaving"])
            elif not report["finished"]:
                continue
            elif self._loading and (waits := waits + 1) <= MAX_LOADS_IN_A_ROW:
                await self._resources_loaded()
            elif self._has_new_module and not self._running:
                # A module is compiled on another thread, and only then asks for its imports.
                self._has_new_module = False
                await asyncio.sleep(COMPILE_SECONDS)
            else:
                self._dialogs = list(dict.fromkeys(self._gathered.dialogs))
                return report

    def absorb(self, report: dict[str, Any]) -> None:
        self.now, self.frame, self.dragging = report["now"], report["frame"], report["dragging"]
        gathered, receipt = self._gathered, report.get("receipt", {})
        gathered.emissions += report["emissions"]
        gathered.dialogs += report["dialogs"]
        gathered.delivered += receipt.get("delivered", ())
        gathered.prevented += receipt.get("prevented", ())
        gathered.callbacks += report["callbacks"] - self._callbacks
        self._callbacks = report["callbacks"]
        for name, known in self.facts.items():
            known.update(report[name])
        self._check_limits(report)

    def _check_limits(self, report: dict[str, Any]) -> None:
        for name, limit in limits.IN_PAGE.items():
            if limits.PAGE_NOTICE + name in report["notices"]:
                raise limits.PastLimit(limit)
        # How a step is split into reports follows real time, so the whole step is counted.
        events = sum(each["channel"] == "native" for each in self._gathered.emissions)
        is_cut_off = events and "events-dropped" in report["notices"]
        limits.EVENTS.check(math.inf if is_cut_off else events)
        self._event_chars += len(json.dumps(report["emissions"]))
        limits.EVENT_TEXT.check(self._event_chars)
        self.watchdog.script_allowed = self.now / 1000 * limits.SCRIPT_SECONDS_PER_GAME_SECOND

    def take(self) -> Gathered:
        taken, self._gathered = self._gathered, Gathered()
        return taken

    async def see(self, report: dict[str, Any], paint: bool) -> View:
        """What is on the screen, with the step's dialogs drawn over the page."""
        dialogs = self._dialogs
        if paint and not dialogs:
            return replace(await self._drawn(), hints=report["hints"])
        # Chromium aims a touch, and scrolls for it, by what it last drew.
        await self.tab.display.refresh(draw=self._is_touch)
        lines = await self.call("screenText") if paint else report["text"] or ()
        text = _whole(lines)
        if not dialogs:
            return View(tuple(text), report["hints"], None)
        box = await self.call("showDialog", "\n".join(dialogs))
        text = [each for each in text if not _is_under(each.box, box)]
        text += (ScreenText(text=each, box=box, source="dialog") for each in dialogs)
        drawn = await self.screenshot() if paint else None
        await self.call("hideDialog")
        return View(tuple(text), report["hints"], drawn)

    async def screenshot(self) -> bytes:
        return await self.tab.display.draw() or await self.tab.display.screenshot()

    async def _drawn(self) -> View:
        """A page on which nothing was redrawn has the same text too."""
        same = await self.tab.display.draw()
        if not (self._last_drawn and same is self._last_drawn.png):
            # The page is idle while other processes copy and encode its frame.
            shot, tap = self.tab.display.screenshot(), self.call("screenText")
            png, lines = await asyncio.gather(shot, tap)
            self._last_drawn = View(tuple(_whole(lines)), None, png)
        return self._last_drawn

    async def _follow(self, url: str) -> None:
        self._gathered.navigations += 1
        if self._gathered.navigations > MAX_NAVIGATIONS_PER_STEP:
            self.facts["notices"].add("reload-loop")
            return
        if "#" in url:  # Going to a fragment of the page that is open would load nothing.
            await self.visit("about:blank")
        await self.load(url)

    def _on_request(self, event: dict[str, Any]) -> None:
        self.watchdog.count(limits.REQUESTS)
        # A worker's script has no loader, and its end is reported to the worker.
        if event.get("type") in DRAWN_RESOURCES and event["loaderId"]:
            self._loading.add(event["requestId"])
        # No page script can intercept `import()`, so game time goes on while its module loads.
        is_module = event.get("type") == "Script" and "Origin" in event["request"]["headers"]
        self._has_new_module |= is_module
        if is_module and self._running and "stack" in event["initiator"]:
            self.facts["uncontrolled"].add("import")

    async def _resources_loaded(self) -> None:
        """Wait for what the page script cannot see loading, such as a style sheet's images."""
        with suppress(TimeoutError):
            async with asyncio.timeout(RESOURCE_SECONDS):
                while self._loading:
                    await asyncio.sleep(0.002)
        if self._loading:
            self.facts["uncontrolled"].add("loading")
            self._loading.clear()


def _whole(lines: Sequence[dict[str, Any]]) -> list[ScreenText]:
    limits.TEXTS.check(len(lines))
    return [ScreenText(**each) for each in lines]


def _is_under(box: Box, cover: Box) -> bool:
    return all(0 <= box[i] + box[i + 2] / 2 - cover[i] <= cover[i + 2] for i in (0, 1))
