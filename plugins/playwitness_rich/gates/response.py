"""Gates E to I: the game lives, its systems are wired, and what the player does matters."""

from playwitness.vision.compare import same_picture
from playwitness_contracts.actions import QUANTUM_MS, Tap
from playwitness_contracts.decision import GateResult
from playwitness_contracts.recording import action_id
from playwitness_rich.books import figure
from playwitness_rich.events import MOVES, Ending, OrderFilled, by_input, of_kind
from playwitness_rich.gates.plays import IDLE, Fork, Plays
from playwitness_rich.gates.results import defect, passed, undecided
from playwitness_rich.settings import System

WIRING: dict[System, str] = {
    "resource": "rich-business.resource-spent",
    "merge": "rich-business.items-merged",
    "order": "rich-business.order-filled",
}
"""The obligation by which each system shows that it works."""
MIN_STILL_FRAMES = 4
"""With fewer, the round was over before a slow clock need have moved."""


def live(plays: Plays) -> GateResult:
    idle = plays.side(IDLE)
    assert idle is not None
    end = min([plays.idle_end, *(each.at for each in of_kind(idle.heard, Ending))])
    shots = [(n, step.frame.hash) for n, step in enumerate(idle.steps[:end]) if step.frame]
    spans = [(figure((n - shots[0][0]) * QUANTUM_MS / 1000), frame) for n, frame in shots]
    for seconds, frame in spans:
        if not same_picture(plays.case.pictures, spans[0][1], frame):
            return passed(f"With no input, the picture changed within {seconds} s.")
    if len(spans) < MIN_STILL_FRAMES:
        return undecided("presentation", "Left alone, the round ends before it is seen to move.")
    return defect(
        "presentation",
        f"In play, the picture stands still for {spans[-1][0]} s of game time. "
        "Draw the passing of time, such as a clock or a customer's patience.",
    )


def wiring(plays: Plays) -> GateResult:
    for system, obligation in WIRING.items():
        if obligation in plays.unproven:
            why = plays.unproven[obligation].rstrip(".")
            return undecided(system, f"No result of the {system} system was confirmed: {why}.")
    return passed("Both judges saw a purchase, a merge and a filled order.")


def input_effect(plays: Plays) -> GateResult:
    experiments = plays.case.reading.experiments
    if effective := [index for index in experiments.effects() if index > plays.start.at]:
        return passed(f"The picture after {action_id(min(effective))} differs from its control.")
    is_mute = not any(by_input(plays.heard, kind) for kind in MOVES)
    for index, step in enumerate(plays.steps):
        effects = [experiments.effect(each) for _, each in experiments.comparisons(index)]
        is_clear = len(effects) > 1 and not any(each.too_noisy for each in effects)
        if is_mute and is_clear and isinstance(tap := step.action, Tap) and _buys(plays, tap):
            return defect(
                "presentation",
                f"A tap on the shop at ({tap.x}, {tap.y}), which the player can afford, "
                "gives no event and the same picture as no tap.",
            )
    return undecided("presentation", "No input in the round was seen to differ from its control.")


def _buys(plays: Plays, tap: Tap) -> bool:
    terms = plays.start.event
    shops = [shop for shop in terms.shops if (round(shop.at.x), round(shop.at.y)) == (tap.x, tap.y)]
    return bool(shops) and all(shop.cost <= terms.balance for shop in shops)


def progress(plays: Plays) -> GateResult:
    filled = by_input(plays.heard, OrderFilled)
    for each in filled:
        if each.event.earned > 0 and each.cause is not None:
            before, after = figure(each.event.income_before), figure(each.event.income_after)
            return passed(f"{action_id(each.cause)} raised the income from {before} to {after}.")
    if not filled:
        return undecided("order", "No input filled an order, so none raised the income.")
    reason = f"Orders filled by an input: {len(filled)}. None of them raised the income."
    return (defect if any(each.event.paid > 0 for each in filled) else undecided)("order", reason)


def control(plays: Plays) -> GateResult:
    if not (forks := plays.forks):
        return undecided("merge", "The play has no merge or order to try another input against.")
    differing = [fork for fork in forks if _events_differ(plays, fork)]
    for fork in differing:
        if _pictures_differ(plays, fork):
            return passed(f"Another input at {action_id(fork.cause)} gives another result.")
    if differing:
        return undecided("presentation", "Two inputs give different events, but one picture.")
    return defect(
        "presentation",
        f"In place of {' or '.join(action_id(fork.cause) for fork in forks)}, the input that buys "
        "an item gives exactly the same events. What the player aims at makes no difference.",
    )


def _events_differ(plays: Plays, fork: Fork) -> bool:
    side = plays.side(fork.name)
    assert side is not None
    played, other = (
        [each.event for each in heard if fork.cause <= each.at <= fork.at]
        for heard in (plays.heard, side.heard)
    )
    return played != other


def _pictures_differ(plays: Plays, fork: Fork) -> bool:
    played = plays.steps[fork.at].frame
    other = plays.case.reading.take.side_runs[fork.name].steps[fork.at].frame
    return bool(played and other and not same_picture(plays.case.pictures, played.hash, other.hash))
