"""The levels that are played for their sound: the roll's win, and a loss by invalid swaps.

Each is played from the page's load with the roll's seed, first on the virtual clock and then live.
"""

from collections.abc import Mapping, Sequence
from itertools import product

from pydantic import TypeAdapter

from playwitness.hookspecs import SideRun
from playwitness_contracts.actions import QUANTUM_MS, Action, Key, Tap, Wait
from playwitness_contracts.recording import Moment, Recording
from playwitness_match3.solver import legal_swaps
from playwitness_match3.standard import registry
from playwitness_match3.standard.audio.readings import Journal, Move, Pair
from playwitness_match3.standard.audio.scripts import probe

STEPPED = WIN, LOSS = "audio-win", "audio-loss"
LIVE = "-live"
"""Ends the name of a play's twin in real time."""
MAX_WASTED_MOVES = 40
"""Twenty seconds of invalid swaps."""
PRESSES = ("a tap", "Enter", "Space", "a second tap")
"""Of the mute button, at the start of the loss."""
CORNER = Tap(x=1, y=1)
"""A gesture that is no move."""
FADE_IN_SECONDS = RESTORE_SECONDS = 0.5
MUTE_SECONDS = 0.1
LAST_CUE_SECONDS = 0.2
"""Enough to hear that the last cue began."""
MUTED_MOVE = 0

_JOURNAL = TypeAdapter[Journal | None](Journal | None)


def journals(run: Recording) -> list[Journal | None]:
    """None where the kit's producer, timeline or director was not there."""
    return [_JOURNAL.validate_json(sample.reading) for sample in run.samples]


def first_level(journal: Journal) -> Sequence[Move]:
    ends = (n + 1 for n, move in enumerate(journal.moves) if move.ending)
    return journal.moves[: next(ends, None)]


def stepped_plays(roll: Recording, played: Mapping[str, Recording]) -> dict[str, SideRun]:
    """The win is the roll's own. The loss is planned from the first board that it showed."""
    plays = {WIN: _stepped(roll.actions)}
    boot, end = journals(played[WIN]) if WIN in played else (None, None)
    if not (boot and end and end.moves):
        return plays
    button = _button(boot)
    presses: list[Action] = [button, Key(keys=("Enter",)), Key(keys=("Space",)), button]
    wasted = _taps(boot, _invalid_pair(end.moves[0].kinds)) * min(boot.moves_left, MAX_WASTED_MOVES)
    plays[LOSS] = _stepped([*presses, *wasted], len(presses), QUANTUM_MS)
    return plays


def live_play(boot: Journal, moves: Sequence[Move], with_mute: bool) -> SideRun:
    """With `with_mute`, one of the moves is played muted, which costs no time of its own."""
    actions = [_button(boot) if boot.director.muted else CORNER]
    stops = {-1: ("idle", MUTE_SECONDS), 0: ("music", FADE_IN_SECONDS)}

    def add(taps: Sequence[Tap], name: str, seconds: float = 0) -> None:
        actions.extend(taps)
        stops[len(actions) - 1] = name, seconds

    for index, move in enumerate(moves):
        is_muted, is_last = with_mute and index == MUTED_MOVE, index == len(moves) - 1
        if is_muted:
            add([_button(boot)], "muted", MUTE_SECONDS)
        add(_taps(boot, move.pair), "settled", LAST_CUE_SECONDS if is_last or is_muted else 0)
        if is_muted:
            add([_button(boot)], "restored", RESTORE_SECONDS)
    moments = [Moment(index, 0, picture=False) for index in stops]
    return SideRun(
        tuple(actions), probe=probe("live", [*stops.values()]), moments=moments, live=True
    )


def _stepped(actions: Sequence[Action], watched: int = 0, quantum_ms: int | None = None) -> SideRun:
    """It is read after the boot, after each of the first `watched` actions, and at the end."""
    moments = [Moment(-1, 0, False), *(Moment(n, QUANTUM_MS // 2, False) for n in range(watched))]
    moments.append(Moment(len(actions), 0, False))
    return SideRun((*actions, Wait()), quantum_ms=quantum_ms, probe=probe("logic"), moments=moments)


def _button(journal: Journal) -> Tap:
    box = journal.button.box
    return _tap(box.x + box.width / 2, box.y + box.height / 2)


def _taps(journal: Journal, pair: Pair) -> list[Tap]:
    box, config = journal.canvas, registry.producer().config
    scale = box.width / config["width"]
    centres = (registry.centres()[row * config["columns"] + column] for row, column in pair)
    return [_tap(box.x + at["x"] * scale, box.y + at["y"] * scale) for at in centres]


def _tap(x: float, y: float) -> Tap:
    return Tap(x=max(0, round(x)), y=max(0, round(y)))


def _invalid_pair(kinds: Sequence[Sequence[str]]) -> Pair:
    legal = {swap.pair for swap in legal_swaps(kinds)}
    cells = product(range(len(kinds)), range(len(kinds[0]) - 1))
    pairs = (((r, c), (r, c + 1)) for r, c in cells if kinds[r][c] != kinds[r][c + 1])
    return next(pair for pair in pairs if pair not in legal)
