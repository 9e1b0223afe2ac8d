"""What the scripts in probes/ report."""

from typing import Literal, NamedTuple

from pydantic import Base64Bytes, BaseModel, ConfigDict

Cell = tuple[int, int]
Pair = tuple[Cell, Cell]


class _Reading(BaseModel):
    """The director says more than any gate reads."""

    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Box(_Reading):
    x: float
    y: float
    width: float
    height: float


class Button(_Reading):
    box: Box
    label: str | None
    pressed: str | None


class Receipt(_Reading):
    cue_kind: str
    pitch_semitones: float | None


class Director(_Reading):
    theme_hash: str
    muted: bool
    load_state: str
    graph_generation: int
    receipts: tuple[Receipt, ...]


class Move(_Reading):
    pair: Pair
    rounds: int
    """0 for an invalid swap."""
    ending: Literal["win", "lose"] | None
    kinds: tuple[tuple[str, ...], ...]
    """The board before it."""
    started_at_ms: float


class Start(_Reading):
    """A sound that the page really started, between two readings of its context's clock."""

    context: int
    earliest: float
    latest: float
    page_ms: float


class Journal(_Reading):
    canvas: Box
    moves_left: int
    is_moving: bool
    game_state: str
    button: Button
    director: Director
    moves: tuple[Move, ...]
    starts: tuple[Start, ...]


class Mix(_Reading):
    """The peak of each window, in dBFS, at four points of the graph."""

    music: tuple[float, ...]
    effects: tuple[float, ...]
    before_limiter: tuple[float, ...]
    after_limiter: tuple[float, ...]
    pcm_hashes: tuple[str, ...]
    pcm_hashes_again: tuple[str, ...]


class Rehearsal(_Reading):
    music_file: Base64Bytes
    mix: Mix | None = None
    refusal: str = ""


class Level(NamedTuple):
    """Of 2048 samples, between two times on the audio clock."""

    began: float
    ended: float
    rms_db: float
    peak_db: float


class Ear(_Reading):
    frames: tuple[Level, ...]
    is_early: bool
    """Something was connected to this context's destination before any gesture."""

    def between(self, began: float, ended: float) -> list[Level]:
        return [frame for frame in self.frames if began <= frame.began and frame.ended <= ended]


class Mark(_Reading):
    """A stop in a live play, by the clock of each ear that there was."""

    name: str
    began: tuple[float, ...]
    ended: tuple[float, ...]
    loops: tuple[str, ...]


class Hearing(_Reading):
    stall_ms: float
    """The longest that the page's thread was kept waiting."""
    gave_up: str | None
    marks: tuple[Mark, ...]
    journal: Journal | None
    ears: tuple[Ear, ...]
    bypasses: tuple[str, ...]
    has_unheard: bool
