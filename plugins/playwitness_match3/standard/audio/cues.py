"""The cues that a move calls for, worked out without the director."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playwitness_match3.standard.audio.readings import Journal, Move
from playwitness_match3.standard.registry import timeline

RISE_SEMITONES = 2
HIGHEST_ROUND = 3
"""Counted from 0: the fourth."""
KINDS = {
    "swap": "swap",
    "swap_forward": "swap",
    "rollback": "rollback",
    "clear": "clear",
    "fall_refill": "fall",
}


class Cue(NamedTuple):
    kind: str
    pitch: int
    offset_ms: int
    """From the start of its move."""

    def __str__(self) -> str:
        return f"{self.kind} +{self.pitch}" if self.pitch else self.kind


def phases(rounds: int) -> list[str]:
    if not rounds:
        return ["swap_forward", "rollback", "settle"]
    return ["swap", *["match_hold", "clear", "fall_refill", "cascade_gap"] * rounds, "settle"]


def cues_of(rounds: int, ending: str | None) -> Iterator[Cue]:
    offset_ms = clears = 0
    for phase in phases(rounds):
        if kind := ending if phase == "settle" else KINDS.get(phase):
            pitch = RISE_SEMITONES * min(clears, HIGHEST_ROUND) if kind == "clear" else 0
            yield Cue(kind, pitch, offset_ms)
        clears += phase == "clear"
        offset_ms += timeline().config["phase_ms"][phase]


def due(moves: Sequence[Move]) -> list[tuple[int, Cue]]:
    """Every cue in order, after the index of its move."""
    return [(n, cue) for n, move in enumerate(moves) for cue in cues_of(move.rounds, move.ending)]


def miscued(journal: Journal) -> str | None:
    """Why the cues are not each played exactly once, in order and at their pitch."""
    wanted, receipts = due(journal.moves), journal.director.receipts
    for (index, cue), receipt in zip(wanted, receipts, strict=False):
        if (cue.kind, cue.pitch) != (receipt.cue_kind, receipt.pitch_semitones):
            played = f"{receipt.cue_kind} at {receipt.pitch_semitones or 0:+g} semitones"
            return f"Move {index + 1} played {played} where its cue {cue} was due."
    if not len(wanted) == len(receipts) == len(journal.starts):
        return (
            f"{len(journal.moves)} moves call for {len(wanted)} cues, but the director was given "
            f"{len(receipts)} and {len(journal.starts)} sounds were started."
        )
    return None
