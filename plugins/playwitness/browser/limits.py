"""How much a running game may ask of the browser. Each is a count, bytes or CPU time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from playwitness_contracts.verdict import TesterError


class Limit(NamedTuple):
    most: float
    of: str

    def check(self, amount: float) -> None:
        if amount > self.most:
            raise PastLimit(self)


class PastLimit(TesterError):
    """The game is too much for us to judge, which does not prove it broken."""

    def __init__(self, limit: Limit) -> None:
        reason = (
            f"The game went past the limit of {limit.most:,.10g} {limit.of}, so it was not judged. "
            "Look for something that it makes or repeats without end."
        )
        super().__init__("limit_exceeded", reason)
        self.limit = limit


MEMORY = Limit(2048, "MiB of memory in one of the browser's processes")
"""A phone would have closed the tab."""
STEP_CPU = Limit(40, "s of the browser's CPU time for one step")
"""Drawing is in software, and a step of a heavy 3D scene takes some seconds."""
GAME_CPU = Limit(1200, "s of the browser's CPU time for one game")
"""Two whole searches of a heavy 3D game take some minutes."""
SCRIPT_CPU = Limit(20, "s of script in one play, beyond twice its game time")
"""Such a game could not keep up with a player. The 20 s are for loading and for thinking."""
SCRIPT_SECONDS_PER_GAME_SECOND = 2
REQUESTS = Limit(2000, "requests in one step")
"""The load is a step, so this is also the most files that a game can load at once."""
EXCEPTIONS = Limit(2000, "uncaught errors in one step")
"""A sound that fails on every timer makes 150."""
EVENTS = Limit(500, "events in one step")
"""As many as the page script keeps."""
EVENT_TEXT = Limit(32 * 2**20, "characters of events in one play")
"""They are held in memory, and sealed."""
TEXTS = Limit(2500, "texts on the screen")
"""A grid of 50 by 50 letters."""
FRAMES = Limit(50, "frames in one page")
"""Side by side or nested. Each has its own copy of the page script."""
WORKERS = Limit(32, "workers in one page")
"""A pool has one for each core."""
POP_UPS = Limit(20, "windows opened by one page")
"""Each is closed at once, but has started a process by then."""
IN_PAGE = {
    "elements": Limit(50_000, "elements in one document"),
    "depth": Limit(512, "elements inside each other"),
    "textNodes": Limit(5000, "pieces of text in one document"),
    "canvasTexts": Limit(TEXTS.most, "texts on one canvas"),
    "canvasPixels": Limit(8192 * 8192, "pixels in one canvas"),
    "timers": Limit(20_000, "timers and animation frames waiting"),
}
"""The page script counts these. The depth is the HTML parser's, and the texts are the tap's."""
PAGE_NOTICE = "limit:"


@dataclass
class Allowance:
    """What all the plays of one game have used between them."""

    cpu_seconds: float = 0
    refusal: TesterError | None = None
    """Ends every play. Once it has cost a browser, a game gets no other."""
    is_heavy: bool = False
    """Its scene takes much memory. Drawing it fills every core, so more pages gain little."""
    _turn: Lock = field(default_factory=Lock)

    def room(self) -> AbstractContextManager[object]:
        """Held by a play that can wait. A heavy game has one such at a time."""
        return self._turn if self.is_heavy else nullcontext()

    @contextmanager
    def threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """For plays side by side. Ctrl-C reaches only the main thread, so it is passed on."""
        pool = ThreadPoolExecutor(count)
        try:
            yield pool
            pool.shutdown()
        except KeyboardInterrupt:
            self.refusal = TesterError("environment_error", "The run was interrupted.")
            raise
        finally:
            pool.shutdown(cancel_futures=True)
