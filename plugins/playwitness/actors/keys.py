"""The keys worth pressing, and which of them a screen's instructions name."""

import re
from collections.abc import Collection

ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")
USUAL = ("Space", "Enter", *ARROWS)
PAUSE_OR_QUIT = frozenset("pmqr")
"""Letters that pause, mute, quit or restart in most games."""
NAMES = {
    re.compile(r"space|空格", re.IGNORECASE): ("Space",),
    re.compile(r"\benter\b(?! +(?:your|a|the|name)\b)|回车", re.IGNORECASE): ("Enter",),
    re.compile(r"arrow|方向键|箭头|[←→↑↓⬅➡⬆⬇◀▶]", re.IGNORECASE): ARROWS,
    re.compile(r"w\W?a\W?s\W?d", re.IGNORECASE): ("w", "a", "s", "d"),
}
LONE_LETTER = re.compile(r"(?<![A-Za-z0-9'])([A-HJ-Z])(?![A-Za-z0-9'])")
MAX_LETTERS = 6


def named_keys(prose: str) -> dict[str, bool]:
    """The named keys first, then the usual ones; each with whether it was named."""
    named = [key for pattern, keys in NAMES.items() if pattern.search(prose) for key in keys]
    letters = dict.fromkeys(letter.lower() for letter in LONE_LETTER.findall(prose))
    named += [letter for letter in letters if letter not in PAUSE_OR_QUIT][:MAX_LETTERS]
    return {key: key in named for key in (*named, *USUAL)}


def headings(named: Collection[str]) -> dict[str, tuple[float, float]]:
    """The steering keys with their directions, once round against the clock."""
    is_lettered = "a" in named and "ArrowLeft" not in named
    keys = "wasd" if is_lettered else ("ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight")
    return dict(zip(keys, ((0, -1), (-1, 0), (0, 1), (1, 0)), strict=True))
