"""`playwitness pin`: chooses the route, pins each game or URL, and says what became of it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.snapshot import Snapshot
from playwitness.harness.wording import printable
from playwitness.intake.games import Game, is_game
from playwitness.intake.request import read_game
from playwitness.intake.settings import Settings, load_settings
from playwitness.intake.submission import submitted
from playwitness.pinning import download, npm
from playwitness.pinning.pinner import Answer, Pinner
from playwitness.pinning.registry import Registry, registry_url
from playwitness.pinning.store import PinStore
from playwitness_contracts.verdict import TesterError

MAX_LISTED_PINS = 10
"""A module graph can have hundreds. The lock lists them all."""


def pin(
    names: Sequence[str], config: Path | None, root: Path | None, *, from_npm: bool, update: bool
) -> bool:
    """Whether every needed script is now pinned, or known not to exist."""
    urls = [name for name in names if name.startswith(("https://", "http://"))]
    games = submitted([Path(name) for name in names if name not in urls])
    settings = load_settings(config, {"root": root}, games)
    store = PinStore(settings.lock, settings.cdn_hosts)
    with download.new_client() as client, SealedBrowser() as browser:
        if from_npm:
            registry = Registry(registry_url(_project(games)), client)
            fetch = partial(npm.from_npm, registry=registry)
        else:
            fetch = partial(download.from_cdn, client=client, hosts=store.hosts)
        pinner = Pinner(store, fetch, update, keep_stand_ins=from_npm)
        done = [_report(url, pinner.pin_url(url)) for url in urls]
        done += [_pin_game(game, settings, pinner, browser) for game in games]
    if store.pins:
        print(printable(f"Lock file: {store.lock}"))
    return all(done)


def _project(games: Sequence[Game]) -> Path | None:
    """The current folder, unless it is a game's: its `.npmrc` would choose the bytes."""
    here = Path.cwd()
    homes = ((game.home or game.path.parent).resolve() for game in games)
    return None if is_game(here) or any(map(here.is_relative_to, homes)) else here


def _pin_game(game: Game, settings: Settings, pinner: Pinner, browser: SealedBrowser) -> bool:
    def read() -> Snapshot:
        return read_game(game, settings)[1]

    try:
        return _report(game.id, pinner.pin_game(read, browser))
    except TesterError as error:
        print(printable(f"{game.id}: {error}"))
        return False


def _report(title: str, answers: Sequence[Answer]) -> bool:
    pinned = [each for each in answers if each.state == "pinned"]
    failures = sum(each.is_failure for each in answers)
    summary = f"{len(pinned)} pinned" + (f", {failures} needed and not pinned" if failures else "")
    print(printable(f"{title}: {summary if answers else 'nothing to pin'}"))
    for each in (*pinned[:MAX_LISTED_PINS], *(a for a in answers if a.state != "pinned")):
        detail = "" if each.detail == each.url else f" ({each.detail})"
        print("  " + printable(f"{each.state:<11}{each.url}{detail}"))
    return not failures
