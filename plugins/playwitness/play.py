"""Playing a game by hand, in the same sealed browser and game time as an acceptance run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.session import Session
from playwitness.evidence.snapshot import Snapshot
from playwitness.intake.games import Game
from playwitness.intake.request import read_game
from playwitness.intake.settings import Settings
from playwitness.intake.typed import waits
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import QUANTUM_MS, Action, Drag, Key, Move, Scroll, Tap, Text
from playwitness_contracts.recording import DESKTOP, Emission, Fault, Frame, Viewport, VirtualClock


@dataclass(frozen=True)
class GameEvent:
    type: str
    payload: Any


@dataclass(frozen=True)
class Seen:
    """The frame after an action, its screen text line by line, and the game's events."""

    png: bytes = field(repr=False)
    text: str
    events: tuple[GameEvent, ...]


class Play:
    """Game time passes only inside these calls. A hang or a crash raises `PageLost`."""

    def __init__(self, session: Session, pictures: Pictures) -> None:
        self._session = session
        self._pictures = pictures

    @property
    def boot(self) -> Seen:
        """The screen before any action. Events from the boot come with the first action."""
        return self._seen(self._session.boot_frame, [])

    @property
    def faults(self) -> tuple[Fault, ...]:
        """The game's uncaught exceptions so far."""
        return self._session.recording().faults

    def tap(self, x: int, y: int) -> Seen:
        return self.act(Tap(x=x, y=y))

    def drag(self, x: int, y: int, to_x: int, to_y: int) -> Seen:
        return self.act(Drag(x=x, y=y, to_x=to_x, to_y=to_y))

    def move(self, x: int, y: int) -> Seen:
        return self.act(Move(x=x, y=y))

    def key(self, *keys: str) -> Seen:
        return self.act(Key(keys=keys))

    def type(self, text: str) -> Seen:
        return self.act(Text(text=text))

    def scroll(self, direction: Literal["up", "down", "left", "right"]) -> Seen:
        return self.act(Scroll(direction=direction))

    def wait(self, ms: int = QUANTUM_MS) -> Seen:
        return self.act(*waits(ms))

    def act(self, first: Action, *more: Action) -> Seen:
        steps = [self._session.act(action) for action in (first, *more)]
        return self._seen(steps[-1].frame, [each for step in steps for each in step.emissions])

    def _seen(self, frame: Frame | None, emissions: list[Emission]) -> Seen:
        if frame is None:
            raise RuntimeError(f"The page showed no frame: {[f.message for f in self.faults]}")
        native = [each for each in emissions if each.channel == "native" and not each.problem]
        return Seen(
            png=self._pictures.png(frame.hash),
            text="\n".join(line.text for line in frame.text),
            events=tuple(GameEvent(e.type, json.loads(e.payload_canonical)) for e in native),
        )


@contextmanager
def play_game(
    game: Game, settings: Settings, browser: SealedBrowser, clock: VirtualClock
) -> Iterator[Play]:
    manifest, snapshot = read_game(game, settings)
    viewport = settings.viewport or manifest.viewport or DESKTOP
    with play_snapshot(snapshot, browser, settings.seed, viewport, clock) as play:
        yield play


@contextmanager
def play_snapshot(
    snapshot: Snapshot, browser: SealedBrowser, seed: int, viewport: Viewport, clock: VirtualClock
) -> Iterator[Play]:
    pictures = Pictures()
    with browser.open(snapshot, seed=seed, viewport=viewport, clock=clock, pictures=pictures) as s:
        yield Play(s, pictures)
