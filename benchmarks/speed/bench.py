"""The inputs, the stopwatch and the table."""

import shutil
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

from benchmarks.batch import write_games
from playwitness.batch.results import read_results
from playwitness.browser.locate import find_browser
from playwitness.browser.sealed import SEAL_FLAGS, SealedBrowser
from playwitness.cli.status import EXIT_STATUS
from tests.support import tally
from tests.support.commands import DEAF, Project
from tests.support.defects import ROOT, defects
from tests.support.serving import GAME
from tests.support.trees import write_tree

Size = Literal["small", "large"]
SIZES: tuple[Size, ...] = ("small", "large")
BATCH = {"small": 2, "large": 20}
"""One-button games in an output folder."""
REPEATS = 3
"""For a median, where a run is so short that chance could decide it."""
THROWS = "<script>null.start()</script>"
ALONE = ("-pno:playwright", "-pno:hypothesispytest", "-pno:cacheprovider")
"""For pytest: without the plugins of our own tests, and with no cache left in the checkout."""


class Game(NamedTuple):
    path: Path
    profile: str


class Bench(Project):
    """A project whose games are by outcome, then size."""

    def __init__(self, folder: Path) -> None:
        settings = 'profiles = ["tally.toml"]\n'
        super().__init__(folder, {"playwitness.toml": settings, "tally.toml": tally.PROFILE})
        self.games = _games(folder)
        self._numbers = count()
        self._runs: dict[Size, Path] = {}
        self._unit = 0.0

    def fresh(self) -> Path:
        """A folder that does not exist, so that no run learns from an earlier one."""
        return self.folder / f"made-{next(self._numbers)}"

    def seconds(self, program: str, *arguments: object, status: int = 0, **variables: str) -> float:
        """A process that ends in another way did other work, so its time is void."""
        began = time.monotonic()
        done = self.run(program, *arguments, **variables)
        seconds = time.monotonic() - began
        if done.returncode != status:
            raise SystemExit(f"{done.args} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return seconds

    def command(self, *arguments: object, status: int = 0, **variables: str) -> float:
        return self.seconds("playwitness", *arguments, status=status, **variables)

    def bare(self, page: Path) -> float:
        """Its browser is sealed too, so that a third-party page reaches no host."""
        browser = [find_browser() or "", SealedBrowser().sandboxed, *SEAL_FLAGS]
        return self.seconds("python", Path(__file__).with_name("bare.py"), page.as_uri(), *browser)

    def check(self, outcome: str, size: Size) -> float:
        (path, profile), out = self.games[outcome][size], self.fresh()
        arguments = ["check", path, "--profile", profile, "--out", out]
        seconds = self.command(*arguments, status=EXIT_STATUS[outcome])
        if outcome == "accept":
            self._runs[size] = read_results(out)[0].run_dir
        return seconds

    def accepted_run(self, size: Size) -> Path:
        if size not in self._runs:
            self.check("accept", size)
        return self._runs[size]

    def batch(self, size: Size) -> Path:
        """A folder with `games`, their settings, and the `out` of checking them."""
        if not (home := self.folder / f"batch-{size}").exists():
            write_games(home, BATCH[size], [tally.SCRIPT])
            self.command("check", home / "games", "--config", home / "playwitness.toml")
        return home

    def header(self) -> None:
        page = self.games["accept"]["small"].path / "index.html"
        self._unit = median(self.bare(page) for _ in range(REPEATS))
        print(f"1x is the bare script on the small game: {self._unit:.2f} s\n")
        print(f"{'':38}{'small':>17}{'large':>17}", flush=True)

    def row(
        self,
        feature: str,
        interface: str,
        measure: Callable[[Size], float],
        sizes: tuple[Size, ...] = SIZES,
        repeats: int = 1,
    ) -> None:
        figures = (median(measure(size) for _ in range(repeats)) for size in sizes)
        cells = "".join(f"{each:8.2f} s{each / self._unit:6.1f}x" for each in figures)
        print(f"{feature:29}{interface:9}{cells}", flush=True)


def _games(folder: Path) -> dict[str, dict[Size, Game]]:
    def small(name: str, script: str) -> Game:
        return Game(write_tree(folder / name, GAME | {"game.js": script}), "tally")

    throwing = shutil.copytree(ROOT / "games/gem", folder / "gem-throws")
    with (throwing / "index.html").open("a") as page:
        page.write(THROWS)
    dead_end = defects("plain")["star-catcher-dead-restart"].plant(folder)
    deaf = write_tree(folder / "deaf", {"index.html": DEAF})
    return {
        "accept": {
            "small": small("tally", tally.SCRIPT),
            "large": Game(ROOT / "games/tea-stall", "sim-business"),
        },
        "reject": {"small": small("throws", "null.start()"), "large": Game(throwing, "match3")},
        "inconclusive": {"small": Game(deaf, "smoke"), "large": Game(dead_end, "play-loop")},
    }
