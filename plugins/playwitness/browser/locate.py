"""Finds a Chromium that is already on the machine."""

import os
import shutil
from pathlib import Path

BROWSER_VARIABLE = "PLAYWITNESS_BROWSER"
PROGRAMS = (
    "chromium-headless-shell",  # Starts and captures fastest.
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)


def find_browser() -> Path | None:
    """None leaves the choice to Playwright, which looks for its own download."""
    if named := os.environ.get(BROWSER_VARIABLE):
        return Path(shutil.which(named) or named)
    return next((Path(found) for name in PROGRAMS if (found := shutil.which(name))), None)
