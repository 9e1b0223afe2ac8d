"""Verdicts on a set of games: the outcomes, the seconds and where they go.

python -m benchmarks.verdicts games/* tests/gold/good/* --against-clock
python -m benchmarks.verdicts --defects templates gold
python -m benchmarks.verdicts --defects templates gold plain --agreeing-judges
python -m benchmarks.verdicts --table games.tsv --folder DIR --profile smoke --replay

With --against-clock, the seconds and the peak memory are those of a whole `playwitness check`.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.baseline import clock_step_seconds
from benchmarks.watching import watched
from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.folder import open_run
from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness.replay import replay
from playwitness_contracts.result import Result
from tests.support.commands import BIN
from tests.support.defects import defects
from tests.support.model_judges import agreeing
from tests.support.model_servers import serving


@dataclass
class Case:
    name: str
    path: Path
    label: str = ""
    root: Path | None = None
    kind: str = ""


@dataclass
class Measured:
    result: Result
    seconds: float
    stages: Counter[str] = field(default_factory=Counter)
    clock_steps: float | None = None
    megabytes: int = 0


def cases(options: argparse.Namespace, scratch: Path) -> Iterator[Case]:
    yield from (Case(path.name, path) for path in options.paths)
    for name, defect in defects(*options.defects).items():
        yield Case(name, defect.plant(scratch), "defect")
    if options.table:
        yield from listed(options.table, options.folder)


def listed(table: Path, folder: Path) -> Iterator[Case]:
    with table.open(encoding="utf-8-sig", newline="") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            root, label, kind = folder / row["id"], row.get("expect", ""), row.get("kind", "")
            yield Case(row["id"], root / row["entry"], label, root, kind)


def measure(case: Case, browser: SealedBrowser, options: argparse.Namespace) -> Measured:
    given = {"profile": options.profile, "root": case.root, "seed": options.seed, "task": case.name}
    settings = {key: value for key, value in given.items() if value} | options.settings
    if not options.against_clock:
        return in_stages(case.path, browser, settings)
    measured = whole_process(case.path, settings)
    if measured.result.outcome in ("accept", "inconclusive"):
        evidence = open_run(measured.result.run_dir)
        step = clock_step_seconds(evidence.snapshot, evidence.playtest.rolls[0].viewport)
        measured.clock_steps = measured.seconds / step
    return measured


def in_stages(path: Path, browser: SealedBrowser, settings: dict[str, object]) -> Measured:
    game = one_game(path)
    checker, marks = Checker([game], None, settings), [("starting", time.monotonic())]

    def mark(message: str) -> None:
        marks.append((message.split()[0], time.monotonic()))

    result = checker.check(game, browser, checker.settings.clock, checker.judges, mark)
    mark("done")
    measured = Measured(result, result.seconds)
    for (stage, began), (_, ended) in pairwise(marks):
        measured.stages[stage] += ended - began
    return measured


def whole_process(path: Path, settings: dict[str, object]) -> Measured:
    command = [BIN / "playwitness", "check", path, "--json"]
    command += [f"--{name}={value}" for name, value in settings.items() if value]
    record, seconds, _, peak = watched(command)
    return Measured(Result.model_validate_json(record), seconds, megabytes=peak)


def describe(case: Case, measured: Measured) -> str:
    result = measured.result
    steps = f" = {measured.clock_steps:.0f} steps" if measured.clock_steps else ""
    peak = f", {measured.megabytes} MB" if measured.megabytes else ""
    verdict = "/".join(filter(None, (result.outcome, result.subtype)))
    why = " ".join(result.failure.reason.split())[:240]
    return f"{case.name:36} {case.label:10} {verdict} {measured.seconds:.1f} s{steps}{peak}  {why}"


def summarise(label: str, outcome: str, runs: list[Measured]) -> str:
    seconds = median(each.seconds for each in runs)
    ratios = [each.clock_steps for each in runs if each.clock_steps]
    steps = f" = {median(ratios):.0f} page.clock steps" if ratios else ""
    total = sum((each.stages for each in runs), Counter[str]())
    shares = ", ".join(f"{name} {time / total.total():.0%}" for name, time in total.most_common(4))
    where = f"  ({shares})" if shares else ""
    peak = f", {most} MB at most" if (most := max(each.megabytes for each in runs)) else ""
    return f"{label:10} {outcome:13} {len(runs):3}  median {seconds:.1f} s{steps}{peak}{where}"


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--defects", nargs="*", default=[], help="tables in tests/gold/defects")
    parser.add_argument("--table", type=Path, help="a TSV with the columns id, entry and expect")
    parser.add_argument("--folder", type=Path, help="holds a folder for each id of the table")
    parser.add_argument("--profile")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--out", type=Path, default=Path("reports/verdicts"))
    parser.add_argument("--against-clock", action="store_true", help="time page.clock too")
    parser.add_argument("--replay", action="store_true", help="with paint skipping on, then off")
    parser.add_argument("--agreeing-judges", action="store_true", help="two that accept everything")
    options = parser.parse_args(arguments)
    if options.against_clock and options.agreeing_judges:
        parser.error("--against-clock times the built-in judges alone")
    options.settings = {"out": options.out}
    return options


def main() -> None:
    options = parse()
    with serving("openai", agreeing) as server, tempfile.TemporaryDirectory() as scratch:
        if options.agreeing_judges:
            options.settings |= {"judges": ["yes", "yes"], "models": {"yes": server.settings()}}
        run(cases(options, Path(scratch)), options)


def run(chosen: Iterable[Case], options: argparse.Namespace) -> None:
    groups = defaultdict(list)
    with SealedBrowser() as browser:
        for case in chosen:
            measured = measure(case, browser, options)
            groups[case.label, measured.result.outcome].append(measured)
            print(describe(case, measured), flush=True)
            if options.replay and measured.result.outcome != "tester_error":
                run_dir = measured.result.run_dir
                same = [replay(run_dir, browser, skip_paint=on).same for on in (True, False)]
                print(f"{'':36} replays the same: {same}", flush=True)
    print()
    for key, runs in sorted(groups.items()):
        print(summarise(*key, runs))


if __name__ == "__main__":
    main()
