"""Finds the press that sets a game going, where it waits for one after its menus."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from playwitness.actors.lines import shows_new_ending
from playwitness.actors.moves import tap
from playwitness.actors.opening import WAIT, leave_button
from playwitness.actors.scout import Trial
from playwitness.actors.view import View, middle
from playwitness.witness.menus import invites_start
from playwitness_contracts.actions import Action, Key, Planned

KICK_KEYS = ("Space", "Enter", "ArrowUp", "ArrowRight")
SETTLING_WAITS = 3


class Going(NamedTuple):
    trial: Trial
    """It has only waited since `start`, the index at which play begins."""
    start: int
    is_still: bool


def set_going(trial: Trial) -> Going:
    """Add a press if the game asks for one, or stands still without."""
    leave_button(trial)
    view, opening, words = trial.view, tuple(trial.turns), trial.scout.words
    labels = {spot.label for spot in view.spots if spot.kind == "button"}
    prompts = {line.text for line in view.text if invites_start(words, [line])} - labels
    moves, kicks = _moves_by_itself(trial), _kicks(view)
    if moves and not prompts:
        return Going(trial, len(opening), is_still=False)
    if not prompts:
        can_move = _any_gets_going(trial, kicks)
        trial = trial.back_to(opening)
        if not can_move:
            return Going(trial, len(opening), is_still=True)
    found = next((kick for kick in kicks if _gets_going(trial, kick, prompts, moves)), None)
    trial = trial.back_to(opening)
    if found:
        trial.act(found)
    start = len(trial.turns)
    return Going(trial, start, is_still=not _moves_by_itself(trial))


def _kicks(view: View) -> list[Planned]:
    keys: list[Action] = [Key(keys=(key,)) for key in KICK_KEYS] if view.takes_keys else []
    return [Planned(action=each) for each in (*keys[:1], tap(middle(view.field)), *keys[1:])]


def _any_gets_going(trial: Trial, kicks: Sequence[Planned]) -> bool:
    """Most games that stand still stay so, which is quicker to see with all the presses at once."""
    for kick in kicks:
        trial.act(kick)
    kicked = trial.turns[-len(kicks) :]
    return _moves_by_itself(trial) or any(shows_new_ending(trial.scout, [t]) for t in kicked)


def _gets_going(trial: Trial, kick: Planned, prompts: Collection[str], moved_before: bool) -> bool:
    trial.act(kick)
    is_answered = not {line.text for line in trial.text}.issuperset(prompts)
    return is_answered or (not moved_before and _moves_by_itself(trial))


def _moves_by_itself(trial: Trial) -> bool:
    """Whether the picture goes on changing once a first wait has let it settle, or play ends."""
    scenes = set()
    for _ in range(SETTLING_WAITS):
        trial.act(WAIT)
        scenes.add(trial.scene)
        if len(scenes) > 1 or shows_new_ending(trial.scout, trial.turns):
            return True
    return False
