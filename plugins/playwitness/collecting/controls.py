"""Runs a recording's controls, side by side."""

from collections.abc import Sequence
from contextlib import suppress

from playwitness.browser.session import PageLost, Withheld
from playwitness.browser.stage import Stage
from playwitness.vision.compare import same_picture
from playwitness.witness.experiments import Probe
from playwitness_contracts.recording import Control, Recording

SIDE_BY_SIDE = 3
"""A page waits on the protocol for much of its time, so a few overlap even on two cores."""


def run_controls(stage: Stage, recording: Recording, probes: Sequence[Probe]) -> list[Control]:
    """Each probe's control, and a twin to show noise. With noise, every control is run twice."""
    frames = tuple(sorted({at for probe in probes for at in probe.frames}))
    twin = Probe((), frames, max(probe.until for probe in probes))
    with stage.allowance.threads(SIDE_BY_SIDE) as pool:
        controls = list(pool.map(lambda probe: _run(stage, recording, probe), [twin, *probes]))
        if _is_noisy(stage, recording, controls[0]):
            controls += pool.map(lambda probe: _run(stage, recording, probe), [twin, *probes])
    return controls


def _run(stage: Stage, recording: Recording, probe: Probe) -> Control:
    last = max(probe.until, *probe.frames)
    with stage.open(capture=False) as session, suppress(PageLost):
        for index, step in enumerate(recording.steps[: last + 1]):
            # An idle twin has no pointer either: many games are steered by that alone.
            withheld = Withheld(step.receipt.prevented, hover=len(probe.withheld) == 1)
            session.act(
                step.action,
                capture=index in probe.frames,
                withheld=withheld if index in probe.withheld else None,
            )
    return Control(withheld=probe.ids, steps=tuple(session.steps))


def _is_noisy(stage: Stage, recording: Recording, twin: Control) -> bool:
    return bool(recording.environment.uncontrolled_clocks) or any(
        not same_picture(stage.pictures, played.frame.hash, again.frame.hash)
        for played, again in zip(recording.steps, twin.steps, strict=False)
        if played.frame and again.frame
    )
