"""Getting from a page's load to its game: wait for it to show, find Start, and press it."""

from dataclasses import replace

from playwitness.actors.lines import shows_new_ending
from playwitness.actors.moves import label_promise, tap, taps
from playwitness.actors.scout import Scout, Trial
from playwitness.actors.view import Spot
from playwitness.browser.stage import Stage
from playwitness.vision.compare import is_blank
from playwitness.witness.menus import label_says
from playwitness_contracts.actions import Key, Planned, Scroll, Text, Wait
from playwitness_contracts.recording import ScreenText

WAIT = Planned(action=Wait())
MAX_LOADING_WAITS = 16
"""An intro or a loading screen of up to ten seconds."""
MAX_COUNTDOWN_WAITS = 6
COUNTDOWN_HEIGHT = 40
MAX_MENUS = 4
MAX_NAME_FIELDS = 2
MAX_WINDOW_HEIGHT = 1400
MAX_SCROLLS = 3


def opened(scout: Scout, stage: Stage, *, whole_page: bool) -> Trial:
    """A trial that is past the menus. The window is made taller if Start is out of reach, or
    with `whole_page` if anything is, unless the caller chose the window."""
    trial = _get_in(scout, stage)
    hints, viewport = trial.view.hints, stage.viewport
    height = min(hints.page_height, MAX_WINDOW_HEIGHT)
    is_cut_off = any(is_start(scout, label) for label in hints.labels_below)
    is_wanted = (whole_page and bool(hints.scrolls)) or (is_cut_off and not hints.scrolls)
    if scout.request.viewport or viewport.touch or not is_wanted or height <= viewport.height + 20:
        return trial
    trial.close()
    return _get_in(scout, replace(stage, viewport=viewport.model_copy(update={"height": height})))


def walked(scout: Scout, stage: Stage | None = None) -> Trial:
    """A trial at the end of the author's walkthrough, which always comes first."""
    trial = scout.trial(stage=stage)
    for action in scout.request.walkthrough:
        trial.act(Planned(action=action))
    return trial


def _get_in(scout: Scout, stage: Stage) -> Trial:
    trial = walked(scout, stage)
    for _ in range(MAX_LOADING_WAITS):
        picture = trial.view.picture
        is_fading_in = trial.view.hints.busy and not trial.turns
        if not (is_fading_in or (picture and is_blank(trial.stage.pictures.image(picture)))):
            break
        trial.act(WAIT)
    press_start(scout, trial)
    return trial


def press_start(scout: Scout, trial: Trial) -> None:
    """For as long as a new Start is offered."""
    pressed: set[str] = set()
    for _ in range(MAX_MENUS):
        start = _find_start(scout, trial, pressed)
        if not pressed and (start or _asks_for_name(scout, trial)):
            _fill_in_names(trial, confirm=start is None)
        if not start:
            return
        pressed.add(start.name if is_start(scout, start.label) else f"{start.name} {len(pressed)}")
        before = trial.text
        trial.act(Planned(action=tap(start.point), aim=start.aim))
        if any(_is_count(line) and line.text == "3" for line in set(trial.text) - set(before)):
            _wait_out_countdown(trial)


def _wait_out_countdown(trial: Trial) -> None:
    """A 3 that stays is no countdown."""
    for waits in range(MAX_COUNTDOWN_WAITS):
        counts = [line.text for line in trial.text if _is_count(line)]
        if not counts or (counts == ["3"] and waits > 1):
            return
        trial.act(WAIT)


def _is_count(line: ScreenText) -> bool:
    return line.text in ("3", "2", "1") and line.box[3] >= COUNTDOWN_HEIGHT


def _asks_for_name(scout: Scout, trial: Trial) -> bool:
    return any(label_says(scout.words, line.text, "name") for line in trial.text)


def _fill_in_names(trial: Trial, *, confirm: bool) -> None:
    fields = [spot for spot in trial.view.spots if spot.kind == "field"]
    for field in fields if len(fields) <= MAX_NAME_FIELDS else ():
        trial.act(Planned(action=tap(field.point), aim=field.aim))
        trial.act(Planned(action=Text(text="Ada")))
        if confirm:
            trial.act(Planned(action=Key(keys=("Enter",))))


def leave_button(trial: Trial) -> None:
    """Take the focus from Start, which Space would otherwise press again."""
    if trial.session.hints.has_focused_button and trial.view.takes_keys:
        trial.act(Planned(action=tap((2, 2))))


def is_start(scout: Scout, label: str) -> bool:
    return label_promise(scout.words, label) > 1


def _find_start(scout: Scout, trial: Trial, pressed: set[str]) -> Spot | None:
    for _ in range(MAX_SCROLLS if trial.view.hints.scrolls and not pressed else 0):
        is_here = any(s.kind == "button" and is_start(scout, s.label) for s in trial.view.spots)
        if is_here or not any(is_start(scout, label) for label in trial.view.hints.labels_below):
            break
        trial.act(Planned(action=Scroll(direction="down")))
    offers = [each for each in taps(trial.view, scout.words) if each.name not in pressed]
    if starts := [each for each in offers if is_start(scout, each.spots[0].label)]:
        return max(starts, key=lambda each: (each.spots[0].kind == "button", each.promise)).spots[0]
    # A screen with one button starts with it, whatever that says.
    buttons = [s for s in trial.view.spots if s.kind in ("button", "cell", "field", "handle")]
    buttons = [spot for spot in buttons if label_promise(scout.words, spot.label) >= 0]
    if len(buttons) != 1 or buttons[0].kind != "button" or buttons[0].name in pressed:
        return None
    aims = [turn.planned.aim for turn in trial.turns if turn.planned.aim]
    has_ended = any(shows_new_ending(scout, [turn]) for turn in trial.turns)
    is_opening = not pressed and (not has_ended or buttons[0].aim in aims[:1])
    return buttons[0] if is_opening or label_promise(scout.words, buttons[0].label) > 0 else None
