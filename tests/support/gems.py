"""The example Match-3, with small changes."""

import re
import shutil

from tests.support.defects import ROOT

GEMS = ROOT / "games" / "tumble-gems"
SILENT = ("window.playwitness?.event(`puzzle.${type}`, payload)", "null")


def changed(parent, *changes, manifest=False):
    """Each change is an old and a new piece of game.js."""
    folder = shutil.copytree(GEMS, parent / "gems")
    # Its comments name events, from which `auto` would guess the genre.
    source = re.sub("//.*", "", (folder / "game.js").read_text("utf-8"))
    for old, new in changes:
        assert source.count(old) == 1, f"{old} no longer fits the game"
        source = source.replace(old, new)
    (folder / "game.js").write_text(source, "utf-8")
    if not manifest:
        (folder / "game.toml").unlink()
    return folder
