"""Time and memory at a usual size and at ten times that, for each thing that has a limit.

python -m benchmarks.limits
"""

import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.snapshot import Snapshot, take_snapshot
from playwitness_contracts.actions import Wait

STEPS = 3
ADD = "document.body.insertAdjacentHTML('beforeend', `{}`.repeat(N))"
CANVAS = "const c = document.body.appendChild(document.createElement('canvas'));"
PAGES = {
    "elements": (2000, ADD.format("<i style='float:left;width:5px;height:5px'></i>")),
    "nested elements": (
        40,
        "for (let e = document.body, i = 0; i < N; i++)"
        " e = e.appendChild(document.createElement('div'))",
    ),
    "frames": (4, ADD.format("<iframe width=20 height=20></iframe>")),
    "screen texts": (45, ADD.format("<p style='float:left;margin:2px'>Text</p>")),
    "canvas texts": (
        39,
        f"{CANVAS} c.width = c.height = 700; const g = c.getContext('2d');"
        "each(16, () => g.clearRect(0, 0, 700, 700),"
        " (i) => g.fillText(i, i % 20 * 30, 20 + (i / 20 | 0) * 30))",
    ),
    "canvas pixels": (
        10**6,
        f"{CANVAS} c.width = c.height = Math.sqrt(N); const g = c.getContext('2d');"
        "setInterval(() => g.fillRect(0, 0, c.width, c.height), 600)",
    ),
    "events a step": (45, "each(600, () => {}, (i) => playwitness.event('a.b', {i}))"),
    "timers": (1000, "for (let i = N; i--; ) setInterval(() => {}, 300 + i % 300)"),
    "requests": (30, "for (let i = 0; i < N; i++) fetch(`index.html?${i}`)"),
}
"""The usual size, and a script that makes `N` of the thing."""
EACH = """const each = (ms, first, run) =>
  setInterval(() => { first(); for (let i = 0; i < N; i++) run(i) }, ms);"""
FOLDERS: dict[str, tuple[int, Callable[[int], dict[str, int]]]] = {
    "files": (400, lambda n: {f"{i}.js": 100 for i in range(n)}),
    "MiB": (10, lambda n: {f"{i}.png": 2**20 for i in range(n)}),
    "nested folders": (4, lambda n: {"d/" * i + "a.js": 100 for i in range(n + 1)}),
}

Cost = tuple[float, float]
"""Seconds of CPU time, and MiB."""


def folder_cost(sizes: dict[str, int]) -> Cost:
    with TemporaryDirectory() as name:
        for path, size in sizes.items():
            Path(name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(name, path).write_bytes(bytes(size))
        tracemalloc.start()
        began = time.process_time()
        assert take_snapshot(Path(name)).artifact_hash
        cost = time.process_time() - began, tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        return cost


def usage() -> dict[int, Cost]:
    used = {}
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            used[process.pid] = sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20
    return used


def page_cost(browser: SealedBrowser, script: str, size: int) -> Cost:
    """The CPU time of all processes, and the memory of the one that grew most."""
    html = f"<!doctype html><body><script>const N = {size}; {EACH} {script}</script>"
    before = usage()
    with browser.open(Snapshot({"index.html": html.encode()}, "index.html")) as session:
        for _ in range(STEPS):
            session.act(Wait(), hints=True)
        assert not session.faults
        after = usage()
    seconds = sum(cpu - before.get(pid, (0, 0))[0] for pid, (cpu, _) in after.items())
    return seconds, max(after[pid][1] - before[pid][1] for pid in after.keys() & before.keys())


def show(name: str, usual: int, small: Cost, large: Cost) -> None:
    seconds, memory = f"{small[0]:.3f} to {large[0]:.3f}", f"{small[1]:.1f} to {large[1]:.1f}"
    print(f"| {name} | {usual:,} to {10 * usual:,} | {seconds} | {memory} |", flush=True)


def main() -> None:
    print("| Of | Size | CPU seconds | MiB |\n|---|---|---|---|")
    for name, (usual, sizes) in FOLDERS.items():
        show(name, usual, folder_cost(sizes(usual)), folder_cost(sizes(10 * usual)))
    with SealedBrowser() as browser:
        page_cost(browser, "", 0)
        for name, (usual, script) in PAGES.items():
            show(name, usual, *(page_cost(browser, script, n) for n in (usual, 10 * usual)))


if __name__ == "__main__":
    main()
