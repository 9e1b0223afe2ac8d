"""Plays the side runs that gates ask for."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from playwitness.browser.session import PageLost
from playwitness.browser.stage import Stage
from playwitness.collecting.controls import SIDE_BY_SIDE
from playwitness.hookspecs import SideRun
from playwitness_contracts.recording import Recording


def play_side_runs(stage: Stage, wanted: Mapping[str, SideRun]) -> dict[str, Recording]:
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        return dict(zip(wanted, pool.map(partial(_play, stage), wanted.values()), strict=True))


def _play(stage: Stage, run: SideRun) -> Recording:
    with stage.open(capture=False) as session:
        with suppress(PageLost):
            for index, action in enumerate(run.actions):
                session.act(action, capture=index in run.frames)
        return session.recording()
