"""`game.toml`: what a game says about itself. Its writer is not trusted."""

from pathlib import PurePosixPath

from pydantic import field_validator

from playwitness.evidence.safe_read import Folder
from playwitness.intake.errors import UsageError
from playwitness.intake.games import MANIFEST, Game
from playwitness.intake.typed import TypedText, TypedViewport, Walkthrough, read_toml, validated
from playwitness_contracts.base import Record
from playwitness_contracts.request import Adapter, Asset, Words
from playwitness_contracts.verdict import TesterError

MAX_MANIFEST_BYTES = 64 * 2**10
"""Room for a long brief and a walkthrough of a thousand actions."""


class Manifest(Record):
    profile: str | None = None
    brief: TypedText = ""
    interaction: str | None = None
    entry: str | None = None
    viewport: TypedViewport | None = None
    walkthrough: Walkthrough = ()
    hints: Words = Words()
    adapters: tuple[Adapter, ...] = ()
    assets: tuple[Asset, ...] = ()

    @field_validator("entry")
    @classmethod
    def _stays_in_the_game(cls, entry: str) -> str:
        path = PurePosixPath(entry)
        if path.is_absolute() or ".." in path.parts or "\\" in entry or not path.parts:
            raise ValueError("write the page's path inside the game's folder, with / as separator")
        return path.as_posix()


def read_manifest(game: Game) -> Manifest:
    """A lone page shares the manifest beside it, unless that names another page as its entry."""
    folder = Folder(game.page.parent)
    if not folder.look(MANIFEST):
        return Manifest()
    data = folder.read(MANIFEST, MAX_MANIFEST_BYTES)
    if data is None:
        raise broken_contract(f"{MANIFEST} is over {MAX_MANIFEST_BYTES >> 10} KiB. Shorten it.")
    try:
        manifest = validated(Manifest, read_toml(data, MANIFEST), MANIFEST)
    except UsageError as error:
        raise broken_contract(str(error)) from error
    is_its_own = game.path.is_dir() or manifest.entry in (None, game.path.name)
    return manifest if is_its_own else Manifest()


def broken_contract(reason: str) -> TesterError:
    return TesterError("profile_contract_error", reason)
