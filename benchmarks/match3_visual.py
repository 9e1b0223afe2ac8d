"""The visual gates of match3-standard on each kit game and each visual defect, seed by seed.

    python -m benchmarks.match3_visual [--seeds 1 2 3] [--games gem rune] [--defects]

A play is a cascade and an invalid swap. It has no scouting, judges or audio.
"""

import argparse
import tempfile
from pathlib import Path

from playwitness.browser.sealed import SealedBrowser
from tests.support.defects import ROOT, defects
from tests.support.standard import Bench

GAMES = sorted(path.parent.name for path in (ROOT / "games").glob("*/kit"))


def failures(bench, actions):
    results = bench.results(bench.with_side_runs(bench.roll(actions))).values()
    failed = (each for each in results if not each.passed and "not tried" not in each.reason)
    return [f"{each.gate} ({each.subtype or 'defect'}): {each.reason}" for each in failed]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--games", nargs="*", default=GAMES)
    parser.add_argument("--defects", action="store_true")
    options = parser.parse_args()
    with SealedBrowser() as browser, tempfile.TemporaryDirectory() as scratch:
        folders = [ROOT / "games" / name for name in options.games]
        planted = defects("match3-visual").values() if options.defects else ()
        folders += [each.plant(Path(scratch)) for each in planted]
        for seed in options.seeds:
            # Every theme deals alike, so one script serves them all.
            actions = Bench(browser, ROOT / "games" / "gem", seed).script()
            if actions is None:
                print(f"seed {seed}: the deal has no sure cascade")
            for folder in folders if actions else ():
                found = failures(Bench(browser, folder, seed), actions) or ["passes"]
                print(f"seed {seed}, {folder.name}:", *found, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
