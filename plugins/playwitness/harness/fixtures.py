"""The fixtures. The built-in test uses them too, so overriding one changes it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import pytest

if TYPE_CHECKING:
    from playwitness.browser.sealed import SealedBrowser
    from playwitness.harness.run import GameRun
    from playwitness.hookspecs import Judges
    from playwitness.intake.games import Game
    from playwitness.play import Play
    from playwitness_contracts.recording import VirtualClock
    from playwitness_contracts.result import Result

RUN_PLUGIN = "playwitness-run"
HANDED = "playwitness_games"
"""In a local worker's input: the games as the controller found them."""
REMOTE = "playwitness_remote"
"""In a remote worker's input: its channel and its parcel."""
STARTED_BROWSER = pytest.StashKey["SealedBrowser | None"]()
"""In the config's stash: a browser that was started before pytest was."""
GAME_PARAMETER = "playwitness_game"
"""Tests are parametrized by this name and not by `game`, which a project may have for itself."""


@pytest.fixture(scope="session")
def playwitness_run(pytestconfig: pytest.Config) -> GameRun:
    """The games and settings of this pytest run."""
    if (run := pytestconfig.pluginmanager.get_plugin(RUN_PLUGIN)) is None:
        pytest.fail("This test needs games. Name them with --game-path PATH.", pytrace=False)
    return cast("GameRun", run)


@pytest.fixture
def playwitness_game(playwitness_run: GameRun, request: pytest.FixtureRequest) -> Game:
    return cast("Game", request.param)


@pytest.fixture
def game(playwitness_game: Game) -> Game:
    """Runs the test once for each game. It has `id` and `path`."""
    return playwitness_game


@pytest.fixture(scope="session")
def sealed_browser(pytestconfig: pytest.Config) -> Iterator[SealedBrowser]:
    """One Chromium with no network, started when it is first used."""
    from playwitness.browser.sealed import SealedBrowser

    with pytestconfig.stash.get(STARTED_BROWSER, None) or SealedBrowser() as browser:
        yield browser


@pytest.fixture(scope="session")
def virtual_clock(playwitness_run: GameRun) -> VirtualClock:
    """How game time passes."""
    return playwitness_run.checker.settings.clock


@pytest.fixture(scope="session")
def judges(playwitness_run: GameRun) -> Judges:
    """The two judges that must agree."""
    return playwitness_run.checker.judges


@pytest.fixture
def play(
    game: Game, sealed_browser: SealedBrowser, virtual_clock: VirtualClock, playwitness_run: GameRun
) -> Iterator[Play]:
    """The game, freshly opened, to play by hand."""
    from playwitness.play import play_game

    with play_game(game, playwitness_run.checker.settings, sealed_browser, virtual_clock) as opened:
        yield opened


@pytest.fixture
def verdict(
    game: Game,
    sealed_browser: SealedBrowser,
    virtual_clock: VirtualClock,
    judges: Judges,
    playwitness_run: GameRun,
    request: pytest.FixtureRequest,
) -> Result:
    """The game's decision. A tester error is raised, so that the test shows as an error."""
    return playwitness_run.verdict(request.node, game, sealed_browser, virtual_clock, judges)
