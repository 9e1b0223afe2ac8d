"""Reads seeded generated boards, and counts those that are right, abstained on and wrong.

    python -m benchmarks.boards --first 0 --count 500 --flawed 50

Exits 1 if a resolved board is wrong, a flawed board resolves, or too few plain boards resolve.
"""

import argparse
import time
from collections import Counter
from statistics import median, quantiles

import cv2

from playwitness_match3.reader import read_board
from playwitness_match3.solver import swap_set
from tests.support.boards import FLAWS, generate, partition
from tests.support.swap_oracle import oracle_swaps

MIN_RESOLVED = 0.95
TIMED_PAGE = (1280, 720)


def trial(seed: int, flaw: str | None, milliseconds: list[float]) -> str:
    """`right`, `wrong`, or the reason for abstaining."""
    board = generate(seed, flaw)
    image = board.image()
    start = time.process_time()
    projection = read_board(image)
    swaps = [swap.pair for swap in swap_set(projection).candidates]
    if board.page == TIMED_PAGE and not flaw:
        milliseconds.append(1000 * (time.process_time() - start))
    if projection.reason:
        return projection.reason
    same_cells = partition(projection.classes) == partition(board.kinds)
    return "right" if same_cells and swaps == oracle_swaps(board.kinds) else "wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=500, help="how many plain boards")
    parser.add_argument("--flawed", type=int, default=50, help="how many boards with each flaw")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    milliseconds: list[float] = []
    passed = True
    for flaw in (None, *FLAWS):
        seeds = range(options.first, options.first + (options.flawed if flaw else options.count))
        results = {seed: trial(seed, flaw, milliseconds) for seed in seeds}
        counts = Counter(results.values())
        failed = [s for s, r in results.items() if r == "wrong" or (flaw and r == "right")]
        passed &= not failed and bool(flaw or counts["right"] >= MIN_RESOLVED * len(seeds))
        print(f"{flaw or 'plain':<11}{dict(counts.most_common())}  failed seeds: {failed}")
    if len(milliseconds) > 1:
        middle, slow = median(milliseconds), quantiles(milliseconds, n=20)[-1]
        print(f"CPU time at 1280x720: median {middle:.0f} ms, 95th percentile {slow:.0f} ms")
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
