"""One play of a game, from its load to its last action, and the recording of it."""

import asyncio
import re
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import asdict, dataclass
from types import TracebackType
from typing import Any, Self

from playwitness.browser import limits
from playwitness.browser.driver import Driver, View
from playwitness.browser.faults import MAX_MESSAGE_CHARS, as_text, exception_fault, provoked_by
from playwitness.browser.hands import Hands
from playwitness.browser.hints import Hints
from playwitness.browser.loop import PrivateLoop
from playwitness.browser.sampling import BOOT, Sampler, Study
from playwitness.browser.site import Site, path_of
from playwitness.browser.tab import Tab
from playwitness.browser.watchdog import PageLost, Watchdog
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Action, Aim, Wait
from playwitness_contracts.recording import (
    Emission,
    Environment,
    Fault,
    Frame,
    Receipt,
    Recording,
    ScreenText,
    Step,
    TimeAdvance,
    Viewport,
    VirtualClock,
    action_id,
)

__all__ = ["PageLost", "Session", "Withheld"]

BOOT_MS = 100
"""Game time before the first action: enough frames for an engine to draw its first scene."""
PLAIN_SECONDS = 0.5
"""Real time for a page with nothing injected to do as much."""
MAX_FAULTS = 10
BOOT_ERROR = "`${window.__gameBootError || window.__genBootErrorStack || ''}`"
FONT_NEEDS = {
    "emoji font": (re.compile("[\U0001f300-\U0001faff]"), "\U0001f600"),
    "CJK font": (re.compile("[\u3040-\u30ff\u4e00-\u9fff]"), "\u6c38"),
}
"""The characters that need each font, and one that every such font has."""


@dataclass(frozen=True)
class Withheld:
    """The game does not hear the input, while the browser does its own work for it as before."""

    prevented: tuple[str, ...]
    """From the receipt of the real play."""
    hover: bool = True
    """The game still learns where the pointer went."""


class Session:
    """Blocking, and for one thread at a time. Different sessions run side by side."""

    def __init__(
        self,
        loop: PrivateLoop,
        tab: Tab,
        site: Site,
        watchdog: Watchdog,
        blank: Recording,
        pictures: Pictures,
        discard: Callable[[Tab, bool], Coroutine[Any, Any, None]],
    ) -> None:
        self.boot_frame: Frame | None = None
        self.steps: list[Step] = []
        self.text: tuple[ScreenText, ...] = ()
        """What the text tap saw when the page was last looked at."""
        self.hints = Hints()
        self._loop, self._site, self._blank, self._pictures = loop, site, blank, pictures
        self._discard = discard
        self._driver = Driver(tab, watchdog, blank.requested_seed, blank.viewport, blank.clock)
        self._hands = Hands(self._driver, blank.viewport.touch)
        self._sampler = Sampler(self._driver, Study(), pictures)
        self._faults: list[Fault] = []
        self._lost: PageLost | limits.PastLimit | None = None
        self._is_closed = False
        self._action: Action | None = None
        self._action_id: str | None = None
        self._boot_emissions: list[dict[str, Any]] = []
        self._picture: str | None = None
        self._actual_seed: int | None = None
        self._instants = dict(blank.environment.instants_ms)
        tab.site = site
        tab.on("Runtime.exceptionThrown", self._on_exception)

    @property
    def viewport(self) -> Viewport:
        return self._blank.viewport

    @property
    def clock(self) -> VirtualClock:
        return self._blank.clock

    @property
    def faults(self) -> tuple[Fault, ...]:
        return tuple(each for each in self._faults if not provoked_by(each, self._site.failed))

    def boot(
        self, *, capture: bool, hints: bool, name_hangs: bool, study: Study | None = None
    ) -> None:
        if study:
            self._sampler = Sampler(self._driver, study, self._pictures)
        if self._site.snapshot.read(self._site.snapshot.entry) is None:
            message = f"The page {self._site.snapshot.entry} does not exist."
            self._lose(PageLost(Fault(kind="unloadable", message=message)))
            return
        with suppress(PageLost):
            view = self._watched(self._boot(_sight(capture, hints), name_hangs))
            self._boot_emissions = self._driver.take().emissions
            self.boot_frame = self._see(view)

    def boot_plain(self, until: Callable[[Fault], bool]) -> None:
        """Load with nothing injected and the real clock, only to see whether that fails too."""

        async def load() -> bytes:
            await self._driver.visit(self._site.entry_url)
            if not any(map(until, self.faults)):
                await self._driver.tab.display.running(asyncio.sleep(PLAIN_SECONDS))
            await self._hear_boot_error()
            return await self._driver.screenshot()

        with suppress(PageLost):
            self.boot_frame = Frame(hash=self._pictures.add(self._watched(load())))

    def act(
        self,
        action: Action,
        aim: Aim | None = None,
        *,
        capture: bool = True,
        hints: bool = False,
        withheld: Withheld | None = None,
    ) -> Step:
        """Play one action through its whole interval. Raises `PageLost` on a hang or crash."""
        if self._lost:
            raise self._lost
        self._action, self._action_id = action, action_id(len(self.steps))
        budget = action.ms if isinstance(action, Wait) else self.clock.quantum_ms
        start, first_frame = self._driver.now, self._driver.frame
        view = self._watched(self._play(action, start + budget, _sight(capture, hints), withheld))
        gathered, self._action = self._driver.take(), None
        emissions, self._boot_emissions = self._boot_emissions + gathered.emissions, []
        step = Step(
            action_id=self._action_id,
            action=action,
            aim=aim,
            receipt=Receipt(delivered=(*gathered.delivered,), prevented=(*gathered.prevented,)),
            time_advance=TimeAdvance(
                requested_budget_ms=budget,
                planned_frames=_frames_by(start + budget) - _frames_by(start),
                executed_frames=self._driver.frame - first_frame,
                callbacks_run=gathered.callbacks,
                carry_ms=round(self._driver.now - self._driver.frame * 50 / 3, 3),
                ok=True,
            ),
            frame=self._see(view),
            emissions=tuple(Emission(**each) for each in emissions),
        )
        self.steps.append(step)
        return step

    def picture(self) -> str:
        """The hash of a screenshot of this moment."""
        if self._picture is None:
            self._picture = self._pictures.add(self._watched(self._paint()))
        return self._picture

    def recording(self) -> Recording:
        survey = {} if self._lost or self._actual_seed is None else self._survey()
        facts, failed = self._driver.facts, self._site.failed
        provoked = {provoked_by(fault, failed) or "" for fault in self._faults} - {""}
        environment = Environment(
            browser_version=self._blank.environment.browser_version,
            sandboxed=self._blank.environment.sandboxed,
            device_pixel_ratio=survey.get("device_pixel_ratio", 1),
            canvases=survey.get("canvases", ()),
            uncontrolled_clocks=tuple(sorted(facts["uncontrolled"])),
            lacking=tuple(sorted(facts["lacking"])),
            instants_ms=self._instants,
        )
        return self._blank.model_copy(
            update={
                "actual_seed": self._actual_seed,
                "environment": environment,
                "boot_frame": self.boot_frame,
                "steps": tuple(self.steps),
                "samples": self._sampler.samples,
                "unfinished": self._action,
                "faults": self.faults,
                "failed_requests": tuple(sorted(failed, key=lambda request: request.url)),
                "notices": tuple(sorted(facts["notices"] | provoked | self._site.notices)),
                "drawn_images": _paths(facts["drawn"]),
                "shown_images": _paths(facts["shown"] - facts["drawn"]),
            }
        )

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        is_clean = not (self._lost or self._action or self._hands.holds_something)
        is_quiet = not self._driver.facts["uncontrolled"] and self._actual_seed is not None
        self._loop.run(self._discard(self._driver.tab, is_clean and is_quiet))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, _: BaseException | None, __: TracebackType | None
    ) -> None:
        self.close()

    async def _boot(self, sight: dict[str, bool], name_hangs: bool) -> View:
        if name_hangs:
            await self._driver.watchdog.prepare_to_name()
        began = time.monotonic()
        await self._sampler.install()
        await self._driver.load(self._site.entry_url)
        committed = self._driver.committed_at or began
        self._instants["navigation_committed"] = round((committed - began) * 1000)
        self._actual_seed, _ = await asyncio.gather(
            self._driver.call("seed"), self._hands.withdraw()
        )
        await self._driver.advance(0)
        self._instants["boot"] = round((time.monotonic() - began) * 1000)
        seen = await self._finish(BOOT_MS, sight)
        self._instants["interactive"] = round((time.monotonic() - began) * 1000)
        await self._hear_boot_error()
        self._sampler.begin(BOOT)
        await self._driver.take_due_stops(self._driver.now)
        return seen

    async def _hear_boot_error(self) -> None:
        answer = await self._driver.tab.send("Runtime.evaluate", expression=BOOT_ERROR)
        if message := answer["result"].get("value"):
            first_line = as_text(str(message)).partition("\n")[0][:MAX_MESSAGE_CHARS]
            self._faults.append(Fault(kind="boot_error", message=first_line))

    async def _play(
        self, action: Action, end: float, sight: dict[str, bool], withheld: Withheld | None
    ) -> View:
        if withheld:
            await self._driver.call("withhold", asdict(withheld))
        self._sampler.begin(len(self.steps))
        await self._hands.perform(action, end)
        return await self._finish(end, sight)

    async def _finish(self, end: float, sight: dict[str, bool]) -> View:
        report = await self._driver.advance(end, sight)
        return await self._driver.see(report, sight["paint"])

    async def _paint(self) -> bytes:
        view = await self._driver.see(await self._driver.call("look", {"paint": True}), paint=True)
        assert view.png is not None
        return view.png

    def _see(self, view: View) -> Frame | None:
        self.text = view.text
        if view.hints:
            self.hints = Hints(**view.hints)
        self._picture = None if view.png is None else self._pictures.add(view.png)
        return Frame(hash=self._picture, text=self.text) if self._picture else None

    def _survey(self) -> dict[str, Any]:
        frames = [self.boot_frame, *(step.frame for step in self.steps)]
        shown = "".join(each.text for frame in frames if frame for each in frame.text)
        samples = {name: one for name, (needs, one) in FONT_NEEDS.items() if needs.search(shown)}
        self._driver.watchdog.weigh()
        with suppress(PageLost):
            report: dict[str, Any] = self._watched(self._driver.call("survey", samples))
            self._driver.absorb(report)
            return report
        return {}

    def _watched[T](self, work: Coroutine[Any, Any, T]) -> T:
        try:
            result = self._loop.run(self._driver.watchdog.watch(work))
        except PageLost as lost:
            self._lose(lost)
            raise
        except limits.PastLimit as refusal:
            # A flood of the game's own exceptions is a defect, which says more than the limit.
            is_defect = refusal.limit is limits.EXCEPTIONS and self.faults
            self._lost = PageLost(self.faults[0]) if is_defect else refusal
            self.close()
            raise self._lost from None
        if self._site.error:
            raise self._site.error
        return result

    def _lose(self, lost: PageLost) -> None:
        self._lost = lost
        self.close()  # It would go on using a core, and may be holding up other pages' frames.
        self._faults.append(lost.fault.model_copy(update={"action_id": self._action_id}))

    def _on_exception(self, event: dict[str, Any]) -> None:
        self._driver.watchdog.count(limits.EXCEPTIONS)
        if self._lost or len(self.faults) >= MAX_FAULTS:
            return
        fault = exception_fault(event["exceptionDetails"], self._site.snapshot)
        cause = provoked_by(fault, self._site.failed)
        alike = [each for each in self._faults if provoked_by(each, self._site.failed) == cause]
        is_new = all((fault.message, fault.line) != (each.message, each.line) for each in alike)
        if is_new and len(alike) < MAX_FAULTS:
            self._faults.append(fault.model_copy(update={"action_id": self._action_id}))


def _sight(capture: bool, hints: bool) -> dict[str, bool]:
    return {"paint": capture, "hint": hints}


def _paths(urls: set[str]) -> tuple[str, ...]:
    return tuple(sorted({path for url in urls if (path := path_of(url))}))


def _frames_by(game_ms: float) -> int:
    return int(game_ms * 3 // 50)
