"""Runs a recording's controls side by side, and beside the recording where they are known first."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from playwitness.browser.session import PageLost, Withheld
from playwitness.browser.stage import Stage
from playwitness.vision.compare import same_picture
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import Action, Planned
from playwitness_contracts.recording import Control, Receipt, Recording, Step

SIDE_BY_SIDE = 3
"""A page waits on the protocol for much of its time, so a few overlap even on two cores."""


@dataclass(frozen=True)
class _Original:
    """The play that controls copy. To withhold an input, they need its receipt."""

    stage: Stage
    actions: Sequence[Action]
    receipt: Callable[[int], Receipt]

    def control(self, probe: Probe) -> Control:
        stage, last = self.stage, max(probe.until, *probe.frames)
        with stage.allowance.room(), stage.open(capture=False) as session, suppress(PageLost):
            for index, action in enumerate(self.actions[: last + 1]):
                withheld = None
                if index in probe.withheld:
                    # An idle twin has no pointer either: many games are steered by that alone.
                    hover = len(probe.withheld) == 1
                    withheld = Withheld(self.receipt(index).prevented, hover=hover)
                session.act(action, capture=index in probe.frames, withheld=withheld)
        return Control(withheld=probe.ids, steps=tuple(session.steps))


def run_controls(
    stage: Stage, recording: Recording, probes: Sequence[Probe], begun: Sequence[Control] = ()
) -> list[Control]:
    """Each probe's control, and a twin to show noise. With noise, every control is run twice.

    `begun` is the first of those runs, if `play_with_controls` has made it.
    """
    original = _Original(stage, recording.actions, lambda index: recording.steps[index].receipt)
    with stage.allowance.threads(SIDE_BY_SIDE) as pool:
        controls = list(begun or pool.map(original.control, _with_twin(probes)))
        if _is_noisy(stage, recording, controls[0]):
            controls += pool.map(original.control, _with_twin(probes))
    return controls


def play_with_controls(
    stage: Stage, actions: Sequence[Planned], probes: Sequence[Probe]
) -> tuple[Recording, list[Control]]:
    """A play that fails has no controls."""
    receipts = [Future[Receipt]() for _ in actions]
    coming = iter(receipts)
    original = _Original(stage, [each.action for each in actions], lambda n: receipts[n].result())

    def pass_on(step: Step) -> None:
        next(coming).set_result(step.receipt)

    with stage.allowance.threads(SIDE_BY_SIDE - 1) as pool:
        controls = pool.map(original.control, _with_twin(probes))
        try:
            recording = stage.play(actions, on_step=pass_on)
        finally:
            for receipt in coming:
                receipt.cancel()
        return recording, [] if recording.faults else list(controls)


def _with_twin(probes: Sequence[Probe]) -> list[Probe]:
    frames = tuple(sorted({at for probe in probes for at in probe.frames}))
    return [Probe((), frames, max(probe.until for probe in probes)), *probes] if probes else []


def _is_noisy(stage: Stage, recording: Recording, twin: Control) -> bool:
    return bool(recording.environment.uncontrolled_clocks) or any(
        not same_picture(stage.pictures, played.frame.hash, again.frame.hash)
        for played, again in zip(recording.steps, twin.steps, strict=False)
        if played.frame and again.frame
    )
