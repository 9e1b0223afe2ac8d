"""Holds a game, as it is on disk now, against a sealed run."""

from collections.abc import Sequence
from pathlib import Path

from playwitness.intake.errors import as_usage_error
from playwitness.intake.games import Game
from playwitness.intake.request import read_game, task_binding_hash
from playwitness.intake.settings import Settings
from playwitness.plugins import Plugins
from playwitness.verification import publish_refusal


def refusal_for(
    run_dir: Path, game: Game, allowed: Sequence[str], settings: Settings
) -> str | None:
    with as_usage_error():
        plugins = Plugins(settings.plugins, settings.profiles)
        profiles = [plugins.registry.select(name).id for name in allowed]
    _, snapshot = read_game(game, settings)
    return publish_refusal(
        run_dir,
        snapshot,
        plugins=plugins,
        task_binding_hash=task_binding_hash(game, settings),
        allowed_profiles=profiles,
    )
