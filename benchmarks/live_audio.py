"""The live audio audit beside busy loops: its seconds, and that load never makes it a defect.

python -m benchmarks.live_audio games/gem --busy 0 4 16 48
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwitness.browser.sealed import SealedBrowser
from playwitness_contracts.verdict import TesterError
from playwitness_match3.standard.audio.gates import LiveGate, OfflineGates, live_plays
from tests.support.listening import case_of, played, results, stage_of, win


def spin() -> None:
    os.setsid()  # Linux may share the CPU out by session, and the browser has one of its own.
    parent = os.getppid()
    while os.getppid() == parent:
        pass


@contextmanager
def busy(count: int) -> Iterator[None]:
    loops = [multiprocessing.Process(target=spin, daemon=True) for _ in range(count)]
    try:
        for loop in loops:
            loop.start()
        yield
    finally:
        for loop in filter(multiprocessing.Process.is_alive, loops):
            loop.kill()
            loop.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", type=Path)
    parser.add_argument("--busy", type=int, nargs="+", default=[0], help="Numbers of busy loops.")
    options = parser.parse_args()
    with SealedBrowser() as browser:
        stage, offline = stage_of(browser, options.game), OfflineGates()
        case, live = played(stage, case_of(stage, win(stage)), offline), LiveGate([offline])
        for count in options.busy:
            began = time.monotonic()
            try:
                with busy(count):
                    heard = played(stage, case, live)
            except TesterError as error:
                print(f"{count} busy: tester error. {error}")
                continue
            (result,) = results(live, heard).values()
            outcome = "pass" if result.passed else "DEFECT" if result.defect else "inconclusive"
            plays = live_plays(heard.reading.take.side_runs).values()
            stall_ms = max((play.hearing.stall_ms for play in plays), default=0)
            took = f"{time.monotonic() - began:.1f} s, longest stall {stall_ms:.0f} ms"
            print(f"{count} busy: {outcome} in {took}. {result.reason}", flush=True)


if __name__ == "__main__":
    main()
