"""Looking at a page part of the way through its actions, for a gate that measures motion."""

import json
import secrets
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from playwitness.browser.driver import Driver
from playwitness.vision.pictures import Pictures
from playwitness_contracts.recording import Frame, Moment, Sample
from playwitness_contracts.verdict import TesterError

BOOT = -1
"""The action of a moment that counts from the end of the boot."""
MAX_READING_CHARS = 4 * 2**20
"""A reading is sealed. This is room for some seconds of sound."""


class Study(NamedTuple):
    scale: int = 1
    probe: str | None = None
    moments: Sequence[Moment] = ()


class Sampler:
    def __init__(self, driver: Driver, study: Study, pictures: Pictures) -> None:
        self._driver, self._study, self._pictures = driver, study, pictures
        self._name = f"_{secrets.token_hex(8)}"
        self._taken: dict[int, Sample] = {}

    @property
    def samples(self) -> tuple[Sample, ...]:
        """In the order that they were asked for."""
        return tuple(self._taken[index] for index in sorted(self._taken))

    async def install(self) -> None:
        """Like the harness, a probe is reached by a name that no property of `window` reveals."""
        if self._study.scale != 1:
            await self._driver.tab.set_scale(self._study.scale)
        if probe := self._study.probe:
            self._driver.more_script = f"const {self._name} = window === top && ({probe})();"

    def begin(self, action: int) -> None:
        """Call it as that action starts."""
        for index, moment in enumerate(self._study.moments):
            if moment.action == action:
                at = self._driver.now + moment.offset_ms
                self._driver.stop_at(at, partial(self._take, index))

    async def _take(self, index: int) -> None:
        driver, moment = self._driver, self._study.moments[index]
        reading, frame = await self._read(), None
        if moment.picture:
            await driver.call("look", {"paint": True})
            frame = Frame(hash=self._pictures.add(await driver.screenshot()))
        self._taken[index] = Sample(
            action=moment.action,
            offset_ms=moment.offset_ms,
            at_ms=driver.now,
            frame=frame,
            reading=reading,
        )

    async def _read(self) -> str:
        if self._study.probe is None:
            return "null"
        answer = await self._driver.tab.send(
            "Runtime.evaluate", expression=f"{self._name}()", awaitPromise=True, returnByValue=True
        )
        reading = json.dumps(answer["result"].get("value"))
        if "exceptionDetails" in answer or len(reading) > MAX_READING_CHARS:
            what = answer["result"].get("description", "its reading is too long").splitlines()[0]
            raise TesterError("registry_error", f"A plugin's page probe failed: {what[:200]}")
        return reading
