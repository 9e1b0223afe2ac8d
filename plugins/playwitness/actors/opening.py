"""Getting from a page's load to its game: wait for it to show, find Start, and press it."""

from playwitness.actors.moves import label_promise, tap, taps
from playwitness.actors.scout import Scout, Trial
from playwitness.actors.view import Spot
from playwitness.vision.compare import is_blank
from playwitness_contracts.actions import Planned, Scroll, Wait

WAIT = Planned(action=Wait())
MAX_LOADING_WAITS = 16
"""An intro or a loading screen of up to ten seconds."""
MAX_MENUS = 3
MAX_SCROLLS = 3


def open_game(scout: Scout, trial: Trial) -> None:
    """The author's walkthrough comes first."""
    for action in scout.request.walkthrough:
        trial.act(Planned(action=action))
    for _ in range(MAX_LOADING_WAITS):
        picture = trial.view.picture
        is_fading_in = trial.view.hints.busy and not trial.turns
        if not (is_fading_in or (picture and is_blank(trial.stage.pictures.image(picture)))):
            break
        trial.act(WAIT)
    press_start(scout, trial)


def press_start(scout: Scout, trial: Trial) -> None:
    """For as long as a new Start is offered."""
    pressed: set[str] = set()
    for _ in range(MAX_MENUS):
        if not (start := _find_start(scout, trial, pressed)):
            return
        pressed.add(start.name)
        trial.act(Planned(action=tap(start.point), aim=start.aim))


def is_start(scout: Scout, label: str) -> bool:
    return label_promise(scout.words, label) > 1


def _find_start(scout: Scout, trial: Trial, pressed: set[str]) -> Spot | None:
    for scrolls in range(MAX_SCROLLS + 1):
        offers = [
            each
            for each in taps(trial.view, scout.words)
            if is_start(scout, each.spots[0].label) and each.name not in pressed
        ]
        buttons = [each for each in offers if each.spots[0].kind == "button"]
        is_below = any(is_start(scout, label) for label in trial.view.hints.labels_below)
        if buttons or not is_below or pressed or scrolls == MAX_SCROLLS:
            best = max(buttons or offers, key=lambda each: each.promise, default=None)
            return best.spots[0] if best else None
        trial.act(Planned(action=Scroll(direction="down")))
    return None
