"""Finding the games beneath some paths. pytest loads this in every project, so it stays light."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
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
class Row:
    """What a batch manifest says about a game. The caller wrote it, unlike `game.toml`."""

    file: Path
    line: int
    model: str | None = None
    variant: str | None = None
    profile: str | None = None
    brief: str | None = None
    label: str | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
    """The other columns."""


@dataclass(frozen=True)
class Game:
    id: str
    path: Path = field(repr=False)
    """Its folder, or its lone page. Allure's history follows the repr, so that is the id alone."""
    row: Row | None = field(default=None, repr=False, compare=False)

    @property
    def identity(self) -> tuple[object, ...]:
        """One path may be handed in twice, to be asked two questions."""
        row = self.row
        return (self.path, *((row.model, row.variant, row.profile, row.brief) if row else ()))

    @property
    def source(self) -> Path:
        """What named it: its batch manifest, or its own path."""
        return self.row.file if self.row else self.path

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


def game_at(path: Path, row: Row | None = None) -> Game:
    return Game(_name(path), path, row)


def named(paths: Iterable[Path]) -> list[Game]:
    return distinct(map(game_at, paths))


def distinct(found: Iterable[Game]) -> list[Game]:
    """Games that share a name are told apart by where they are from, and failing that by a hash.

    No id depends on where the batch as a whole is, so that every machine gives the same ones.
    """
    games = list({game.identity: game for game in found}.values())
    games = _tell_apart(games, lambda game, _: f"{_origin(game)}-{game.id}")
    return _tell_apart(games, lambda game, top: f"{game.id}-{_short_hash(game, top)}")


def _tell_apart(games: list[Game], rename: Callable[[Game, str], str]) -> list[Game]:
    """`rename` is also given the folder that the namesakes have in common."""
    namesakes = defaultdict(list)
    for game in games:
        namesakes[game.id].append(game.path)
    tops = {name: os.path.commonpath(paths) for name, paths in namesakes.items() if len(paths) > 1}
    return [replace(g, id=rename(g, tops[g.id])) if g.id in tops else g for g in games]


def _origin(game: Game) -> str:
    said = filter(None, (game.row.model, game.row.variant) if game.row else ())
    return "-".join(said) or _text((game.home or game.path).parent.name)


def _name(path: Path) -> str:
    home = Game("", path).home
    return _text(home.name if home else path.stem) or "game"


def _text(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "replace")


def _short_hash(game: Game, top: str) -> str:
    place = game.path.relative_to(top).as_posix()
    return hashlib.sha256(ascii((place, game.identity[1:])).encode()).hexdigest()[:8]
