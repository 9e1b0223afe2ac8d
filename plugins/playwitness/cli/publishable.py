"""`playwitness publishable`: holds a game, as it is on disk now, against a sealed run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from playwitness.intake.errors import as_usage_error
from playwitness.intake.games import one_game
from playwitness.intake.request import read_game, task_binding_hash
from playwitness.intake.settings import load_settings
from playwitness.plugins import Plugins
from playwitness.verification import publish_refusal


def refusal_to_publish(
    run_dir: Path,
    path: Path,
    allowed: Sequence[str],
    config: Path | None,
    options: Mapping[str, Any],
) -> str | None:
    game = one_game(path)
    settings = load_settings(config, options, [game])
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
