"""Real mouse, touch and keyboard input, spread over game frames as a player's would be."""

import asyncio
import time
from collections.abc import Awaitable
from typing import Any

from playwright.async_api import Error as PlaywrightError

from playwitness.browser.driver import Driver
from playwitness_contracts.actions import Action, Drag, Key, Move, Scroll, Tap, Text
from playwitness_contracts.verdict import TesterError

Point = tuple[int, int]

MARK = 1 | 4
"""Alt and Meta. The page script hides from the game every move that carries both."""
OFF_PAGE = (-50, -50)
DRAG_MOVES = 4
DRAG_MOVE_MS = 34
DRAG_START_SECONDS = 10
SCROLLS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Hands:
    """Between actions the pointer is off the page, unknown to the game, so no frame shows hover."""

    def __init__(self, driver: Driver, touch: bool) -> None:
        self._driver = driver
        self._touch = touch
        self._left_at: Point | None = None
        self._pressed_at: Point | None = None
        self._keys_down: set[str] = set()
        self._gesture_time = time.time()

    @property
    def holds_something(self) -> bool:
        return bool(self._pressed_at or self._keys_down)

    async def withdraw(self) -> None:
        """The browser's pointer starts in the window's corner, where it would hover."""
        await self._mouse("mouseMoved", OFF_PAGE, modifiers=MARK)

    async def perform(self, action: Action, end: float) -> None:
        """Do what the action asks. Game time runs while a press is held, but never past `end`."""
        start = self._driver.now
        match action:
            case Tap():
                await self._tap(action, min(start + action.hold_ms, end))
            case Drag():
                await self._drag(action, end - start)
            case Move() if not self._touch and not self._pressed_at:
                await asyncio.gather(*self._approach((action.x, action.y)))
                self._left_at = (action.x, action.y)
            case Move():
                await self._slide((action.x, action.y))
            case Key():
                await self._press_keys(action, min(start + action.hold_ms, end))
            case Scroll():
                await self._driver.call("scroll", *SCROLLS[action.direction])
            case Text():
                await self._driver.call("answer", action.text)
                await self._driver.tab.page.keyboard.type(action.text)

    async def _tap(self, tap: Tap, release_at: float) -> None:
        point = self._pressed_at or (tap.x, tap.y)
        if not self._pressed_at:
            await self._press(point)
        if not tap.keep_down:
            await self._driver.advance(release_at)
            await self._release(point, is_tap=True)

    async def _drag(self, drag: Drag, budget_ms: float) -> None:
        path = _path(drag)
        pause_ms = min(DRAG_MOVE_MS, budget_ms // (len(path) + 2))
        if self._pressed_at:
            await self._release(self._pressed_at, is_tap=False)
        began = self._driver.tab.next("Input.dragIntercepted")
        await self._press((drag.x, drag.y))
        await self._driver.advance(self._driver.now + pause_ms)
        for point in path:
            await self._slide(point)
            await self._driver.advance(self._driver.now + pause_ms)
            if self._driver.dragging:
                await self._drop(began, (drag.to_x, drag.to_y), pause_ms)
                break
        began.cancel()
        await self._release((drag.to_x, drag.to_y), is_tap=False)

    async def _drop(self, began: asyncio.Future[Any], point: Point, pause_ms: float) -> None:
        """Finish an HTML drag-and-drop, which the browser would hand to the operating system."""
        done, _ = await asyncio.wait((began,), timeout=DRAG_START_SECONDS)
        for kind in ("dragEnter", "dragOver", "drop") if done else ():
            if kind == "drop":
                await self._driver.advance(self._driver.now + pause_ms)
            where = {"x": point[0], "y": point[1], "data": began.result()["data"]}
            await self._driver.tab.send("Input.dispatchDragEvent", type=kind, **where)

    async def _press_keys(self, key: Key, release_at: float) -> None:
        keyboard = self._driver.tab.page.keyboard
        for name in key.keys:
            if name not in self._keys_down:
                try:
                    await keyboard.down(name)
                except PlaywrightError as error:
                    if "Unknown key" not in error.message:
                        raise
                    reason = f"{name!r} is not a key. Name one as in 'a', 'Space' or 'ArrowLeft'."
                    raise TesterError("target_protocol_exhausted", reason) from error
        self._keys_down.update(key.keys)
        if not key.keep_down:
            await self._driver.advance(release_at)
            for name in key.keys:
                await keyboard.up(name)
            self._keys_down.difference_update(key.keys)

    async def _press(self, point: Point) -> None:
        self._pressed_at = point
        if self._touch:
            await self._finger("touchStart", point)
        else:
            await asyncio.gather(*self._approach(point), self._button("mousePressed", point))

    async def _slide(self, point: Point) -> None:
        if not self._pressed_at:
            return
        self._pressed_at = point
        if self._touch:
            await self._finger("touchMove", point)
        else:
            await self._mouse("mouseMoved", point, button="left", buttons=1)

    async def _release(self, point: Point, *, is_tap: bool) -> None:
        self._pressed_at = None
        clicks = ["mouseReleased"]
        if self._touch:
            await self._finger("touchEnd")
            clicks = ["mousePressed", "mouseReleased"] if is_tap else []
        hover = [self._mouse("mouseMoved", point)] if self._touch and is_tap else []
        buttons = [self._button(kind, point) for kind in clicks]
        await asyncio.gather(*hover, *buttons, self.withdraw())
        self._left_at = point

    def _approach(self, point: Point) -> list[Awaitable[Any]]:
        """Come back unseen to where the game last saw the pointer, then move."""
        back = [self._mouse("mouseMoved", self._left_at, modifiers=MARK)] if self._left_at else []
        return [*back, self._mouse("mouseMoved", point)]

    def _button(self, kind: str, point: Point) -> Awaitable[Any]:
        return self._mouse(kind, point, button="left", clickCount=1)

    def _mouse(self, kind: str, point: Point, **more: object) -> Awaitable[Any]:
        x, y = point
        return self._driver.tab.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    async def _finger(self, kind: str, point: Point | None = None) -> None:
        points = [{"x": point[0], "y": point[1]}] if point else []
        # A second of the browser's gesture time apart, so that no drag ends in a fling.
        self._gesture_time += 1 if kind == "touchEnd" else 0.03
        await self._driver.tab.display.touching(
            type=kind, touchPoints=points, timestamp=self._gesture_time
        )


def _path(drag: Drag) -> list[Point]:
    across, down = drag.to_x - drag.x, drag.to_y - drag.y
    straight = [
        (drag.x + across * count // DRAG_MOVES, drag.y + down * count // DRAG_MOVES)
        for count in range(1, DRAG_MOVES)
    ]
    return [*(drag.via or straight), (drag.to_x, drag.to_y)]
