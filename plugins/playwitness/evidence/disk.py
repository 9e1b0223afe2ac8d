"""Writing that a kill, a full disk or a loss of power leaves either done or not done."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

STAGING = ".playwitness-partial-"
"""The prefix of a folder in which something is written before it gets its name."""
TEMPORARY = "playwitness-held-"
"""The prefix of our folders in the system's temporary folder."""
LOCK = ".lock"
WAS_LOCKED = ".was-locked"
LOCKING_SECONDS = 60
"""A folder that was never locked and is younger than this may be just about to be."""
FLUSHES_AT_ONCE = 16
"""A file system commits together the files that wait together."""


@contextmanager
def held_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """A scratch folder. Its lock ends with this process, so that `sweep` knows when it is left."""
    sweep(parent, prefix)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with FileLock(folder / LOCK, thread_local=False):
            (folder / WAS_LOCKED).touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(parent: Path, prefix: str) -> None:
    """Delete the held folders whose process has died."""
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):  # It is in use, or another user's.
            is_old = time.time() - folder.stat().st_mtime > LOCKING_SECONDS
            if not folder.is_symlink() and (is_old or (folder / WAS_LOCKED).exists()):
                with FileLock(folder / LOCK, timeout=0):
                    shutil.rmtree(folder)


def temporary_root() -> Path:
    return Path(tempfile.gettempdir())


def flush(paths: Iterable[Path]) -> None:
    """Return once these files, and the names in these folders, are on the disk itself."""
    with ThreadPoolExecutor(FLUSHES_AT_ONCE) as pool:
        list(pool.map(_flush, paths))


def replace_file(path: Path, data: bytes) -> None:
    with held_folder(path.parent, STAGING) as staging:
        (staged := staging / path.name).write_bytes(data)
        _flush(staged)
        staged.replace(path)
    _flush(path.parent)


def append_whole(path: Path, data: bytes) -> None:
    """For a file with one writer. What does not fit is taken back."""
    path.touch()
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(data)
        _flush(path)
    except OSError:
        os.truncate(path, size)
        raise


def _flush(path: Path) -> None:
    is_folder = path.is_dir()
    # Windows and some network file systems cannot flush a folder.
    with suppress(*[OSError] * is_folder):
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
