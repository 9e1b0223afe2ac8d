"""Going on from an ending into a new play, with the controls that would prove it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice

from playwitness.actors.keys import named_keys
from playwitness.actors.lines import Line, shows_new_ending, story_of
from playwitness.actors.moves import label_promise, tap
from playwitness.actors.opening import WAIT, leave_button, press_start
from playwitness.actors.scout import Scout, Trial
from playwitness.actors.styles import Style
from playwitness.actors.view import Spot, middle
from playwitness.witness.experiments import Probe
from playwitness.witness.menus import label_says
from playwitness.witness.story import Ending
from playwitness_contracts.actions import Key, Planned

INPUTS_AFTER_RESTART = 4
MAX_ACTIONS_AFTER_RESTART = 20
VAIN_TRIES_SHOWN = 3
"""Actions of a restart that failed. They stay in the line, so that the evidence shows them."""
RESTART_ROUNDS = 3
"""Many games ignore input for a moment after they end, or show their button late."""

Advice = Callable[[Trial], Iterable[Planned]]
"""Further inputs to try on an ending that the usual ones left standing. Each is played in turn."""


def with_restart(line: Line, trial: Trial, start: int, advice: Advice) -> Line:
    """Go on from the line's ending, where `trial` stands, into a new play."""
    ending, scout = line.ending, line.scout
    menus = [n for n in range(start) if line.story.is_menu(n)]
    moves = list(filter(line.story.is_move, range(max(menus, default=0), len(line.turns))))
    if ending is None or not moves:
        return line
    if (removal := _remove(line, ending, trial, advice)) is None:
        return replace(line, turns=tuple(trial.turns[: len(line.turns) + VAIN_TRIES_SHOWN]))
    press_start(scout, trial)
    leave_button(trial)
    first = len(trial.turns)
    kicks = [index for index in moves if index < start]
    if line.style and not isinstance(line.turns[moves[-1]].planned.action, Key):
        for index in kicks:
            trial.act(line.turns[index].planned)
        _play_in_style(line.style, trial)
    else:
        _repeat_moves(line, moves, len(kicks), trial)
    story = story_of(scout, trial.turns)
    after = range(first, len(trial.turns))
    withheld = tuple(n for n in after if story.is_move(n))
    if not withheld or not story.was_reset(ending, withheld[0]):
        return line
    shown = {*withheld[:2], *range(withheld[0], len(trial.turns))[-INPUTS_AFTER_RESTART:]}
    again = Probe(withheld, tuple(sorted(shown)))
    return replace(line, turns=tuple(trial.turns), restart=(*removal, again))


def _repeat_moves(line: Line, moves: Sequence[int], in_opening: int, trial: Trial) -> None:
    """The same moves as before, until some have plainly done something."""
    scenes = {trial.scene}
    for count, index in enumerate(islice(cycle(moves), 3 * INPUTS_AFTER_RESTART), 1):
        trial.act(line.turns[index].planned)
        scenes.add(trial.scene)
        if len(scenes) > 2 and count >= in_opening + INPUTS_AFTER_RESTART:
            return


def _play_in_style(style: Style, trial: Trial) -> None:
    """The things to tap are elsewhere in a new play, so it goes on until a tap tells."""
    first = len(trial.turns)
    for action in islice(style(trial, trial.scout.random), MAX_ACTIONS_AFTER_RESTART):
        trial.act(Planned(action=action))
        again = Line(trial.scout, tuple(trial.turns[first:]))
        if again.moves and (again.gains or shows_new_ending(trial.scout, trial.turns)):
            return


def _remove(line: Line, ending: Ending, trial: Trial, advice: Advice) -> tuple[Probe, ...] | None:
    """Take the ending off the screen. Gives the control of the input that did, if one did."""

    def is_gone() -> bool:
        if line.turns[ending.at].is_read_by_ocr:
            trial.read_by_ocr()
        return not line.story.shows(ending, trial.text)

    def first_to_work(tries: Iterable[Planned]) -> tuple[Probe, ...] | None:
        for planned in tries:
            cause = len(trial.turns)
            trial.act(planned)
            if not is_gone() and trial.view.hints.busy:
                trial.act(WAIT)
            if is_gone():
                return (Probe((cause,), (len(trial.turns) - 1,)),)
        return None

    if ending.is_dialog:  # It closed by itself, and may have left the finished game standing.
        for spot in _restart_buttons(line.scout, trial)[:1]:
            trial.act(Planned(action=tap(spot.point), aim=spot.aim))
    for _ in range(RESTART_ROUNDS):
        if is_gone():
            return ()
        earlier = {each.text for each in line.turns[ending.at].text_before}
        if removal := first_to_work(_restarts(line.scout, trial, earlier)):
            return removal
        trial.act(WAIT)
    return first_to_work(advice(trial))


def _restart_buttons(scout: Scout, trial: Trial) -> list[Spot]:
    labelled = (spot for spot in trial.view.spots if spot.kind in ("button", "region", "text"))
    return [spot for spot in labelled if label_says(scout.words, spot.label, "restart", "again")]


def _restarts(scout: Scout, trial: Trial, earlier: Collection[str]) -> Iterator[Planned]:
    """`earlier` is the text from before the ending: a button that came with it is likely too."""
    view, words = trial.view, scout.words
    buttons = [spot for spot in view.spots if spot.kind in ("button", "region", "text")]
    offers = _restart_buttons(scout, trial)
    offers += [s for s in buttons if label_promise(words, s.label) > 0 and s not in offers]
    offers += [
        s
        for s in buttons
        if s.kind == "button"
        and s.label
        and s.label not in earlier
        and label_promise(words, s.label) == 0
    ]
    for spot in sorted(offers, key=lambda each: each.kind != "button")[:3]:
        yield Planned(action=tap(spot.point), aim=spot.aim)
    if view.takes_keys:
        named = [key for key in ("Space", "Enter") if named_keys(view.prose)[key]]
        yield from (
            Planned(action=Key(keys=(key,)))
            for key in dict.fromkeys([*named, "r", "Space", "Enter"])
        )
    yield Planned(action=tap(middle(view.field)))
    unlabelled = [
        s for s in view.spots if s.kind == "button" and not any(map(str.isalnum, s.label))
    ]
    for spot in sorted(unlabelled, key=lambda each: -len(each.label))[:2]:
        yield Planned(action=tap(spot.point), aim=spot.aim)
