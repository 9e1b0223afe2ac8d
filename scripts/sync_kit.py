"""Copies the Match-3 kit, and the code that they share with games/gem, into the themed games.

A snapshot refuses links and a game must stand alone, so each holds its own copy.
"""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
KIT = ROOT / "plugins" / "playwitness_match3" / "kit"
GAMES = [ROOT / "games" / name for name in ("gem", "candy", "porcelain", "fruit", "rune")]
SHARED = ("index.html", "style.css", "game.js", "rules.js", "drawing.js")


def copies() -> dict[Path, Path]:
    """Each copy, and its source."""
    original, *others = GAMES
    kit = {game / "kit" / source.name: source for game in GAMES for source in KIT.glob("*.js")}
    return kit | {game / name: original / name for game in others for name in SHARED}


def main() -> None:
    wanted = copies()
    for stale in {path for game in GAMES for path in game.glob("kit/*")} - wanted.keys():
        stale.unlink()
    for copy, source in wanted.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)


if __name__ == "__main__":
    main()
