"""`playwitness init`: the example games, as starting points."""

import shutil
from pathlib import Path

from playwitness.intake.errors import UsageError
from playwitness.intake.games import find_games, names_in
from playwitness.intake.manifest import read_manifest
from playwitness.proof.registry import Registry

_PACKAGES = Path(__file__).parents[2]
INSTALLED = _PACKAGES / "playwitness_games"
IN_A_CHECKOUT = _PACKAGES.with_name("games")


def copy_template(genre: str, target: Path, registry: Registry) -> None:
    templates = _templates(registry)
    if genre not in templates:
        raise UsageError(f"No template for {genre!r}. Choose from: {', '.join(sorted(templates))}.")
    if target.is_file() or names_in(target):
        raise UsageError(f"{target} already exists. Name a new or empty folder.")
    shutil.copytree(templates[genre], target, dirs_exist_ok=True)


def _templates(registry: Registry) -> dict[str, Path]:
    games = find_games([INSTALLED if INSTALLED.is_dir() else IN_A_CHECKOUT])
    named = [(read_manifest(game).profile, game.path) for game in reversed(games)]
    return {registry.select(name).genre: path for name, path in named if name}
