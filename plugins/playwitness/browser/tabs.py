"""Tabs made ahead of need, and tabs kept for a scout's next try. Making one is most of a load."""

import asyncio
from itertools import chain

from playwright.async_api import Browser

from playwitness.browser.tab import Tab
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.recording import Viewport

Owner = tuple[Snapshot, Viewport]

MAX_WINDOW_SIZES = 3
FOR_EVIDENCE = 5
"""A roll, its twin and a few controls. Their tabs are made while a scout leaves a core idle."""
MAX_KEPT = 4
"""A scout has at most a page and its twin open, at each of two window sizes."""


class Tabs:
    """For the browser's own loop alone."""

    def __init__(self) -> None:
        self._spares: dict[Viewport, list[asyncio.Task[Tab]]] = {}
        self._kept: list[tuple[Owner, Tab]] = []
        self._closing: set[asyncio.Task[None]] = set()

    async def fresh(self, browser: Browser, viewport: Viewport) -> Tab:
        """A tab in a context that nothing has used. There is always a next one on its way."""
        self.prepare(browser, viewport, 2)
        return await self._spares[viewport].pop(0)

    def prepare(self, browser: Browser, viewport: Viewport, count: int) -> None:
        spares = self._spares.pop(viewport, [])
        spares += [
            asyncio.create_task(Tab.create(browser, viewport)) for _ in range(count - len(spares))
        ]
        self._spares[viewport] = spares
        for odd in list(self._spares)[:-MAX_WINDOW_SIZES]:
            for spare in self._spares.pop(odd):
                self._close_later(spare)

    async def used(self, snapshot: Snapshot, viewport: Viewport) -> Tab | None:
        """A tab in which this very game was played before, if one was kept."""
        for kept in self._kept:
            owner, tab = kept
            is_gone = tab.crashed.done() or tab.past_limit.done() or tab.page.is_closed()
            if owner == (snapshot, viewport) and not is_gone:
                self._kept.remove(kept)
                await tab.forget()
                return tab
        return None

    def drop_all_but(self, snapshot: Snapshot) -> None:
        """A kept page still holds its memory and may still be busy. The next game gets neither."""
        for kept in [each for each in self._kept if each[0][0] is not snapshot]:
            self._kept.remove(kept)
            self._close_later(kept[1])

    def give_back(self, tab: Tab, owner: Owner | None) -> None:
        """With an owner, the tab is kept for it."""
        if owner:
            self._kept.append((owner, tab))
        if not owner or len(self._kept) > MAX_KEPT:
            self._close_later(self._kept.pop(0)[1] if owner else tab)

    async def settle(self) -> None:
        """Before the browser is closed."""
        await asyncio.gather(*chain(*self._spares.values()), *self._closing, return_exceptions=True)
        self._spares.clear()
        self._kept.clear()

    def _close_later(self, tab: Tab | asyncio.Task[Tab]) -> None:
        async def close() -> None:
            await (tab if isinstance(tab, Tab) else await tab).close()

        closing = asyncio.create_task(close())
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)
