"""Which of pytest's arguments are games. In someone else's project, none must be."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

import pytest

from playwitness.evidence.layout import is_page
from playwitness.intake.errors import UsageError
from playwitness.intake.games import (
    MANIFEST,
    Game,
    absolute,
    children,
    game_paths,
    is_game,
    names_in,
)
from playwitness.intake.submission import listed_games
from playwitness.intake.tables import is_table

TEST_FILES = ("test_*.py", "*_test.py")
CONFTEST = "conftest.py"
NAMES_AN_ENTRY = re.compile(rb"entry\s*=.*\.html?", re.IGNORECASE)


def argument_paths(arguments: Iterable[str], cwd: Path) -> list[Path]:
    return [absolute(cwd / argument.partition("::")[0]) for argument in arguments]


def games_named(paths: Iterable[Path], cwd: Path, *, asked: bool) -> list[Path]:
    """`asked` means that a `--game-*` option was typed, so the user does expect games."""
    return [game for path in paths for game in _games_at(path, cwd, asked)]


def games_listed(paths: Iterable[Path], *, asked: bool) -> Iterator[Game]:
    """A table may be another plugin's data, unless it lists a game that exists."""
    for manifest in filter(is_table, paths):
        try:
            games = listed_games(manifest)
        except UsageError:
            if asked:
                raise
        else:
            yield from games if asked or any(is_game(game.path) for game in games) else ()


def holds_tests(path: Path) -> bool:
    return any(map(_is_test, _files(path))) if path.is_dir() else path.suffix == ".py"


def refuse_game_code(game: Game, named: list[Path], ini: Path | None, cwd: Path) -> None:
    """pytest would obey an ini file, and run a conftest, that a game's writer left there."""
    home = game.home
    if home is None or (home != game.path and cwd.is_relative_to(home)):
        return
    # These are the places where pytest looks for a conftest before it collects anything.
    conftests = []
    if game.path in named:
        conftests = [home / CONFTEST, *home.glob(f"test*/{CONFTEST}")]
    elif home.parent in named and home.name.startswith("test"):
        conftests = [home / CONFTEST]
    for file in (*conftests, *([ini] if ini and ini.is_relative_to(home) else [])):
        if file.is_file():
            raise pytest.UsageError(
                f"{file} is inside the game {game.id}, and pytest would obey it. "
                "Move it out, or use `playwitness check`, which ignores it."
            )


def _games_at(path: Path, cwd: Path, asked: bool) -> Iterable[Path]:
    if not names_in(path):
        return [path] if is_page(path.name) else []
    if _has_a_page(path):
        declared = asked or (path / MANIFEST).is_file()
        return [path] if declared or not any(map(_is_test, _files(path))) else []
    holds_python = (file.suffix == ".py" and file.name != CONFTEST for file in _files(path))
    if (cwd.is_relative_to(path) and not asked) or any(holds_python):
        near = [child for child in children(path) if is_game(child)]
        return near if asked else [g for g in near if (g / MANIFEST).is_file() and _has_a_page(g)]
    return game_paths(path)


def _has_a_page(folder: Path) -> bool:
    """A `game.toml` with neither an index nor an entry may be any project's own file."""
    if not (folder.is_dir() and is_game(folder)):
        return False
    if Game("", folder).page.is_file():
        return True
    manifest = folder / MANIFEST
    return manifest.is_file() and NAMES_AN_ENTRY.search(manifest.read_bytes()) is not None


def _files(folder: Path) -> Iterator[Path]:
    """Everything beneath a folder, except what is inside the games there."""
    for child in children(folder):
        if not child.is_dir():
            yield child
        elif not (child.is_symlink() or _has_a_page(child)):
            yield from _files(child)


def _is_test(file: Path) -> bool:
    return any(fnmatch(file.name, pattern) for pattern in TEST_FILES)
