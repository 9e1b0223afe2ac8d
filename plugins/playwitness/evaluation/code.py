"""The identity of the code that asks, parses and scores."""

import subprocess
from functools import cache
from pathlib import Path

import playwitness
import playwitness_contracts

USED = ("actors/model", "decision", "evaluation", "judges", "models", "proof", "vision")
SOURCE_SUFFIXES = (".py", ".md", ".toml")
GIT_SECONDS = 20
"""A status of a large work tree takes a few."""


@cache
def code_files() -> dict[str, bytes]:
    """Read once, since a later edit does not change what this process runs."""
    ours, contracts = Path(playwitness.__path__[0]), Path(playwitness_contracts.__path__[0])
    folders = [(ours, ours / name) for name in USED] + [(contracts, contracts)]
    return {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for package, folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix in SOURCE_SUFFIXES
    }


def git_state() -> tuple[str | None, bool | None]:
    """The head of the current folder's repository, and whether it has uncommitted changes."""
    try:
        return _git("rev-parse", "HEAD"), bool(_git("status", "--porcelain"))
    except OSError, subprocess.SubprocessError:
        return None, None


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    done = subprocess.run(command, capture_output=True, check=True, timeout=GIT_SECONDS)
    return done.stdout.decode(errors="replace").strip()
