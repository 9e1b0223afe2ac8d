"""Reading and writing the files of a folder that a writer edits. No link is ever followed."""

import os
import secrets
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from playwitness.evidence.snapshot import take_snapshot
from playwitness.intake.games import children
from playwitness_contracts.base import sha256

Files = Mapping[str, bytes]


def read_files(folder: Path) -> Files:
    """Those that a snapshot holds. Raises `artifact_unreadable` as a snapshot does."""
    return take_snapshot(folder).files


def hashes_of(files: Files) -> dict[str, str]:
    return {path: sha256(files[path]) for path in sorted(files)}


def holds(folder: Path, path: str, data: bytes) -> bool:
    file = folder / path
    is_plain = file.resolve() == folder.resolve() / path and file.is_file()
    return is_plain and file.stat().st_size == len(data) and file.read_bytes() == data


def is_executable(file: Path) -> bool:
    return file.is_file() and bool(file.stat().st_mode & stat.S_IXUSR)


def put(folder: Path, path: str, data: bytes, *, executable: bool = False) -> None:
    """In place of whatever is there, or in its way."""
    executable |= is_executable(folder / path) and not (folder / path).is_symlink()
    *parents, name = PurePosixPath(path).parts
    for part in parents:
        folder /= part
        if folder.is_symlink() or not folder.is_dir():
            remove(folder)
            folder.mkdir()
    partial = folder / f".{secrets.token_hex(8)}.partial"
    with partial.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if executable:
        partial.chmod(partial.stat().st_mode | stat.S_IXUSR)
    if (folder / name).is_dir():
        remove(folder / name)
    partial.replace(folder / name)


def remove_links(folder: Path) -> None:
    """Those that would keep the folder from being read. No version has one."""
    for child in children(folder):
        if child.is_symlink():
            child.unlink()
        elif child.is_dir():
            remove_links(child)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
