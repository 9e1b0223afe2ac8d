"""Times a step (an input, 600 ms of game time, a screenshot) beside Playwright's `page.clock`.

    python -m benchmarks.step DOM=games/tiles WebGL=path/to/index.html
    python -m benchmarks.step --list games.tsv

The list has a header and the columns `kind`, `path` and, optionally, `root`.
"""

import argparse
import csv
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import NamedTuple

from benchmarks.baseline import (
    LOAD_SECONDS,
    METER,
    WARM_UP_STEPS,
    check_advance,
    clock_step_seconds,
    inputs,
)
from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.session import Session
from playwitness.evidence.snapshot import Snapshot, take_snapshot
from playwitness_contracts.recording import DESKTOP, Viewport


class Timing(NamedTuple):
    theirs: float
    ours: float
    changed: float
    """The share of steps that changed the picture. The others need no new screenshot."""


@dataclass(frozen=True)
class Game:
    kind: str
    path: Path
    root: Path | None = None


def step_seconds(
    browser: SealedBrowser, snapshot: Snapshot, viewport: Viewport
) -> tuple[float, float]:
    """And the share that changed. The press is held across frames, and the text tap runs."""
    actions, seconds = inputs(viewport), []
    with browser.open(snapshot, viewport=viewport) as session:
        time.sleep(LOAD_SECONDS)
        before = _evaluate(session, f"{METER}, __meter()")
        for action in actions:
            began = time.perf_counter()
            session.act(action)
            seconds.append(time.perf_counter() - began)
        check_advance(before, _evaluate(session, "__meter()"), len(actions))
    frames = [step.frame.hash for step in session.steps[WARM_UP_STEPS - 1 :]]
    return fmean(seconds[WARM_UP_STEPS:]), fmean(a != b for a, b in pairwise(frames))


def _evaluate(session: Session, expression: str) -> list[float]:
    """A session has no public way to run script, as nothing that makes evidence may."""
    asked = session._driver.tab.send("Runtime.evaluate", expression=expression, returnByValue=True)
    return list(session._loop.run(asked)["result"]["value"])


def measure(browser: SealedBrowser, game: Game, rounds: int) -> Timing:
    """The sides take turns, so that a change in the machine's load falls on both."""
    snapshot = take_snapshot(game.path, game.root)
    timings = [
        (clock_step_seconds(snapshot, DESKTOP), *step_seconds(browser, snapshot, DESKTOP))
        for _ in range(rounds)
    ]
    return Timing(*map(median, zip(*timings, strict=True)))


def print_row(name: str, timings: Sequence[Timing]) -> None:
    theirs = geometric_mean(each.theirs for each in timings)
    ours = geometric_mean(each.ours for each in timings)
    times = f"{theirs * 1000:8.0f} ms {ours * 1000:8.0f} ms {theirs / ours:7.1f}x"
    print(f"{times} {fmean(each.changed for each in timings):8.0%}  {name}", flush=True)


def _named(argument: str) -> Game:
    kind, path = argument.split("=", 1)
    return Game(kind, Path(path))


def _listed(table: Path) -> list[Game]:
    rows = csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t")
    return [
        Game(r["kind"], Path(r["path"]), Path(r["root"]) if r.get("root") else None) for r in rows
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("games", nargs="*", type=_named, metavar="KIND=PATH")
    parser.add_argument("--list", type=Path, help="a TSV file of games")
    parser.add_argument("--rounds", type=int, default=3, help="a game's figure is their median")
    options = parser.parse_args()
    games = [*options.games, *(_listed(options.list) if options.list else ())]
    if not games:
        parser.error("name at least one game")
    run(games, options.rounds)


def run(games: Sequence[Game], rounds: int) -> None:
    by_kind: dict[str, list[Timing]] = defaultdict(list)
    print(f"{'page.clock':>11} {'playwitness':>11} {'faster':>8} {'changed':>8}")
    with SealedBrowser() as browser:
        for game in games:
            by_kind[game.kind].append(measure(browser, game, rounds))
            print_row(f"{game.kind}: {game.path}", by_kind[game.kind][-1:])
    print("Geometric means")
    everything = [timing for timings in by_kind.values() for timing in timings]
    for kind, timings in [*by_kind.items(), ("All", everything)]:
        print_row(f"{kind} ({len(timings)})", timings)


if __name__ == "__main__":
    main()
