"""`playwitness init`: the example games, as starting points."""

import shutil
import tomllib
from pathlib import Path

from playwitness.intake.errors import UsageError
from playwitness.intake.games import names_in

_PACKAGES = Path(__file__).parents[2]
INSTALLED = _PACKAGES / "playwitness_games"
IN_A_CHECKOUT = _PACKAGES.with_name("games")


def copy_template(genre: str, target: Path) -> None:
    offered = templates()
    if genre not in offered:
        raise UsageError(f"No template for {genre!r}. Choose from: {', '.join(sorted(offered))}.")
    if target.is_file() or names_in(target):
        raise UsageError(f"{target} already exists. Name a new or empty folder.")
    shutil.copytree(offered[genre], target, dirs_exist_ok=True)


def templates() -> dict[str, Path]:
    games = INSTALLED if INSTALLED.is_dir() else IN_A_CHECKOUT
    listed = tomllib.loads((games / "templates.toml").read_text(encoding="utf-8"))
    return {genre: games / name for genre, name in listed.items()}
