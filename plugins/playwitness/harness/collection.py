"""Each named game becomes a module at its page, holding the built-in test."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from playwitness.harness import item
from playwitness.harness.fixtures import GAME_PARAMETER
from playwitness.intake.games import Game


class GamePage(pytest.Module):
    """A game's page, or a batch manifest."""

    def __init__(self, *, games: list[Game], **node: Any) -> None:
        super().__init__(**node)
        self.games = games

    def _getobj(self) -> ModuleType:
        return item

    def istestfunction(self, obj: object, name: str) -> bool:
        """Whatever the project's `python_functions` says."""
        return obj is item.test_playable


class GameFolder(pytest.File):
    """Not a `pytest.Directory`, which would run a conftest and tests found inside the game."""

    def __init__(self, *, game: Game, **node: Any) -> None:
        super().__init__(**node)
        self.game = game

    def collect(self) -> Iterator[GamePage]:
        yield _page(self, self.game.page, [self.game])


def _page(parent: pytest.Collector, path: Path, games: list[Game]) -> GamePage:
    """The node's id goes as it is into the terminal, JUnit, Allure and pytest's cache."""
    page = GamePage.from_parent(parent, path=path, games=games)
    nodeid = "".join(each if each.isprintable() else "?" for each in page.nodeid)
    if nodeid == page.nodeid:
        return page
    return GamePage.from_parent(parent, path=path, games=games, nodeid=nodeid)


class Collection:
    """`share` has the ids that this run plays. The rest are collected too, and then left out."""

    def __init__(self, games: Iterable[Game], collected: set[Path], share: set[str]) -> None:
        self._games = list(games)
        self._share = share
        self._collected: dict[Path, list[Game]] = {path: [] for path in collected}
        for game in self._games:
            self._collected.get(game.source, []).append(game)
        self._on_the_way = collected.union(*(path.parents for path in collected))

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """`norecursedirs` must not silently drop a game that is called `dist` or `build`."""
        unwanted = any(fnmatch(collection_path.name, p) for p in config.getini("norecursedirs"))
        return False if unwanted and collection_path in self._on_the_way else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> GameFolder | None:
        games = self._collected.get(path)
        return GameFolder.from_parent(parent, path=path, game=games[0]) if games else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> GamePage | None:
        games = self._collected.get(file_path)
        return _page(parent, file_path, games) if games else None

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if GAME_PARAMETER in metafunc.fixturenames:
            page = metafunc.definition.getparent(GamePage)
            games = page.games if page else self._games
            metafunc.parametrize(GAME_PARAMETER, games, ids=[g.id for g in games], indirect=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        kept: list[pytest.Item] = []
        left_out: list[pytest.Item] = []
        for test in items:
            game = test.callspec.params.get(GAME_PARAMETER) if hasattr(test, "callspec") else None
            if game:  # pytest escapes a Chinese id in the test's name, and -k should still find it.
                test.extra_keyword_matches.add(game.id)
            (left_out if game and game.id not in self._share else kept).append(test)
        if left_out:
            items[:] = kept
            config.hook.pytest_deselected(items=left_out)
