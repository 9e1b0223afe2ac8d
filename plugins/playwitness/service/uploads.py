"""From an uploaded file to a game on disk."""

from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from playwitness.evidence.layout import index_page, is_page
from playwitness.intake.errors import UsageError
from playwitness.intake.games import WHAT_A_GAME_IS, Game, game_at, game_paths
from playwitness.service.archives import Unpacker
from playwitness_contracts.service import ServiceLimits


class Upload(NamedTuple):
    name: str
    content: IO[bytes]


def unpack(upload: Upload, folder: Path, limits: ServiceLimits) -> tuple[Game, dict[str, str]]:
    """The game, under the id that `check` would give it, and the hash of each file."""
    name = PurePosixPath(upload.name.replace("\\", "/"))
    unpacker = Unpacker(folder, limits)
    if is_page(name.name):
        unpacker.add_file(name.name, upload.content)
    else:
        unpacker.add_zip(upload.content.read())
    game = game_in(folder)
    if game.path == folder and not index_page([name.name]):
        game = Game(name.stem or game.id, folder)
    return game, unpacker.hashes


def game_in(folder: Path) -> Game:
    """It may lie within wrapping folders."""
    paths = list(game_paths(folder))
    if not paths:
        raise UsageError(f"The upload holds no game. {WHAT_A_GAME_IS}")
    if len(paths) > 1:
        raise UsageError(f"The upload holds {len(paths)} games. Send each by itself.")
    return game_at(paths[0])
