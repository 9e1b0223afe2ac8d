"""Finding the games beneath some paths. pytest loads this in every project, so it stays light."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from playwitness.evidence.layout import (
    DEFAULT_ENTRY,
    OUTPUT_MARKER,
    PACKAGES,
    index_page,
    is_hidden,
    is_page,
)
from playwitness.intake.errors import UsageError

MANIFEST = "game.toml"
WHAT_A_GAME_IS = "A game is an HTML file, or a folder with an index.html."


@dataclass(frozen=True)
class Game:
    id: str
    path: Path = field(repr=False)
    """Its folder, or its lone page. Allure's history follows the repr, so that is the id alone."""

    @property
    def page(self) -> Path:
        if self.path.is_dir():
            return self.path / (index_page(names_in(self.path)) or DEFAULT_ENTRY)
        return self.path

    @property
    def home(self) -> Path | None:
        """The folder that belongs to the game. A lone page has none, unless it is the index."""
        if self.path.is_dir():
            return self.path
        return self.path.parent if index_page([self.path.name]) else None


def find_games(paths: Iterable[Path]) -> list[Game]:
    """Every path must hold a game, so that a typing slip cannot pass as a clean run."""
    found: list[Path] = []
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{path} does not exist.")
        if not (games := list(game_paths(absolute(path)))):
            raise UsageError(f"No game found in {path}. {WHAT_A_GAME_IS}")
        found += games
    return named(found)


def one_game(path: Path) -> Game:
    game, *others = find_games([path])
    if others:
        raise UsageError(f"{path} holds {len(others) + 1} games. Name one of them.")
    return game


def game_paths(path: Path) -> Iterator[Path]:
    if is_game(path):
        yield path
        return
    for child in children(path):
        if is_game(child) or not child.is_symlink():
            yield from game_paths(child)


def is_game(path: Path) -> bool:
    if not path.is_dir():
        return is_page(path.name)
    names = names_in(path)
    return MANIFEST in names or index_page(names) is not None


def children(folder: Path) -> list[Path]:
    """Without what is never a game: hidden names, packages and our own output."""
    names = [name for name in names_in(folder) if not is_hidden(name) and name != PACKAGES]
    return [folder / name for name in names if not os.path.lexists(folder / name / OUTPUT_MARKER)]


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(path.name for path in folder.iterdir())
    except OSError:
        return []


def absolute(path: Path) -> Path:
    """Links are kept, because a snapshot must see them to refuse them."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def named(paths: Iterable[Path]) -> list[Game]:
    """Games that share a name are told apart by their folders, and failing that by a hash."""
    games = [Game(_name(path), path) for path in dict.fromkeys(paths)]
    games = _tell_apart(games, lambda g: f"{_text((g.home or g.path).parent.name)}-{g.id}")
    return _tell_apart(games, lambda g: f"{g.id}-{_short_hash(g.path)}")


def _tell_apart(games: list[Game], rename: Callable[[Game], str]) -> list[Game]:
    uses = Counter(game.id for game in games)
    return [replace(game, id=rename(game)) if uses[game.id] > 1 else game for game in games]


def _name(path: Path) -> str:
    home = Game("", path).home
    return _text(home.name if home else path.stem) or "game"


def _text(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "replace")


def _short_hash(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:6]
