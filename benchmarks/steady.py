"""Whether the gold set's outcomes depend on the machine's load.

    python -m benchmarks.steady --workers 2 3 4 6 8

Each number is one run of the whole set. More workers than cores are the load. The exit status is 1
if any game's verdict differs between runs.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from playwitness.evidence.folder import open_run
from playwitness_contracts.base import content_hash
from tests.support.defects import defects

ROOT = Path(__file__).parents[1]
TEMPLATES = ("lighthouse", "dice-tower", "kiln", "tiles", "tea-stall")


def gold_set(scratch: Path) -> list[Path]:
    good = [*(ROOT / "games" / name for name in TEMPLATES), *(ROOT / "tests/gold/good").iterdir()]
    planted = [defect.plant(scratch) for defect in defects("templates", "gold").values()]
    return [*sorted(good), *planted]


def run(games: list[Path], workers: int, out: Path) -> dict[str, tuple[str, str]]:
    """Each game's verdict, and a hash of the actions that its rolls played."""
    command = [Path(sys.executable).with_name("playwitness"), "check", *games, "--json"]
    ran = subprocess.run([*command, f"-n{workers}", f"--out={out}"], stdout=subprocess.PIPE)
    found = {}
    for record in map(json.loads, ran.stdout.splitlines()):
        takes = [take for roll in open_run(Path(record["run_dir"])).takes for take in roll]
        actions = [action.model_dump_json() for take in takes for action in take.recording.actions]
        verdict = "/".join(filter(None, (record["outcome"], record["subtype"])))
        found[record["game"]] = verdict, content_hash(actions)
    if len(found) != len(games):
        sys.exit(f"{len(games)} games gave {len(found)} records.")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workers", nargs="+", type=int, default=[2, 3, 4, 6, 8])
    parser.add_argument("--out", type=Path, default=Path("reports/steady"))
    options = parser.parse_args()
    verdicts, plays = defaultdict(list), defaultdict(set)
    with tempfile.TemporaryDirectory() as scratch:
        games = gold_set(Path(scratch))
        for count, workers in enumerate(options.workers, 1):
            out, began = options.out / str(count), time.monotonic()
            shutil.rmtree(out, ignore_errors=True)  # A saved repro would steer the run.
            found = run(games, workers, out)
            for game, (verdict, play) in found.items():
                verdicts[game].append(verdict)
                plays[game].add(play)
            outcomes = dict(Counter(verdict.split("/")[0] for verdict, _ in found.values()))
            print(f"-n {workers}: {time.monotonic() - began:.0f} s, {outcomes}", flush=True)
    unsteady = {game: seen for game, seen in verdicts.items() if len(set(seen)) > 1}
    print("Other verdicts:", unsteady or "none")
    print("Other actions:", [game for game, seen in plays.items() if len(seen) > 1] or "none")
    sys.exit(bool(unsteady))


if __name__ == "__main__":
    main()
