"""The pytest plugin. Until a game is named, it adds options and fixtures and loads nothing else."""

import pickle
from argparse import Namespace
from pathlib import Path

import pytest

from playwitness.harness.fixtures import (
    HANDED,
    REMOTE,
    game,
    judges,
    play,
    playwitness_game,
    playwitness_run,
    sealed_browser,
    verdict,
    virtual_clock,
)
from playwitness.harness.importing import kept_for_good
from playwitness.harness.naming import argument_paths, games_listed, games_named, refuse_game_code
from playwitness.intake.errors import UsageError
from playwitness.intake.games import WHAT_A_GAME_IS, Game, distinct, game_at, named
from playwitness.intake.submission import gather

__all__ = [
    "game",
    "judges",
    "play",
    "playwitness_game",
    "playwitness_run",
    "sealed_browser",
    "verdict",
    "virtual_clock",
]

PREFIX = "--game-"
VALUES = {
    "profile": ("ID", "what each game must prove; by default its game.toml says, else auto"),
    "brief": ("TEXT", "what the game was asked to be"),
    "viewport": ("SIZE", "desktop, mobile, 1280x720 or '390x844 touch'"),
    "out": ("DIR", "where run folders and results.jsonl go"),
    "root": ("DIR", "a folder above the game from which it may load web assets"),
    "actor": ("NAME", "who chooses the actions"),
    "fallback-actor": ("NAME", "a model that takes over where the actor is stuck"),
    "task": ("ID", "the task that the evidence is bound to"),
    "key": ("KEY", "return the sealed decision if this key, task and game were run before"),
}
FLAGS = {
    "shadow": "run in full, but never publish",
    "allow-inconclusive": "let the run pass when a game is inconclusive",
    "resume": "keep each decision whose game and settings are unchanged",
}
SETTINGS = [name.replace("-", "_") for name in (*VALUES, *FLAGS, "seed", "judges")]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("playwitness", "proving that browser games can be played").addoption
    for name, (metavar, text) in VALUES.items():
        add(PREFIX + name, metavar=metavar, help=text)
    for name, text in FLAGS.items():
        add(PREFIX + name, action="store_true", default=None, help=text)
    add("--game-seed", type=int, metavar="N", help="the seed of the first roll")
    add("--game-judge", dest="game_judges", action="append", metavar="NAME", help="a judge to use")
    add("--game-shard", metavar="I/N", help="play only this share of the games")
    add("--game-config", type=Path, metavar="FILE", help="the settings file")
    add(
        "--game-path",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="games for your own tests' `game` fixture, without the built-in test",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options, cwd = early_config.known_args_namespace, early_config.invocation_params.dir
    paths = argument_paths(options.file_or_dir, cwd)
    for each in named(games_named(paths, cwd, asked=_asked(early_config, options))):
        refuse_game_code(each, paths, early_config.inipath, cwd)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    try:
        _start(config)
    except UsageError as error:
        raise pytest.UsageError(str(error)) from error


def _start(config: pytest.Config) -> None:
    handed = getattr(config, "workerinput", {})
    if REMOTE in handed:
        from playwitness.harness.run import start_remote_run

        return start_remote_run(config, *handed[REMOTE])
    # A generator may still be adding games, and xdist needs every worker to collect the same.
    games, collected = pickle.loads(handed[HANDED]) if HANDED in handed else _find(config)
    if games:
        with kept_for_good():
            from playwitness.harness.run import start_run

        options = {name: config.getoption(f"game_{name}") for name in SETTINGS}
        start_run(config, games, collected, options)
    return None


def _find(config: pytest.Config) -> tuple[list[Game], set[Path]]:
    """The games, and the paths at which pytest is to collect some of them."""
    cwd, asked = config.invocation_params.dir, _asked(config, config.option)
    implied = config.args_source == pytest.Config.ArgsSource.INVOCATION_DIR and not asked
    paths = [] if implied else argument_paths(config.args, cwd)
    found = [*map(game_at, games_named(paths, cwd, asked=asked)), *games_listed(paths, asked=asked)]
    games = distinct([*found, *gather(config.option.game_path)])
    if asked and paths and not games:
        raise UsageError(f"No game found in {', '.join(config.args)}. {WHAT_A_GAME_IS}")
    return games, {game.source for game in found}


def _asked(config: pytest.Config, options: Namespace) -> bool:
    """Options from `addopts` come with every run, so they say nothing about this one."""
    typed = any(str(argument).startswith(PREFIX) for argument in config.invocation_params.args)
    return typed and not options.game_path
