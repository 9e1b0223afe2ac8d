"""The features that play a game."""

import json
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from uuid import uuid4

import httpx

from benchmarks.speed.bench import ALONE, SIZES, Bench, Size
from tests.support import cdn
from tests.support.commands import GOOD
from tests.support.ledgers import VARIANTS
from tests.support.serving import Service, zipped
from tests.support.trees import write_tree

STEPS = 20
LIBRARIES = {"small": 1, "large": 100}
LIBRARY_BYTES = 100_000
CHECKING = """import sys, playwitness.api as api
path, profile, out, outcome = sys.argv[1:]
assert api.check(path, profile=profile, out=out).outcome == outcome"""
CREATING = """import sys, playwitness.api as api
path, profile, out, writer = sys.argv[1:]
assert api.create(path, "A game", profile=profile, out=out, writer_command=writer).accepted"""
TAPPING = f"    for _ in range({STEPS}): play.tap(100, 100)"
OPENING = f"import sys, playwitness.api as api\nwith api.open_game(sys.argv[1]) as play:\n{TAPPING}"


def check(bench: Bench) -> None:
    def by_pytest(outcome: str, size: Size) -> float:
        (path, profile), out = bench.games[outcome][size], bench.fresh()
        options = [f"--game-profile={profile}", f"--game-out={out}"]
        seconds = bench.seconds("pytest", path, *ALONE, *options, status=outcome != "accept")
        _expect(json.loads((out / "results.jsonl").read_bytes()), outcome)
        return seconds

    def by_api(outcome: str, size: Size) -> float:
        game = bench.games[outcome][size]
        return bench.seconds("python", "-c", CHECKING, *game, bench.fresh(), outcome)

    def by_service(outcome: str, size: Size) -> float:
        path, profile = bench.games[outcome][size]
        submit = partial(service.check, uuid4().hex, _zip(path), f"{path.name}.zip")
        return _job_seconds(service, partial(submit, profile=profile), outcome)

    ways = {"command": bench.check, "pytest": by_pytest, "API": by_api, "service": by_service}
    with _service(bench) as service:
        for outcome in bench.games:
            for interface, way in ways.items():
                bench.row(f"check: {outcome}", interface, partial(way, outcome))


def serve(bench: Bench) -> None:
    def first_verdict(_: Size) -> float:
        began = time.monotonic()
        with _service(bench):
            return time.monotonic() - began

    bench.row("serve, to a first accept", "service", first_verdict, ("small",))


def open_game(bench: Bench) -> None:
    write_tree(bench.folder, {"test_steps.py": f"def test_steps(play):\n{TAPPING}"})

    def by_pytest(size: Size) -> float:
        options = [f"--game-path={games[size].path}", f"--game-out={bench.fresh()}"]
        return bench.seconds("pytest", "test_steps.py", *ALONE, *options)

    games, feature = bench.games["accept"], f"open_game and {STEPS} steps"
    bench.row(feature, "pytest", by_pytest)
    bench.row(feature, "API", lambda size: bench.seconds("python", "-c", OPENING, games[size].path))


def replay(bench: Bench) -> None:
    bench.row("replay", "command", lambda size: bench.command("replay", bench.accepted_run(size)))


def create(bench: Bench) -> None:
    games = bench.games["accept"]
    writers = {size: shlex.join(["cp", "-r", f"{games[size].path}/.", "."]) for size in SIZES}

    def by_command(size: Size) -> float:
        options = ["--profile", games[size].profile, "--writer-command", writers[size]]
        out = ["--out", bench.fresh()]
        return bench.command("create", bench.fresh(), "--brief", "A game", *options, *out)

    def by_api(size: Size) -> float:
        arguments = [bench.fresh(), games[size].profile, bench.fresh(), writers[size]]
        return bench.seconds("python", "-c", CREATING, *arguments)

    def by_service(size: Size) -> float:
        with _service(bench, f"[writer]\ncommand = {json.dumps(writers[size])}") as service:
            order = partial(service.order, uuid4().hex, "made/create", brief="A game")
            return _job_seconds(service, partial(order, profile=games[size].profile), "accept")

    for interface, way in {"command": by_command, "API": by_api, "service": by_service}.items():
        bench.row("create", interface, way)


def round_(bench: Bench) -> None:
    def one_round(size: Size) -> float:
        """The first of the five games is of this size, and the rest are small."""
        home, rows = bench.fresh(), ["path,profile,model,variant"]
        for variant in VARIANTS:
            path, profile = bench.games["accept"][size if variant == VARIANTS[0] else "small"]
            write_tree(home / variant, _files(path))
            rows.append(f"{variant},{profile},small,{variant}")
        write_tree(home, {"round.csv": "\n".join(rows)})
        options = ["--ledger", home / "ledger.jsonl", "--out", home / "out"]
        return bench.command("round", home / "round.csv", *options)

    bench.row("round", "command", one_round)


def pin(bench: Bench) -> None:
    def pinning(size: Size) -> float:
        scripts = {
            f"/{n}.js": f"//{n}".encode().ljust(LIBRARY_BYTES) for n in range(LIBRARIES[size])
        }
        server.answers |= scripts
        page = GOOD + "".join(f"<script src='{server.url}{name}'></script>" for name in scripts)
        files = {"game/index.html": page, "playwitness.toml": f'cdn_hosts = ["{server.host}"]'}
        home = write_tree(bench.fresh(), files)
        variables = {"PLAYWITNESS_CACHE": str(home / "cache"), "SSL_CERT_FILE": server.certificate}
        settings = home / "playwitness.toml"
        return bench.command("pin", home / "game", "--config", settings, **variables)

    with cdn.serving(bench.fresh()) as server:
        bench.row("pin", "command", pinning)


def doctor(bench: Bench) -> None:
    bench.row("doctor", "command", lambda _: bench.command("doctor"), ("small",))


def publishable(bench: Bench) -> None:
    games = bench.games["accept"]

    def by_command(size: Size) -> float:
        return bench.command("publishable", bench.accepted_run(size), games[size].path)

    def by_service(size: Size) -> float:
        path, profile = games[size]
        name, data = f"{path.name}.zip", _zip(path)
        submitted = service.check(uuid4().hex, data, name, profile=profile)
        _expect(service.job(submitted)["result"], "accept")
        url = f"{submitted.headers['Location']}/publishable"
        answer = service.http.post(url, files={"game": (name, data)})
        if not answer.json().get("publishable"):
            raise SystemExit(f"{name} is not publishable: {answer.text}")
        return answer.elapsed.total_seconds()

    bench.row("publishable", "command", by_command)
    with _service(bench) as service:
        bench.row("publishable", "service", by_service)


@contextmanager
def _service(bench: Bench, settings: str = "") -> Iterator[Service]:
    """It has done one job, so its browser is running."""
    with Service(bench.fresh(), settings).up("-n", 1) as service:
        _job_seconds(service, partial(service.check, "first", name="first.zip"), "accept")
        yield service


def _job_seconds(service: Service, submit: Callable[[], httpx.Response], outcome: str) -> float:
    began = time.monotonic()
    _expect(service.job(submit())["result"], outcome)
    return time.monotonic() - began


def _expect(record: dict[str, object] | None, outcome: str) -> None:
    if not record or record["outcome"] != outcome:
        raise SystemExit(f"The time is void, because this is no {outcome}: {record}")


def _files(game: Path) -> dict[str, bytes]:
    files = (path for path in game.rglob("*") if path.is_file())
    return {path.relative_to(game).as_posix(): path.read_bytes() for path in files}


def _zip(game: Path) -> bytes:
    return zipped(_files(game))


SECTIONS = (check, serve, open_game, replay, create, round_, pin, doctor, publishable)
