"""Tabs made ahead of need, and tabs kept for a scout's next try. Making one is most of a load."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from playwitness.browser.display import Display, DrivenDisplay
from playwitness.browser.tab import Tab
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import DESKTOP, Viewport

Owner = tuple[Snapshot, Viewport]

FIRST_FRAME_SECONDS = 15
"""It takes 0.1 s. Giving up costs only speed."""
MAX_WINDOW_SIZES = 3
FOR_EVIDENCE = 3
"""A roll and the controls beside it. Their tabs are made as a scout leaves a core idle."""
MAX_KEPT = 4
"""A scout has at most a page and its twin open, at each of two window sizes."""


class Tabs:
    """For the browser's own loop alone."""

    def __init__(self, browser: Browser, *, is_driven: bool) -> None:
        self.browser = browser
        self._display = partial(DrivenDisplay, drawing=asyncio.Lock()) if is_driven else Display
        self._spares: dict[Viewport, list[asyncio.Task[Tab]]] = {}
        self._kept: list[tuple[Owner, Tab]] = []
        self._closing: set[asyncio.Task[None]] = set()

    async def can_draw(self) -> bool:
        """Only some builds take orders to draw. The tab that finds out is the first game's."""
        with suppress(PlaywrightError, TimeoutError):
            async with asyncio.timeout(FIRST_FRAME_SECONDS):
                await (await self._prepare(DESKTOP, 1)[0]).display.refresh(draw=False)
                return True
        return False

    async def fresh(self, viewport: Viewport) -> Tab:
        """A tab in a context that nothing has used. There is always a next one on its way."""
        return await self._prepare(viewport, 2).pop(0)

    async def used(self, snapshot: Snapshot, viewport: Viewport) -> Tab | None:
        """A tab in which this very game was played before, if one was kept."""
        for kept in self._kept:
            owner, tab = kept
            is_gone = tab.crashed.done() or tab.past_limit.done() or tab.page.is_closed()
            if owner == (snapshot, viewport) and not is_gone:
                self._kept.remove(kept)
                await tab.forget()
                self._prepare(viewport, min(len(self._spares.get(viewport, ())) + 1, FOR_EVIDENCE))
                return tab
        return None

    def drop_all_but(self, snapshot: Snapshot) -> None:
        """A kept page still holds its memory and may still be busy. The next game gets neither."""
        self._drop(lambda owner: owner[0] is not snapshot)

    def drop_at(self, viewport: Viewport) -> None:
        """Scouting at this size is over, and the plays of evidence need the memory."""
        self._drop(lambda owner: owner[1] == viewport)

    def give_back(self, tab: Tab, owner: Owner | None) -> None:
        """With an owner, the tab is kept for it."""
        tab.release()
        if owner:
            self._kept.append((owner, tab))
        if not owner or len(self._kept) > MAX_KEPT:
            self._close_later(self._kept.pop(0)[1] if owner else tab)

    async def close(self) -> None:
        for task in chain(*self._spares.values(), self._closing):
            task.cancel()
        await self.browser.close()

    def _prepare(self, viewport: Viewport, count: int) -> list[asyncio.Task[Tab]]:
        spares = self._spares[viewport] = self._spares.pop(viewport, [])
        while len(spares) < count:
            spares.append(asyncio.create_task(Tab.create(self.browser, viewport, self._display)))
        for odd in list(self._spares)[:-MAX_WINDOW_SIZES]:
            for spare in self._spares.pop(odd):
                self._close_later(spare)
        return spares

    def _drop(self, goes: Callable[[Owner], bool]) -> None:
        for kept in [each for each in self._kept if goes(each[0])]:
            self._kept.remove(kept)
            self._close_later(kept[1])

    def _close_later(self, tab: Tab | asyncio.Task[Tab]) -> None:
        async def close() -> None:
            await (tab if isinstance(tab, Tab) else await tab).close()

        closing = asyncio.create_task(close())
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)
