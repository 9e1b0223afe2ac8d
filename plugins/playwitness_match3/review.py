"""For people: both boards of a broken rule, and the solver's audit. Neither is evidence."""

import json
from collections.abc import Collection
from dataclasses import asdict
from string import ascii_lowercase
from typing import Any

from playwitness.evidence.folder import Evidence
from playwitness.review.rolls import deciding_roll, deciding_take
from playwitness.vision.words import vocabulary
from playwitness_contracts.recording import action_id
from playwitness_match3.gates import BROKEN
from playwitness_match3.grid import Position
from playwitness_match3.moves import Move, Play
from playwitness_match3.results import Tiles, holes
from playwitness_match3.rules import Breach, first_breach, name_cells
from playwitness_match3.sight import Sight
from playwitness_match3.solver import swap_set

MAX_NAMED_CELLS = 12
"""With these and two of the largest boards, the section fits in the feedback."""


def broken_rule_section(evidence: Evidence) -> list[str]:
    playtest, played = evidence.playtest, deciding_roll(evidence)
    if playtest.subtype != BROKEN or played is None:
        return []
    play = Play.of_recording(Sight(evidence.pictures), played[1].recording)
    breach = first_breach(play, vocabulary(playtest.request.words))
    return _section(breach) if breach else []


def audit(evidence: Evidence) -> str:
    """For each swap played: the board as it was read, the swaps on offer, and the result."""
    request, sight = evidence.playtest.request, Sight(evidence.pictures)
    rolls = [
        {"roll_id": roll.roll_id, "moves": list(map(_audited, play.moves))}
        for roll, takes in zip(evidence.playtest.rolls, evidence.takes, strict=True)
        for play in [Play.of_recording(sight, deciding_take(roll, takes).recording)]
    ]
    binding = request.interaction_binding and request.interaction_binding.model_dump()
    return json.dumps({"solver": request.solver, "binding": binding, "rolls": rolls})


def _section(breach: Breach) -> list[str]:
    move = breach.move
    kinds = dict.fromkeys(kind for row in (*move.before, *move.after) for kind in row if kind)
    letters = dict(zip(kinds, ascii_lowercase, strict=False))
    before = _drawn(move.before, letters, move.pair, ())
    after = _drawn(move.after, letters, breach.cells, holes(move.before, move.after))
    rows = zip(["Before", *before], ["After", *after], strict=True)
    return [
        f"## {breach.rule}",
        f"Swapped: {name_cells(move.pair)}. Look at: {name_cells(breach.cells[:MAX_NAMED_CELLS])}.",
        "Those are in capitals, a dot is empty, and r0c0 is top left.",
        "```",
        *(f"{left:{len(before[0])}}   {right}" for left, right in rows),
        "```",
        f"Screenshots: `{move.board.frame.ref}`, `{move.last_frame.ref}`",
    ]


def _drawn(
    tiles: Tiles, letters: dict[str, str], marked: Collection[Position], gaps: Collection[Position]
) -> list[str]:
    def letter(cell: Position, kind: str | None) -> str:
        shown = "." if kind is None or cell in gaps else letters[kind]
        return shown.upper() if cell in marked else shown

    return [
        " ".join(letter((row, column), kind) for column, kind in enumerate(line))
        for row, line in enumerate(tiles)
    ]


def _audited(move: Move) -> dict[str, Any]:
    projection = move.board.projection
    swaps = swap_set(projection)
    return {
        "action_ids": list(map(action_id, range(move.start, move.commit + 1))),
        "gesture": move.gesture,
        "pair": move.pair,
        "frame": move.board.frame.ref,
        "grid": asdict(move.board.grid),
        "classes": projection.classes,
        "projection_hash": projection.hash,
        "candidates": [swap.pair_key for swap in swaps.candidates],
        "candidate_set_hash": swaps.hash,
        "identity": move.identity,
        "result": move.result,
        "result_frame": move.last_frame.ref,
    }
