"""Tells a hang, which is the game's fault, from slowness, which may be the machine's."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from playwitness.browser.faults import located
from playwitness.browser.tab import Tab
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import Fault
from playwitness_contracts.verdict import TesterError

HANG_CPU_SECONDS = 5.0
"""Script that runs this long without yielding is hung. Load on the machine does not add to it."""
STALL_SECONDS = 120
"""The backstop for a page that neither answers nor computes."""
POLL_SECONDS = 0.25
PAUSE_SECONDS = 5

T = TypeVar("T")


class PageLost(Exception):
    """The page hung or crashed, and will answer no more."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Watchdog:
    def __init__(self, tab: Tab, snapshot: Snapshot) -> None:
        self._tab = tab
        self._snapshot = snapshot
        self._answered_at = time.monotonic()
        self._spent = 0.0
        self._last: dict[str, float] | None = None
        self._was_prompt = False
        self._script_urls: dict[str, str] | None = None

    async def prepare_to_name(self) -> None:
        """Let a hang be located. This slows the page, and must come before the hang."""
        urls = self._script_urls = {}
        self._tab.on("Debugger.scriptParsed", lambda s: urls.update({s["scriptId"]: s["url"]}))
        await self._tab.send("Debugger.enable")
        await self._tab.send("Debugger.setBreakpointsActive", active=False)

    def answered(self) -> None:
        self._answered_at = time.monotonic()
        self._spent, self._last = 0, None

    async def watch(self, work: Coroutine[Any, Any, T]) -> T:
        self.answered()
        task = asyncio.ensure_future(work)
        try:
            while await self._still_running(task):
                await self._check()
            return task.result()
        finally:
            task.cancel()

    async def _still_running(self, task: asyncio.Future[Any]) -> bool:
        crashed = self._tab.crashed
        await asyncio.wait((task, crashed), timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
        if crashed.done():
            raise PageLost(Fault(kind="crash", message="The page crashed its renderer."))
        return not task.done()

    async def _check(self) -> None:
        if time.monotonic() - self._answered_at > STALL_SECONDS:
            reason = f"The page did not answer for {STALL_SECONDS} s, though no script was running."
            raise TesterError("environment_error", reason)
        try:
            answer = await asyncio.wait_for(self._tab.send("Performance.getMetrics"), POLL_SECONDS)
        except TimeoutError:
            self._was_prompt = False
            return
        metrics = {each["name"]: each["value"] for each in answer["metrics"]}
        # Microtasks are missing from script time, and task time includes painting. A page that is
        # painting cannot answer, so task time counts only between two prompt answers.
        measure = "TaskDuration" if self._was_prompt else "ScriptDuration"
        self._spent += metrics[measure] - (self._last or metrics)[measure]
        self._last, self._was_prompt = metrics, True
        if self._spent > HANG_CPU_SECONDS:
            raise PageLost(await self._hang())

    async def _hang(self) -> Fault:
        message = f"Script ran for {HANG_CPU_SECONDS:g} s of CPU time without yielding."
        fault = Fault(kind="hang", message=message)
        if (urls := self._script_urls) is None:
            return fault
        paused = self._tab.next("Debugger.paused")
        with suppress(TimeoutError):
            async with asyncio.timeout(PAUSE_SECONDS):
                await self._tab.send("Debugger.pause")
                stack = (await paused)["callFrames"]
            frames = [
                {**each, **each["location"], "url": urls.get(each["location"]["scriptId"], "")}
                for each in stack
            ]
            return located(fault, frames, self._snapshot)
        return fault
