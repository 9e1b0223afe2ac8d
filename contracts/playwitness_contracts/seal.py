"""The two lists in a run folder: the folder's own files, and the game's."""

from typing import Literal

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.pins import Pin


class Seal(Record):
    """`seal.json`."""

    format_version: Literal["run-folder-1"]
    files: dict[str, Hash]
    """Every other file in the folder, by POSIX path."""
    files_hash: Hash
    """The content hash of `files`, which tells a changed seal from a changed file."""


class StoredGame(Record):
    """`game.json`."""

    entry: str
    files: dict[str, Hash]
    """Each path in the snapshot, and the hash that names its blob."""
    pins: tuple[Pin, ...] = ()
    """The outside URLs that were answered. Their bytes are blobs too."""
    missed_paths: tuple[str, ...] = ()
    missed_urls: tuple[str, ...] = ()
    """What was asked for in vain. Once any of it is there, the game is another artifact."""
