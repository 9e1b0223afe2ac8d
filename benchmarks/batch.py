"""A long batch: memory and seconds for each hundred games, and what a kill costs.

python -m benchmarks.batch --games 1000
python -m benchmarks.batch --games 1000 --kill
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from tests.support import tally
from tests.support.trees import write_tree

STRETCH = 100
SAMPLE_EVERY = 10
SCRIPTS = (tally.CRASHING, *[tally.SCRIPT] * 9)
KINDS = ("chrom", "node")


class Sample(NamedTuple):
    at: float
    cpu: float
    megabytes: Counter[str]


def write_games(folder: Path, count: int, scripts: Sequence[str] = SCRIPTS) -> None:
    """Each is distinct, so that nothing cached for one serves the next."""
    files = {
        "tally.toml": tally.PROFILE,
        "playwitness.toml": 'profile = "tally"\nprofiles = ["tally.toml"]\nout = "out"',
    }
    for n in range(count):
        page = tally.PAGE.replace("#cde", f"hsl({n % 360} 60% 80%)") + f"<p>Game {n}</p>"
        script = scripts[n % len(scripts)]
        game = {"index.html": page, "game.js": script, "game.toml": tally.MANIFEST}
        files |= {f"games/{n:05}/{name}": text for name, text in game.items()}
    write_tree(folder, files)


def family(process: subprocess.Popen[str] | psutil.Process) -> list[psutil.Process]:
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def megabytes(process: subprocess.Popen[str] | psutil.Process) -> Counter[str]:
    """Proportional set size, so that pages which processes share count once."""
    used = Counter[str]()
    for each in family(process):
        with suppress(psutil.Error):
            program = Path(each.exe()).name
            kind = next((name for name in KINDS if name in program), "python")
            used[kind] += each.memory_full_info().pss >> 20
    return used


def cpu_seconds(process: subprocess.Popen[str]) -> float:
    """Unlike the wall time, this does not depend on what else the machine is doing."""
    total = 0.0
    for each in family(process):
        with suppress(psutil.Error):
            total += sum(each.cpu_times()[:4])
    return total


def check_command(workers: int, *options: str) -> list[str]:
    program = str(Path(sys.executable).with_name("playwitness"))
    return [program, "check", "games", "--json", "-n", str(workers), *options]


def run(folder: Path, workers: int, *options: str, stop_at: int | None = None) -> list[dict]:
    command = check_command(workers, *options)
    records, samples = [], []
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            records.append(json.loads(line))
            # Never at a stretch's very end, when the workers may already be leaving.
            if len(records) % SAMPLE_EVERY == SAMPLE_EVERY // 2:
                samples.append(Sample(time.monotonic(), cpu_seconds(process), megabytes(process)))
            if len(records) % STRETCH == 0:
                report(len(records), samples)
                samples = []
            if len(records) == stop_at:
                for each in family(process):
                    with suppress(psutil.Error):
                        each.kill()
                break
    return records


def report(done: int, samples: list[Sample]) -> None:
    first, last, games = samples[0], samples[-1], SAMPLE_EVERY * (len(samples) - 1)
    seconds, cpu = (last.at - first.at) / games, (last.cpu - first.cpu) / games
    memory = [each.megabytes for each in samples]
    parts = ", ".join(f"{name} {median(m[name] for m in memory):.0f}" for name in sorted(memory[0]))
    total = median(each.total() for each in memory)
    each = f"{seconds:.2f} s and {cpu:.2f} CPU s each"
    print(f"{done:5} games  {each}  {total:.0f} MB ({parts})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("-n", type=int, default=2)
    parser.add_argument("--kill", action="store_true", help="half-way, then resume")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_games(folder, options.games)
        records = run(folder, options.n, stop_at=options.games // 2 if options.kill else None)
        if options.kill:
            sealed = {str(seal.parent) for seal in folder.glob("out/*/2*/seal.json")}
            print(f"Killed with {len(records)} records and {len(sealed)} sealed runs.")
            before, records = records, run(folder, options.n, "--resume")
            print("Records lost or changed:", sum(each not in records for each in before))
            print("Sealed runs not kept:", len(sealed - {each["run_dir"] for each in records}))
        runs = len(list(folder.glob("out/*/2*/seal.json")))
        games = len({each["game"] for each in records})
        outcomes = dict(Counter(each["outcome"] for each in records))
        print(f"{len(records)} records of {games} games, {runs} runs: {outcomes}")


if __name__ == "__main__":
    main()
