"""The two lists in a run folder: the folder's own files, and the game's."""

from typing import Literal

from playwitness_contracts.base import Hash, Record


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
