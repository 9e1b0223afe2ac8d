"""The features that need no browser."""

from collections.abc import Callable
from pathlib import Path

import cv2

from benchmarks.speed.bench import ALONE, REPEATS, Bench, Size
from tests.support.boards import generate
from tests.support.ledgers import lines_of, named, write_ledger
from tests.support.records import output_folder, record
from tests.support.trees import write_tree

RECORDS = {"small": 5, "large": 1000}
ROUNDS = {"small": [0], "large": [3, 2, 1, 0]}
"""Failures in each round. A ledger has at most four."""
TESTS = {"small": 1, "large": 1000}
SCREENS = {"small": (800, 600), "large": (1920, 1080)}
GENRES = {"small": "narrative", "large": "match3"}
GATE = '[[criteria]]\ntitle = "Unverified"\nmeasure = "unverified_accepts"\nat_most = 0'


def verify(bench: Bench) -> None:
    _row(bench, "verify", lambda size: [bench.accepted_run(size)])


def judge(bench: Bench) -> None:
    _row(bench, "judge", lambda size: [bench.accepted_run(size), "--out", bench.fresh()])


def board(bench: Bench) -> None:
    def screenshot(size: Size) -> list[Path]:
        drawn = generate(1, style="sprites", backdrop="flat", highlight=None, page=SCREENS[size])
        cv2.imwrite(str(path := bench.folder / f"board-{size}.png"), drawn.image())
        return [path]

    _row(bench, "board", screenshot)


def resume(bench: Bench) -> None:
    def by_command(size: Size) -> float:
        home = bench.batch(size)
        settings = home / "playwitness.toml"
        return bench.command("check", home / "games", "--config", settings, "--resume")

    def by_pytest(size: Size) -> float:
        home = bench.batch(size)
        settings = f"--game-config={home / 'playwitness.toml'}"
        return bench.seconds("pytest", home / "games", *ALONE, settings, "--game-resume")

    bench.row("--resume", "command", by_command)
    bench.row("--resume", "pytest", by_pytest)


def report(bench: Bench) -> None:
    _row(bench, "report", lambda size: [bench.batch(size) / "out", "--out", bench.fresh()])


def merge(bench: Bench) -> None:
    _row(bench, "merge", lambda size: [bench.batch(size) / "out", "--out", bench.fresh()])


def baseline(bench: Bench) -> None:
    write_tree(bench.folder, {"gate.toml": GATE})
    _row(bench, "baseline", lambda size: ["gate.toml", bench.batch(size) / "out"])


def compare(bench: Bench) -> None:
    def folder(size: Size, every: int) -> Path:
        outcomes = ("accept" if n % every else "reject" for n in range(RECORDS[size]))
        return output_folder(bench.fresh(), [record(f"g{n}", o) for n, o in enumerate(outcomes)])

    _row(bench, "compare", lambda size: [folder(size, 2), folder(size, 3)])


def converge(bench: Bench) -> None:
    def ledger(size: Size) -> list[Path]:
        return [write_ledger(bench.folder / f"{size}.jsonl", named(lines_of(*ROUNDS[size])))]

    _row(bench, "converge", ledger)


def init(bench: Bench) -> None:
    _row(bench, "init", lambda size: [GENRES[size], bench.fresh()])


def guide(bench: Bench) -> None:
    _row(bench, "guide", lambda size: [GENRES[size]])


def help_(bench: Bench) -> None:
    bench.row("--help", "command", lambda _: bench.command("--help"), ("small",), REPEATS)


def unrelated(bench: Bench) -> None:
    def running(*options: str) -> Callable[[Size], float]:
        return lambda size: bench.seconds("pytest", f"test_{size}.py", *ALONE, *options)

    for size, tests in TESTS.items():
        code = "".join(f"def test_{n}(): pass\n" for n in range(tests))
        write_tree(bench.folder, {f"test_{size}.py": code})
    bench.row("other tests, with the plugin", "pytest", running(), repeats=REPEATS)
    bench.row("other tests, without it", "pytest", running("-pno:playwitness"), repeats=REPEATS)


def _row(bench: Bench, name: str, arguments: Callable[[Size], list]) -> None:
    bench.row(name, "command", lambda size: bench.command(name, *arguments(size)))


SECTIONS = (
    *(verify, judge, board, resume, report, merge, baseline, compare, converge),
    *(init, guide, help_, unrelated),
)
