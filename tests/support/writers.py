"""A writer command that follows a script, and keeps each prompt that it is given."""

from playwitness.intake.games import game_at
from playwitness.writer.choosing import checker_with_writer
from playwitness.writer.loop import Order, generate
from tests.support import tally
from tests.support.trees import write_tree

GOOD = {"index.html": tally.PAGE, "game.js": tally.SCRIPT}
CRASHING = {**GOOD, "game.js": "null.start();"}
FAILS_ONLY_ACCEPTANCE = {**GOOD, "game.js": f"if (innerWidth == 320) null.late();\n{tally.SCRIPT}"}
"""The profile's window is that narrow, and no preview's is."""
SETTINGS = 'profiles = ["tally.toml"]\nout = "out"\nmax_actions = 8\n'


class Studio:
    """A folder with settings, a scripted writer, and a game in `game/`."""

    def __init__(self, home, browser=None, settings=""):
        self.home, self.game, self._browser = home, home / "game", browser
        self.config = home / "playwitness.toml"
        write_tree(home, {"tally.toml": tally.PROFILE, "playwitness.toml": SETTINGS + settings})

    def script(self, *turns):
        """Each turn is files to write, or a line of shell. Gives the command."""
        self._script = self.home / f"script-{len(list(self.home.glob('script-*')))}"
        self._script.mkdir()
        for number, turn in enumerate(turns, 1):
            files = {"": turn} if isinstance(turn, str) else dict(turn)
            shell = files.pop("", "")
            write_tree(self._script, {f"{number}/{name}": text for name, text in files.items()})
            copy = f"cp -r {self._script}/{number}/. .\n" if files else ""
            (self._script / f"{number}.sh").write_text(copy + shell)
        step = f"{self._script}/$PLAYWITNESS_TURN"
        return f"cat > {step}.prompt; echo Done, truly.; [ ! -f {step}.sh ] || . {step}.sh"

    @property
    def prompts(self):
        return [file.read_text() for file in sorted(self._script.glob("*.prompt"))]

    @property
    def messages(self):
        return [prompt.rpartition("\n# Message ")[2] for prompt in self.prompts]

    def write(self, kind, *turns, brief="A counter", locked=(), **options):
        options = {"profile": "tally", **options}
        games, command = [game_at(self.game)], self.script(*turns)
        checker = checker_with_writer(games, self.config, options, None, command)
        return generate(self.game, Order(kind, brief, locked=locked), checker, self._browser)
