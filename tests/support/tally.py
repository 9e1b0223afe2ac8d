"""A game of a few lines with a profile of its own, for tests that need a real sealed run."""

from playwitness.api import check

PROFILE = """
id = "tally"
viewport = { width = 320, height = 240 }
[[obligations]]
id = "tally.counts"
title = "A tap counts"
evidence.sequence = [{ event = "tally.counted" }]
"""
MANIFEST = 'walkthrough = [{ type = "tap", x = 100, y = 100 }]'
PAGE = """<body style="margin: 0; background: #cde">
<button style="width: 200px; height: 200px; font-size: 40px">Count 0</button>
<script src="game.js"></script>"""
SCRIPT = """let count = 0;
document.querySelector("button").onclick = ({ target }) => {
  target.textContent = `Count ${++count}`;
  document.body.style.background = `hsl(${Math.random() * 360} 70% 50%)`;
  window.playwitness?.event("tally.counted", { count });
};"""
CRASHING = SCRIPT.replace("++count", "++total")


def sealed_run(home, script=SCRIPT, **settings):
    """Check the game in `home/tally` under the profile `home/tally.toml`."""
    game = home / "tally"
    game.mkdir()
    for name, text in {"index.html": PAGE, "game.js": script, "game.toml": MANIFEST}.items():
        (game / name).write_text(text)
    (home / "tally.toml").write_text(PROFILE)
    profiles = [home / "tally.toml"]
    return check(game, profile="tally", profiles=profiles, out=home / "out", **settings).run_dir
