"""Starts Playwright's driver, with a temporary folder of its own and room in it."""

import asyncio
import os
import shutil
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from playwright.async_api import Playwright, async_playwright

from playwitness.evidence.disk import TEMPORARY, held_folder, temporary_root
from playwitness.evidence.redaction import SECRET_NAME
from playwitness_contracts.verdict import TesterError

MIN_TEMPORARY_BYTES = 64 * 2**20
"""Chromium shares memory through files in the temporary folder, and crashes pages without it."""
TEMPORARY_VARIABLE = "TEMP" if os.name == "nt" else "TMPDIR"
SMALL_HEAP = "--max-semi-space-size=4"
"""Left alone, the driver grows by 100 MB of messages that it has long passed on."""
_ENVIRONMENT = threading.Lock()


def has_room() -> bool:
    return shutil.disk_usage(temporary_root()).free >= MIN_TEMPORARY_BYTES


async def start_driver(held: ExitStack) -> tuple[Playwright, dict[str, str]]:
    """The driver, and the environment for its browser, where a game that broke out finds no key.

    Profiles go into a folder that `held` deletes, as a killed driver leaves them behind.
    """
    try:
        if not has_room():
            raise OSError(f"{temporary_root()} has less than {MIN_TEMPORARY_BYTES >> 20} MiB free")
        folder = held.enter_context(held_folder(temporary_root(), TEMPORARY))
        node_options = f"{SMALL_HEAP} {os.environ.get('NODE_OPTIONS', '')}"
        async with _variables({TEMPORARY_VARIABLE: str(folder), "NODE_OPTIONS": node_options}):
            plain = {name: os.environ[name] for name in os.environ if not SECRET_NAME.search(name)}
            return await async_playwright().start(), plain
    except Exception as error:  # Playwright raises a bare one if its driver dies.
        reason = (
            f"Chromium's driver did not start: {error}. If the temporary folder is full or "
            f"read-only, make room or set {TEMPORARY_VARIABLE} to another."
        )
        raise TesterError("environment_chrome_startup", reason) from error


@asynccontextmanager
async def _variables(values: dict[str, str]) -> AsyncIterator[None]:
    """Playwright gives its driver no environment but ours."""
    while not _ENVIRONMENT.acquire(blocking=False):
        await asyncio.sleep(0.01)
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
        _ENVIRONMENT.release()
