"""A batch with hostile games, whose processes are killed at random, against a quiet run.

python -m benchmarks.chaos --games 200 --kills 10
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.batch import check_command, family, write_games
from playwitness.batch.results import read_results
from playwitness.evidence.disk import STAGING
from playwitness.harness.recorder import UNPLAYED
from playwitness.plugins import Plugins
from playwitness.verification import verify
from playwitness_contracts.result import Result
from tests.support import tally
from tests.support.hostile import HOSTILE
from tests.support.processes import is_alive, of_kind
from tests.support.trees import write_tree

HOSTILE_SHARE = 5
SILENT = tally.SCRIPT.replace("window.playwitness", "window.nothing")
SCRIPTS = (*[tally.SCRIPT] * 2, tally.CRASHING, SILENT, *[tally.SCRIPT] * 4, tally.CRASHING)
"""Accepted, rejected and inconclusive."""
SETTINGS = "\nmax_actions = 6"
"""The kills are on trial here, not the search."""
VICTIMS = ("browser", "renderer", "node", "worker", "controller")
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
LAST_KILL_AT = 0.8
"""As a share of the batch, so that there is still something to kill."""
POLL_SECONDS = 0.2
LEAVING_SECONDS = 30
"""A worker takes up to 15 s to leave once its controller is dead."""
STALL_SECONDS = 900


class Kill(NamedTuple):
    records: int
    """It is due once this many games have a record."""
    delay: float
    victim: str
    sign: signal.Signals


def plan_kills(chance: random.Random, count: int, games: int) -> list[Kill]:
    """Every kind of victim has its turn."""
    moments = sorted(chance.randrange(max(1, int(games * LAST_KILL_AT))) for _ in range(count))
    victims = cycle(chance.sample(VICTIMS, len(VICTIMS)))
    return [Kill(at, chance.random(), next(victims), chance.choice(SIGNALS)) for at in moments]


def add_hostile_games(folder: Path, chance: random.Random, count: int, healthy: int) -> None:
    """Their names spread them among the healthy ones."""
    pages = islice(cycle(chance.sample(sorted(HOSTILE.items()), len(HOSTILE))), count)
    for n, (name, page) in enumerate(pages):
        write_tree(folder, {f"games/{n * healthy // count:05}-{name}/index.html": page})


class Trial:
    """One batch, resumed until it ends of its own accord."""

    def __init__(self, folder: Path, out: str, workers: int, chance: random.Random) -> None:
        self.out, self.temporary = folder / out, folder / f"{out}-tmp"
        self.temporary.mkdir()
        self.printed: list[Result] = []
        self.started: set[psutil.Process] = set()
        self._folder, self._chance = folder, chance
        self._command = check_command(workers, "--out", out)

    def play(self, kills: list[Kill]) -> list[Result]:
        """Each kill that is made is taken off the list."""
        began, options = time.monotonic(), []
        while self._is_cut_short(kills, options):
            print("Resuming.", flush=True)
            options = ["--resume"]
        results = read_results(self.out)
        outcomes = dict(Counter(each.outcome for each in results))
        print(f"{self.out.name}: {outcomes} in {time.monotonic() - began:.0f} s", flush=True)
        return results

    def left(self) -> list[psutil.Process]:
        deadline = time.monotonic() + LEAVING_SECONDS
        while (alive := list(filter(is_alive, self.started))) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        return alive

    def _is_cut_short(self, kills: list[Kill], options: list[str]) -> bool:
        lines, planned = self._folder / "printed.jsonl", list(kills)
        variables = os.environ | {"TMPDIR": str(self.temporary)}
        with lines.open("w") as stdout:
            command = [*self._command, *options]
            process = subprocess.Popen(command, cwd=self._folder, env=variables, stdout=stdout)
        try:
            self._watch(process, lines, kills)
        finally:
            process.terminate()
        whole = lines.read_text().split("\n")[:-1]
        printed = list(map(Result.model_validate_json, whole))
        self.printed += [each for each in printed if each.outcome != "tester_error"]
        victims = {kill.victim for kill in planned[: len(planned) - len(kills)]}
        # xdist gives up if a worker is killed in the moment before it first answers.
        gave_up = not printed or any(each.failure.reason == UNPLAYED for each in printed)
        return "controller" in victims or ("worker" in victims and gave_up)

    def _watch(self, process: subprocess.Popen, lines: Path, kills: list[Kill]) -> None:
        records, changed_at, is_ending = 0, time.monotonic(), False
        while process.poll() is None:
            self._family(process)
            if (now := lines.read_bytes().count(b"\n")) > records:
                records, changed_at = now, time.monotonic()
            if time.monotonic() - changed_at > STALL_SECONDS:
                sys.exit(f"No game has ended for {STALL_SECONDS} s.")
            if kills and kills[0].records <= records and not is_ending:
                time.sleep(kills[0].delay)
                if self._strike(process, kills[0], records):
                    is_ending = kills.pop(0).victim == "controller"
            time.sleep(POLL_SECONDS)

    def _family(self, process: subprocess.Popen) -> list[psutil.Process]:
        members = []
        with suppress(psutil.Error):
            members = family(process)
        self.started.update(members)
        return members

    def _strike(self, process: subprocess.Popen, kill: Kill, records: int) -> bool:
        members = self._family(process)
        choices = members[:1] if kill.victim == "controller" else of_kind(kill.victim, members)
        if not (choices := list(filter(is_alive, choices))):
            return False
        with suppress(psutil.NoSuchProcess):
            self._chance.choice(choices).send_signal(kill.sign)
            print(f"{kill.sign.name} to the {kill.victim}, at {records} records", flush=True)
            return True
        return False


def verdict(result: Result) -> tuple[object, ...]:
    statuses = [each.status for each in result.obligations]
    return result.outcome, result.subtype, result.failure.reason, statuses


def record_problems(folder: Path, quiet: list[Result], results: list[Result]) -> Iterator[str]:
    counts = Counter(each.game for each in results)
    for game in sorted({*counts, *(path.name for path in (folder / "games").iterdir())}):
        if counts[game] != 1:
            yield f"{game} has {counts[game]} records."
    expected = {each.game: verdict(each) for each in quiet}
    yield from (f"{r.game} fails when quiet." for r in quiet if r.outcome == "tester_error")
    plugins = Plugins([], [folder / "tally.toml"])
    for result in results:
        if verdict(result) != expected.get(result.game, verdict(result)):
            yield f"{result.game} is {verdict(result)}, but when quiet {expected[result.game]}."
        if result.accepted and result.game not in expected:
            yield f"{result.game} is hostile, and was accepted."
        yield from (f"{result.game} does not verify: {p}" for p in verify(result.run_dir, plugins))


def machine_problems(trial: Trial, results: list[Result]) -> Iterator[str]:
    final = {each.game: each.run_dir.name for each in results}
    for result in trial.printed:
        if final.get(result.game) != result.run_dir.name:
            yield f"The decision printed for {result.game} was not kept."
    for process in trial.left():
        with suppress(psutil.Error):
            yield f"Process {process.pid} was left: {process.name()}"
            process.kill()
    leavings = [*trial.temporary.iterdir(), *trial.out.rglob(f"{STAGING}*")]
    yield from (f"{path} was left." for path in leavings)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--games", type=int, default=200, help="a fifth of them hostile")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-n", type=int, default=2)
    options = parser.parse_args()
    chance, hostile = random.Random(options.seed), options.games // HOSTILE_SHARE
    kills = plan_kills(chance, options.kills, options.games)
    with tempfile.TemporaryDirectory() as scratch:
        folder, healthy = Path(scratch), options.games - hostile
        write_games(folder, healthy, SCRIPTS)
        with (folder / "playwitness.toml").open("a") as settings:
            settings.write(SETTINGS)
        quiet = Trial(folder, "quiet", options.n, chance).play([])
        add_hostile_games(folder, chance, hostile, healthy)
        results = (trial := Trial(folder, "chaos", options.n, chance)).play(kills)
        problems = [*machine_problems(trial, results), *record_problems(folder, quiet, results)]
    problems += [f"The quiet run has {len(quiet)} records."] * (len(quiet) != healthy)
    problems += [f"The batch ended before the {kill.victim} was killed." for kill in kills]
    slowest = sorted(results, key=lambda each: -each.seconds)[:5]
    print("Slowest:", ", ".join(f"{each.game} {each.seconds:.0f} s" for each in slowest))
    print(*problems, f"{len(results)} records, {len(problems)} problems.", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
