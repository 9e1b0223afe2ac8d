"""Waits for a page, and ends the wait when it hangs, crashes or goes past a limit.

All but the last backstop count CPU time, so that a busy machine is not held against the game.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwitness.browser import limits
from playwitness.browser.faults import located
from playwitness.browser.limits import Allowance, Limit, PastLimit
from playwitness.browser.meter import Meter
from playwitness.browser.tab import Tab
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import OUT_OF_MEMORY, Fault
from playwitness_contracts.verdict import TesterError

HANG_CPU_SECONDS = 5.0
"""Script that runs this long without yielding is hung. Load on the machine does not add to it."""
STALL_SECONDS = 120
"""The backstop for a page that neither answers nor computes."""
POLL_SECONDS = 0.25
PAUSE_SECONDS = 5


class PageLost(Exception):
    """The page hung or crashed, and will answer no more."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Watchdog:
    def __init__(self, tab: Tab, snapshot: Snapshot, meter: Meter, allowance: Allowance) -> None:
        self.script_allowed = 0.0
        """The seconds of script that the game time so far has earned."""
        self._meter, self._allowance = meter, allowance
        self._pages_ended = meter.pages_ended
        self._step_began = meter.cpu_share
        self._counts = Counter[Limit]()
        self._script_before = None if tab.is_used else 0.0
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

    def weigh(self) -> None:
        """At the end of a play, so that a page cannot be too large between two polls."""
        self._meter.measure()

    def count(self, limit: Limit) -> None:
        """One more in this step."""
        self._counts[limit] += 1
        self._tab.keep_within(limit, self._counts[limit])

    async def watch[T](self, work: Coroutine[Any, Any, T]) -> T:
        """One step, or a look at the page."""
        self.answered()
        self._counts.clear()
        self._step_began = self._meter.cpu_share
        self._meter.watchers += 1
        task = asyncio.ensure_future(work)
        try:
            while await self._still_running(task):
                await self._check()
            return task.result()
        except Exception:
            self._check_browser()  # It may have been ended under this page.
            raise
        finally:
            task.cancel()
            self._meter.watchers -= 1
            self._allowance.cpu_seconds += self._meter.cpu_share - self._step_began

    async def _still_running(self, task: asyncio.Future[Any]) -> bool:
        crashed, past = self._tab.crashed, self._tab.past_limit
        ends = (task, crashed, past)
        await asyncio.wait(ends, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED")
        self._check_browser()
        if past.done():
            raise PastLimit(past.result())
        if crashed.done():
            raise PageLost(self._crash())
        return not task.done()

    def _crash(self) -> Fault:
        if self._meter.pages_ended == self._pages_ended:
            return Fault(kind="crash", message="The page crashed its renderer.")
        return Fault(kind="crash", message=f"{OUT_OF_MEMORY}: over {limits.MEMORY.most:,g} MiB.")

    def _check_browser(self) -> None:
        """What is stuck may be in a process that pages share, so these limits cost the browser."""
        allowance, step = self._allowance, self._meter.cpu_share - self._step_began
        if allowance.refusal:
            raise allowance.refusal
        try:
            if self._meter.is_overgrown:
                raise PastLimit(limits.MEMORY)
            limits.STEP_CPU.check(step)
            limits.GAME_CPU.check(allowance.cpu_seconds + step)
        except PastLimit as refusal:
            allowance.refusal = refusal
            self._meter.end_browser()
            raise

    async def _check(self) -> None:
        if time.monotonic() - self._answered_at > STALL_SECONDS:
            reason = f"The page did not answer for {STALL_SECONDS} s, though no script was running."
            raise TesterError("environment_error", reason)
        try:
            metrics = await asyncio.wait_for(self._tab.metrics(), POLL_SECONDS)
        except TimeoutError:
            self._was_prompt = False
            return
        # Microtasks are missing from script time, and task time includes painting. A page that is
        # painting cannot answer, so task time counts only between two prompt answers.
        measure = "TaskDuration" if self._was_prompt else "ScriptDuration"
        self._spent += metrics[measure] - (self._last or metrics)[measure]
        self._last, self._was_prompt = metrics, True
        if self._spent > HANG_CPU_SECONDS:
            raise PageLost(await self._hang())
        # What may yet prove a hang is left out, since that would be the better verdict.
        if self._script_before is None:
            self._script_before = metrics["ScriptDuration"]
        script = metrics["ScriptDuration"] - self._script_before - self._spent
        limits.SCRIPT_CPU.check(script - self.script_allowed)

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
