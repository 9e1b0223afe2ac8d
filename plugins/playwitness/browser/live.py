"""A side run on the real clock, for what cannot be stepped: sound.

Its actions are taps, and follow each other at once. The probe sets the pace: the play waits for
each of its readings. It is called in every frame, with a word that only its copies know.
"""

import asyncio
import json
import re
import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from playwitness.browser.bundle import modules
from playwitness.browser.loop import within
from playwitness.browser.sampling import BOOT, MAX_READING_CHARS
from playwitness.browser.site import Site
from playwitness.browser.stage import Stage
from playwitness.browser.tab import Tab
from playwitness.browser.tabs import Tabs
from playwitness_contracts.actions import Action, Tap
from playwitness_contracts.recording import (
    Environment,
    Moment,
    Recording,
    Sample,
    Step,
    TimeAdvance,
    action_id,
)
from playwitness_contracts.verdict import TesterError

LIVE_SECONDS = 180
"""A whole level takes about 10 s. Being late is never held against the game."""
MODULE_SYNTAX = re.compile(r"^(import .*|export )", re.MULTILINE)
NOT_STEPPED = {"planned_frames": 0, "executed_frames": 0, "callbacks_run": 0, "carry_ms": 0}


class LiveRun(Protocol):
    """What is used of a `SideRun`."""

    @property
    def actions(self) -> Sequence[Action]: ...
    @property
    def probe(self) -> str | None: ...
    @property
    def moments(self) -> Sequence[Moment]: ...


def play_live(stage: Stage, run: LiveRun) -> Recording:
    """It records no fault of the game: those are for the virtual clock, where they can recur."""
    loop, tabs = stage.browser.started()
    play = _play(stage, run, tabs)
    return loop.run(within(LIVE_SECONDS, play, "environment_error", "A play in real time"))


async def _play(stage: Stage, run: LiveRun, tabs: Tabs) -> Recording:
    tab = await tabs.fresh(stage.viewport)
    try:
        page = _LivePage(tab, stage, run)
        await page.load()
        steps = await tab.display.running(page.play())
    finally:
        await tab.close()
    return Recording(
        requested_seed=stage.seed,
        actual_seed=page.actual_seed,
        viewport=stage.viewport,
        clock=stage.clock,
        environment=Environment(
            browser_version=tabs.browser.version, sandboxed=stage.browser.sandboxed
        ),
        boot_frame=None,
        steps=steps,
        samples=tuple(page.samples),
        is_live=True,
    )


class _LivePage:
    def __init__(self, tab: Tab, stage: Stage, run: LiveRun) -> None:
        self.samples: list[Sample] = []
        self.actual_seed: int | None = None
        self._tab, self._stage, self._run = tab, stage, run
        self._name = f"_{secrets.token_hex(8)}"
        self._began = time.monotonic()

    async def load(self) -> None:
        self._tab.site = site = Site(self._stage.snapshot)
        await self._tab.send("Page.setBypassCSP", enabled=True)  # A probe may need a worklet.
        await self._tab.inject(self._script())
        await self._tab.page.goto(site.entry_url, timeout=0)
        self.actual_seed = json.loads(await self._evaluate("seed"))

    async def play(self) -> tuple[Step, ...]:
        await self._sample(BOOT, self._began)
        return tuple([await self._act(*each) for each in enumerate(self._run.actions)])

    async def _act(self, index: int, action: Action) -> Step:
        if not isinstance(action, Tap):
            raise TesterError("registry_error", f"A live side run can only tap, not {action.type}.")
        began, page = time.monotonic(), self._tab.page
        tap = page.touchscreen.tap if self._stage.viewport.touch else page.mouse.click
        await tap(action.x, action.y)
        await self._sample(index, began)
        untimed = TimeAdvance(requested_budget_ms=0, ok=True, **NOT_STEPPED)
        return Step(action_id=action_id(index), action=action, time_advance=untimed, frame=None)

    def _script(self) -> str:
        start = MODULE_SYNTAX.sub("", Path(__file__).with_name("live.js").read_text("utf-8"))
        config = json.dumps(
            {"seed": self._stage.seed, "now": 0, "frame": 0, "secret": self._tab.secret}
        )
        harness = f"((CONFIG) => {{{modules()}{start}startLive(); return CONFIG.seed;}})({config})"
        probe = f'({self._run.probe})("{secrets.token_hex(8)}")'
        return f"const {self._name} = {{ seed: {harness}, read: {probe} }};"

    async def _sample(self, action: int, began: float) -> None:
        for moment in self._run.moments:
            if moment.action == action:
                await asyncio.sleep(began + moment.offset_ms / 1000 - time.monotonic())
                reading = await self._evaluate("read()")
                at_ms = round((time.monotonic() - self._began) * 1000)
                where = {"action": action, "offset_ms": moment.offset_ms, "at_ms": at_ms}
                self.samples.append(Sample(**where, frame=None, reading=reading))

    async def _evaluate(self, member: str) -> str:
        """With user activation, so that the page may sound as in a browser that allows autoplay."""
        answer = await self._tab.send(
            "Runtime.evaluate",
            expression=f"{self._name}.{member}",
            awaitPromise=True,
            returnByValue=True,
            userGesture=True,
        )
        text = json.dumps(answer["result"].get("value"))
        if "exceptionDetails" in answer or len(text) > MAX_READING_CHARS:
            what = answer["result"].get("description", "its reading is too long").splitlines()[0]
            raise TesterError("environment_error", f"A live page's probe failed: {what[:200]}")
        return text
