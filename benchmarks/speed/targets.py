"""The four figures that have a target. Each takes the table's games, or else ours."""

import os
from collections import Counter
from collections.abc import Sequence
from statistics import median

from benchmarks import step as stepping
from benchmarks import verdicts as deciding
from benchmarks.speed.bench import REPEATS, Bench
from benchmarks.verdicts import Case
from benchmarks.watching import watched
from playwitness.batch.results import read_results
from tests.support.commands import BIN
from tests.support.defects import ROOT

STEPPED = {"DOM": "games/tiles", "canvas": "games/star-catcher"}
DECIDED = ("games/lighthouse", "tests/gold/plain/quiz")
SHARED = (
    "games/lighthouse",
    "games/dice-tower",
    *(f"tests/gold/good/narrative-{name}" for name in ("ferry", "courier")),
)


def load(bench: Bench, table: Sequence[Case]) -> None:
    """A reject at load, beside the bare script on the same game. Target: at most 3x."""
    pages = (each.path / "index.html" for each in bench.games["reject"].values())
    ours = [Case(page.parent.name, page, "reject") for page in pages]
    ratios = []
    for case in (each for each in table or ours if each.label == "reject"):
        pairs = [_beside_bare(bench, case)]
        if pairs[0]:
            pairs += [_beside_bare(bench, case) for _ in range(REPEATS - 1)]
            bare, whole = map(median, zip(*pairs, strict=True))
            ratios.append(whole / bare)
            print(f"{bare:8.2f} s{whole:8.2f} s{ratios[-1]:6.1f}x  {case.name}", flush=True)
    print(f"{median(ratios):26.1f}x  Median" if ratios else "No game is rejected at load.")


def _beside_bare(bench: Bench, case: Case) -> tuple[float, float] | None:
    settings = {"root": case.root, "out": bench.fresh()}
    measured = deciding.whole_process(case.path, settings)
    at_load = measured.result.failure.reason.startswith("At load")
    return (bench.bare(case.path), measured.seconds) if at_load else None


def workers(bench: Bench, table: Sequence[Case]) -> None:
    """Two workers beside one. Targets: 1.4x or full cores, and under 1 GB for each worker."""
    games = [case.path for case in table] or [ROOT / path for path in SHARED]
    root = [f"--root={table[0].root.parent}"] if table else []
    rates = []
    for count in (1, 2):
        out = bench.fresh()
        command = [BIN / "playwitness", "check", *games, *root, f"-n{count}", f"--out={out}"]
        _, seconds, busy, peak = watched(command, bench.folder)
        outcomes = Counter(result.outcome for result in read_results(out))
        rates.append(60 * outcomes.total() / seconds)
        print(
            f"-n {count}: {rates[-1]:5.1f} games a minute{rates[-1] / rates[0]:6.2f}x  "
            f"{busy:.0f}% of {os.cpu_count()} cores  {peak} MB at most  {dict(outcomes)}",
            flush=True,
        )


def step(bench: Bench, table: Sequence[Case]) -> None:
    """A step. Targets: 6x over all, 2.5x for each kind, and never slower."""
    working = (case for case in table if case.label != "reject")
    games = [stepping.Game(case.kind or "Game", case.path, case.root) for case in working]
    ours = [stepping.Game(kind, ROOT / path) for kind, path in STEPPED.items()]
    stepping.run(games or ours, rounds=2)


def verdicts(bench: Bench, table: Sequence[Case]) -> None:
    """Whole verdicts. Targets: 50 page.clock steps for an accept, 150 for an inconclusive."""
    paths = [*(ROOT / path for path in DECIDED), bench.games["inconclusive"]["large"].path]
    options = deciding.parse(["--against-clock", f"--out={bench.fresh()}"])
    deciding.run(table or [Case(path.name, path) for path in paths], options)


SECTIONS = (load, workers, step, verdicts)
