"""`game.toml`: what a game says about itself. Its writer is not trusted."""

from pathlib import PurePosixPath

from pydantic import field_validator

from playwitness.evidence.safe_read import Folder
from playwitness.intake.errors import UsageError
from playwitness.intake.games import MANIFEST, Game, names_in
from playwitness.intake.typed import (
    PathText,
    TypedHash,
    TypedText,
    TypedViewport,
    Walkthrough,
    read_toml,
    refuse_misnamed,
    validated,
)
from playwitness_contracts.base import Record
from playwitness_contracts.request import Adapter, Asset, Words
from playwitness_contracts.verdict import TesterError

MAX_MANIFEST_BYTES = 64 * 2**10
"""Room for a long brief and a walkthrough of a thousand actions."""


class TypedAsset(Asset):
    path: PathText
    sha256: TypedHash


class Manifest(Record):
    profile: str | None = None
    brief: TypedText = ""
    interaction: str | None = None
    entry: PathText | None = None
    viewport: TypedViewport | None = None
    walkthrough: Walkthrough = ()
    hints: Words = Words()
    adapters: tuple[Adapter, ...] = ()
    assets: tuple[TypedAsset, ...] = ()

    @field_validator("entry")
    @classmethod
    def _stays_in_the_game(cls, entry: str) -> str:
        path = PurePosixPath(entry)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise ValueError("write the page's path inside the game's folder")
        return path.as_posix()


def read_manifest(game: Game) -> Manifest:
    """A lone page shares the manifest beside it, unless that names another page as its entry."""
    folder = Folder(game.page.parent)
    try:
        manifest = _read(folder)
    except UsageError as error:
        raise broken_contract(str(error)) from error
    is_its_own = game.path.is_dir() or manifest.entry in (None, game.path.name)
    return manifest if is_its_own else Manifest()


def _read(folder: Folder) -> Manifest:
    refuse_misnamed(MANIFEST, names_in(folder.path), "the game's folder")
    if not folder.look(MANIFEST):
        return Manifest()
    if (data := folder.read(MANIFEST, MAX_MANIFEST_BYTES)) is None:
        raise UsageError(f"{MANIFEST} is over {MAX_MANIFEST_BYTES >> 10} KiB. Shorten it.")
    return validated(Manifest, read_toml(data, MANIFEST), MANIFEST)


def broken_contract(reason: str) -> TesterError:
    return TesterError("profile_contract_error", reason)
