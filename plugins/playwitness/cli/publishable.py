"""`playwitness publishable`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from playwitness.intake.games import one_game
from playwitness.intake.publishing import refusal_for
from playwitness.intake.settings import load_settings


def refusal_to_publish(
    run_dir: Path,
    path: Path,
    allowed: Sequence[str],
    config: Path | None,
    options: Mapping[str, Any],
) -> str | None:
    game = one_game(path)
    return refusal_for(run_dir, game, allowed, load_settings(config, options, [game]))
