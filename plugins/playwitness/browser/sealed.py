"""One Chromium process with no network, which gives each play of a game a fresh context."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Self

from playwright.async_api import Browser, Playwright
from playwright.async_api import Error as PlaywrightError

from playwitness.browser.display import Display, DrivenDisplay
from playwitness.browser.limits import Allowance
from playwitness.browser.locate import BROWSER_VARIABLE, find_browser
from playwitness.browser.loop import PrivateLoop, wind_up, within
from playwitness.browser.meter import GPU, PAGE, Meter
from playwitness.browser.sampling import Study
from playwitness.browser.session import PageLost, Session
from playwitness.browser.site import Site
from playwitness.browser.starting import start_driver
from playwitness.browser.tab import Tab
from playwitness.browser.tabs import Tabs
from playwitness.browser.vitals import Vitals
from playwitness.browser.watchdog import Watchdog
from playwitness.evidence.snapshot import Snapshot
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Action, Planned
from playwitness_contracts.recording import (
    DESKTOP,
    Environment,
    Fault,
    Recording,
    Step,
    Viewport,
    VirtualClock,
)
from playwitness_contracts.verdict import TesterError

STARTUP_SECONDS = 60
"""Chromium starts in about 0.1 s on an idle machine."""

# Routing requests alone would let WebSockets, STUN and TURN through.
SEAL_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--block-new-web-contents",
)
# Nothing in a picture may depend on real time or on earlier pictures.
REPEAT_FLAGS = (
    # This replaces Playwright's list, without which a desktop window has no mouse to CSS.
    "--blink-settings=imageAnimationPolicy=2,primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
    "--disable-checker-imaging",
    "--disable-partial-raster",
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--autoplay-policy=document-user-activation-required",
    "--disable-gpu-watchdog",  # It goes by real time, and after three strikes there is no WebGL.
)
SPEED_FLAGS = (
    "--disable-gpu-compositing",
    "--disable-audio-output",
    # In turn, the first four would hold each page call until a real frame, draw the page once more
    # for each screenshot, and leave a page out of frames. This list replaces Playwright's, so the
    # rest repeat what matters of that.
    "--disable-features=DeferRendererTasksAfterInput,CDPScreenshotNewSurface,"
    "ThrottleRepeatedNoDamageFrames,ThrottleMainFrameTo60Hz,HttpsUpgrades,"
    "HttpsFirstBalancedModeAutoEnable,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "PaintHolding,PreconnectToSearch,DestroyProfileOnBrowserClose,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,RenderDocument",
)
NEEDS_EVERYTHING = (
    "<p>\U0001f600\u6c38<script>document.createElement('canvas').getContext('webgl')</script>"
)


class SealedBrowser:
    """Starts when it is first needed, and again if it has died. Threads may share it."""

    def __init__(self, executable: Path | None = None) -> None:
        self.sandboxed = not (hasattr(os, "geteuid") and os.geteuid() == 0)
        """Chromium refuses its sandbox to root. For everyone else it is required."""
        self._executable = executable or find_browser()
        self._starting = threading.Lock()
        self._loop: PrivateLoop | None = None
        self._playwright: Playwright | None = None
        self._meter: Meter | None = None
        self._startup_ms = 0
        self._held = ExitStack()
        self.vitals = Vitals()
        self._tabs: Tabs | None = None
        # Elsewhere, even the headless shell cannot be told when to draw.
        self._is_driven = sys.platform == "linux"

    @property
    def version(self) -> str:
        return self.started()[1].browser.version

    @cached_property
    def lacking(self) -> frozenset[str]:
        """Which of `webgl`, `emoji font` and `CJK font` this machine has not."""
        page = Snapshot({"index.html": NEEDS_EVERYTHING.encode()}, "index.html")
        return frozenset(self.play(page, ()).environment.lacking)

    def open(
        self,
        snapshot: Snapshot,
        *,
        seed: int = 1,
        viewport: Viewport = DESKTOP,
        clock: VirtualClock | None = None,
        pictures: Pictures | None = None,
        capture: bool = True,
        hints: bool = False,
        name_hangs: bool = False,
        throwaway: bool = False,
        study: Study | None = None,
        allowance: Allowance | None = None,
    ) -> Session:
        """Load and boot a game. If that loses the page, the first action raises `PageLost`.

        A `throwaway` play is never evidence, so it may have the tab of an earlier one of this game.
        """
        with ExitStack() as on_error:
            session = on_error.enter_context(
                self._blank(snapshot, seed, viewport, clock, pictures, allowance, throwaway)
            )
            session.boot(capture=capture, hints=hints, name_hangs=name_hangs, study=study)
            on_error.pop_all()
        return session

    def play(
        self,
        snapshot: Snapshot,
        actions: Iterable[Action | Planned],
        *,
        seed: int = 1,
        viewport: Viewport = DESKTOP,
        clock: VirtualClock | None = None,
        pictures: Pictures | None = None,
        name_hangs: bool = False,
        allowance: Allowance | None = None,
        on_step: Callable[[Step], None] = lambda _: None,
    ) -> Recording:
        """Play the actions in a fresh page, capturing after each, until they or the page end."""
        with self._blank(snapshot, seed, viewport, clock, pictures, allowance) as session:
            session.boot(capture=True, hints=False, name_hangs=name_hangs)
            with suppress(PageLost):
                for each in actions:
                    planned = each if isinstance(each, Planned) else Planned(action=each)
                    on_step(session.act(planned.action, planned.aim))
            return session.recording()

    def load_plain(
        self,
        snapshot: Snapshot,
        viewport: Viewport,
        pictures: Pictures,
        allowance: Allowance | None = None,
        until: Callable[[Fault], bool] = lambda _: False,
    ) -> Recording:
        """The game's load with nothing injected and the real clock, until such a fault shows."""
        with self._blank(snapshot, 0, viewport, None, pictures, allowance) as session:
            session.boot_plain(until)
            return session.recording()

    def close(self) -> None:
        with self._starting:
            if loop := self._loop:
                try:
                    loop.run(self._stop())
                finally:
                    self._loop = None
                    loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        self.close()

    def _blank(
        self,
        snapshot: Snapshot,
        seed: int,
        viewport: Viewport,
        clock: VirtualClock | None,
        pictures: Pictures | None,
        allowance: Allowance | None = None,
        throwaway: bool = False,
    ) -> Session:
        allowance = allowance or Allowance()
        if allowance.refusal:
            raise allowance.refusal
        loop, tabs = self.started()
        meter = self._meter
        assert meter

        async def discard(tab: Tab, is_reusable: bool) -> None:
            allowance.is_heavy |= GPU in meter.heavy
            # A tab lets go of its earlier documents late, and of their sounds and textures.
            is_kept = throwaway and is_reusable and PAGE not in meter.heavy
            tabs.give_back(tab, (snapshot, viewport) if is_kept else None)

        async def create() -> Session:
            tabs.drop_all_but(snapshot)
            if not throwaway:
                tabs.drop_at(viewport)
            used = await tabs.used(snapshot, viewport) if throwaway else None
            tab = used or await tabs.fresh(viewport)
            instants = {"process_ready": self._startup_ms, **tab.instants}
            blank = Recording(
                requested_seed=seed,
                actual_seed=None,
                viewport=viewport,
                clock=clock or VirtualClock(),
                environment=Environment(
                    browser_version=tabs.browser.version,
                    sandboxed=self.sandboxed,
                    instants_ms=instants,
                ),
                boot_frame=None,
            )
            store = Pictures() if pictures is None else pictures
            watchdog = Watchdog(tab, snapshot, meter, allowance)
            return Session(loop, tab, Site(snapshot), watchdog, blank, store, discard)

        return loop.run(create())

    def started(self) -> tuple[PrivateLoop, Tabs]:
        with self._starting:
            loop = self._loop = self._loop or PrivateLoop()
            if not (self._tabs and self.vitals.is_sound()):
                began = time.monotonic()
                launch = within(
                    STARTUP_SECONDS,
                    self._launch(),
                    "environment_chrome_startup",
                    "Starting Chromium",
                )
                self._tabs = loop.run(launch)
                loop.run(self.vitals.watch(loop, self._tabs.browser))
                self._startup_ms = round((time.monotonic() - began) * 1000)
            return loop, self._tabs

    async def _launch(self) -> Tabs:
        await self._stop()
        self._playwright, environment = await start_driver(self._held)
        display = DrivenDisplay if self._is_driven else Display
        try:
            browser = await self._playwright.chromium.launch(
                executable_path=self._executable,
                args=[*SEAL_FLAGS, *REPEAT_FLAGS, *SPEED_FLAGS, *display.FLAGS],
                chromium_sandbox=self.sandboxed,
                env={**environment},
            )
        except PlaywrightError as error:
            raise TesterError("environment_chrome_startup", _why_no_start(error.message)) from error
        self._tabs = tabs = Tabs(browser, is_driven=self._is_driven)
        if self._is_driven and not await tabs.can_draw():
            self._is_driven = False
            return await self._launch()
        self._meter = Meter(await _process_id(browser), self.vitals)
        return tabs

    async def _stop(self) -> None:
        self.vitals.forget()
        if self._meter:
            self._meter.ended.set()
        if self._tabs:
            await wind_up(self._tabs.close())
        if self._playwright:
            await wind_up(self._playwright.stop())
        self._tabs = self._playwright = None
        self._held.close()


async def _process_id(browser: Browser) -> int:
    protocol = await browser.new_browser_cdp_session()
    processes = (await protocol.send("SystemInfo.getProcessInfo"))["processInfo"]
    await protocol.detach()
    return next(int(each["id"]) for each in processes if each["type"] == "browser")


def _why_no_start(log: str) -> str:
    if "sandbox" in log.partition("<launching>")[0].lower() or "No usable sandbox" in log:
        return (
            "Chromium could not start its sandbox, and games are never run without it. Install "
            "the package chromium-sandbox, or allow unprivileged user namespaces."
        )
    return (
        f"Chromium did not start: {log.splitlines()[0]} Install the package "
        f"chromium-headless-shell, run `playwright install chromium`, or set {BROWSER_VARIABLE}."
    )
