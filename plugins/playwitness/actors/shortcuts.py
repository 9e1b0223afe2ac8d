"""Cuts the detours out of a line of play. Every action that stays costs the roll a screenshot."""

from collections.abc import Hashable
from dataclasses import replace

from playwitness.actors.lines import Line
from playwitness.actors.scout import Trial, Turn
from playwitness.actors.view import TIME
from playwitness.vision.words import Vocabulary

MIN_SAVING = 15
"""Actions. The shorter line has to be tried, which costs about as much as sealing these."""


def shortened(line: Line, trial: Trial, start: int) -> tuple[Line, Trial]:
    """Without the stretches that led back to an earlier screen, if it then ends all the same.

    `trial` stands at the end of the line, and so does the one that is returned.
    """
    if line.ending is None or line.needs_ocr:
        return line, trial
    screens = [_screen(line.scout.words, turn) for turn in line.turns[: line.ending.at]]
    last = {screen: index for index, screen in enumerate(screens)}
    kept, index = [], start
    while index < len(line.turns):
        kept.append(line.turns[index].planned)
        index = 1 + (last[screens[index]] if index < len(screens) else index)
    if start + len(kept) + MIN_SAVING > len(line.turns):
        return line, trial
    other = line.scout.trial(line.turns[:start], trial.stage)
    for planned in kept:
        other.act(planned)
    shorter = replace(line, turns=tuple(other.turns))
    is_as_good = shorter.ending is not None and shorter.ending.at == len(other.turns) - 2
    (trial if is_as_good else other).close()
    return (shorter, other) if is_as_good else (line, trial)


def _screen(words: Vocabulary, turn: Turn) -> Hashable:
    """Counts of moves and seconds are left out: they would tell every screen from every other."""
    text = [
        line.text
        for line in turn.text
        if not (TIME.search(line.text) or any(words.says(k, line.text) for k in ("clock", "cost")))
    ]
    hints = turn.hints
    return tuple(text), hints.drawing, frozenset(hints.rows.items()), hints.busy
