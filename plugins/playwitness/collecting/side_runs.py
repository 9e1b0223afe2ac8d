"""Plays the side runs that gates ask for."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from playwitness.browser.live import play_live
from playwitness.browser.sampling import Study
from playwitness.browser.session import PageLost
from playwitness.browser.stage import Stage
from playwitness.collecting.controls import SIDE_BY_SIDE
from playwitness.hookspecs import SideRun
from playwitness_contracts.recording import Recording


def play_side_runs(stage: Stage, wanted: Mapping[str, SideRun]) -> dict[str, Recording]:
    """One in real time comes last and alone, so that ours do not slow it."""
    stepped = {name: run for name, run in wanted.items() if not run.live}
    with stage.allowance.threads(SIDE_BY_SIDE) as pool:
        played = dict(zip(stepped, pool.map(partial(_play, stage), stepped.values()), strict=True))
    return played | {name: play_live(stage, run) for name, run in wanted.items() if run.live}


def _play(stage: Stage, run: SideRun) -> Recording:
    if run.quantum_ms:
        stage = replace(stage, clock=stage.clock.model_copy(update={"quantum_ms": run.quantum_ms}))
    with stage.open(capture=False, study=Study(run.scale, run.probe, run.moments)) as session:
        with suppress(PageLost):
            for index, action in enumerate(run.actions):
                session.act(action, capture=index in run.frames)
        return session.recording()
