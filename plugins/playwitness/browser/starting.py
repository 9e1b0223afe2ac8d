"""Starts Playwright's driver, with a temporary folder of its own and room in it."""

import asyncio
import os
import shutil
import threading
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from playwright.async_api import Playwright, async_playwright

from playwitness.evidence.disk import TEMPORARY, held_folder, temporary_root
from playwitness.evidence.redaction import SECRET_NAME
from playwitness_contracts.verdict import TesterError

MIN_TEMPORARY_BYTES = 64 * 2**20
"""Chromium shares memory through files in the temporary folder, and crashes pages without it."""
TEMPORARY_VARIABLE = "TEMP" if os.name == "nt" else "TMPDIR"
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
        async with _temporary_folder(folder):
            plain = {name: os.environ[name] for name in os.environ if not SECRET_NAME.search(name)}
            return await async_playwright().start(), plain
    except Exception as error:  # Playwright raises a bare one if its driver dies.
        reason = (
            f"Chromium's driver did not start: {error}. If the temporary folder is full or "
            f"read-only, make room or set {TEMPORARY_VARIABLE} to another."
        )
        raise TesterError("environment_chrome_startup", reason) from error


@asynccontextmanager
async def _temporary_folder(folder: Path) -> AsyncIterator[None]:
    """Playwright gives its driver no environment but ours."""
    while not _ENVIRONMENT.acquire(blocking=False):
        await asyncio.sleep(0.01)
    before = os.environ.get(TEMPORARY_VARIABLE)
    os.environ[TEMPORARY_VARIABLE] = str(folder)
    try:
        yield
    finally:
        if before is None:
            del os.environ[TEMPORARY_VARIABLE]
        else:
            os.environ[TEMPORARY_VARIABLE] = before
        _ENVIRONMENT.release()
