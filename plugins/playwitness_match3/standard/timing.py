"""When each phase of a move is due, in ms from its second tap. The host keeps this time."""

from playwitness_match3.standard.registry import timeline

_PHASE: dict[str, int] = timeline().config["phase_ms"]
MAX_ROUNDS: int = timeline().config["max_rounds"]
MAX_DURATION_MS: int = timeline().config["max_duration_ms"]
CLEAR_MS, FALL_MS = _PHASE["clear"], _PHASE["fall_refill"]
SWAP_MS, FORWARD_MS = _PHASE["swap"], _PHASE["swap_forward"]
ROLLED_BACK_MS = FORWARD_MS + _PHASE["rollback"]
ROUND_MS = _PHASE["match_hold"] + CLEAR_MS + FALL_MS + _PHASE["cascade_gap"]

FRAME_MS = 17
"""Rounded up. A screenshot shows the last animation frame, which may be this much older."""
STEP_MS = 120
"""Of the drain, and between two frames that show a board to be stable."""
DRAIN_FROM_MS = 600
OPENING = (0, 80, 160, 240, 360, 500, 600)
IN_HOLD = 40
IN_CLEAR = EARLY, MIDDLE, LATE = 20, 80, 150
IN_FALL = (100, 180)
"""By the second, a refill that falls one row has come into view and has not yet landed."""
BEFORE_END_MS = 40
"""Well inside `settle`, when the final board is drawn and no end screen covers it yet."""


def duration_ms(rounds: int) -> int:
    """An invalid swap has no rounds."""
    return (SWAP_MS + rounds * ROUND_MS if rounds else ROLLED_BACK_MS) + _PHASE["settle"]


def hold_at(index: int) -> int:
    return SWAP_MS + index * ROUND_MS


def clear_at(index: int) -> int:
    return hold_at(index) + _PHASE["match_hold"]


def fall_at(index: int) -> int:
    return clear_at(index) + CLEAR_MS


def settlement_at(rounds: int) -> int:
    return duration_ms(rounds) - BEFORE_END_MS


def film_times(rounds: int) -> set[int]:
    last = settlement_at(rounds)
    times = {*OPENING, last, *((last - STEP_MS, last + STEP_MS) if rounds else ())}
    for index in range(rounds):
        times |= {hold_at(index) + IN_HOLD, *(clear_at(index) + ms for ms in IN_CLEAR)}
        times |= {fall_at(index) + ms for ms in IN_FALL}
    return times


def drain_times(until_ms: int) -> set[int]:
    end = min(until_ms, MAX_DURATION_MS)
    return {*range(DRAIN_FROM_MS, end, STEP_MS), end}
