"""Reading a tree that someone else may be changing: no link is followed, no torn file returned."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from playwitness_contracts.verdict import TesterError

HAS_OPENAT = os.open in os.supports_dir_fd
# O_NONBLOCK keeps a file that was swapped for a pipe from blocking the open.
OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, f, 0) for f in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))

Kind = Literal["missing", "link", "not_regular", "unreadable", "oversize", "changed", "transient"]
TRANSIENT = (errno.EAGAIN, errno.EBUSY, errno.EINTR, errno.EIO, errno.ESTALE, errno.ETIMEDOUT)
"""Faults of a disk or a network mount, which say nothing about the file."""
_KINDS: dict[int | None, Kind] = {errno.ENOENT: "missing", errno.ELOOP: "link"}


class Unreadable(TesterError):
    """Worded for a game. Its parts are kept for a caller that reads something else."""

    def __init__(self, path: Path, kind: Kind, why: str) -> None:
        # The reason is sealed and shared, so it says no more of this machine than it must.
        is_here = path.is_relative_to(Path.cwd())
        short = path.relative_to(Path.cwd()) if is_here else Path(*path.parts[-2:])
        shown = os.fsencode(short).decode("utf-8", "backslashreplace")
        super().__init__("artifact_unreadable", f"Cannot read {shown}: {why}.")
        self.path = path
        self.kind = kind
        self.why = why


@dataclass(frozen=True)
class Folder:
    """An open directory. Without a descriptor, names are looked up by their full path."""

    path: Path
    fd: int | None = None

    def names(self) -> list[str]:
        with _naming(self.path):
            return sorted(os.listdir(self.path if self.fd is None else self.fd))  # noqa: PTH208

    def look(self, name: str) -> os.stat_result | None:
        """What the name itself is, or None if there is nothing."""
        with _naming(self.path / name):
            try:
                return os.lstat(self._address(name), dir_fd=self.fd)
            except FileNotFoundError:
                return None

    def is_folder(self, name: str) -> bool:
        return stat.S_ISDIR(self._entry(name).st_mode)

    @contextmanager
    def enter(self, name: str) -> Iterator[Folder]:
        seen = self._entry(name)
        if not HAS_OPENAT:
            yield Folder(self.path / name)
            self._same(name, seen, self._entry(name))
            return
        with self._open(name, seen) as fd:
            yield Folder(self.path / name, fd)

    def read(self, name: str, room: int) -> bytes | None:
        """The file's bytes, or None if there are more than `room` of them."""
        seen = self._entry(name)
        if not stat.S_ISREG(seen.st_mode):
            raise Unreadable(self.path / name, "not_regular", "it is not a regular file")
        with self._open(name, seen) as fd, _naming(self.path / name):
            before = os.fstat(fd)
            if before.st_size > room:
                return None
            with os.fdopen(fd, "rb", closefd=False) as file:
                data = file.read(before.st_size)
            if len(data) != before.st_size or _version(os.fstat(fd)) != _version(before):
                raise Unreadable(self.path / name, "changed", "it changed while it was being read")
        self._same(name, seen, self._entry(name))
        return data

    def _address(self, name: str) -> str | Path:
        return self.path / name if self.fd is None else name

    def _entry(self, name: str) -> os.stat_result:
        seen = self.look(name)
        if seen is None:
            raise Unreadable(self.path / name, "missing", "it does not exist")
        if stat.S_ISLNK(seen.st_mode):
            why = "it is a link; use what it points to, or a copy"
            raise Unreadable(self.path / name, "link", why)
        return seen

    @contextmanager
    def _open(self, name: str, seen: os.stat_result) -> Iterator[int]:
        with _naming(self.path / name):
            fd = os.open(self._address(name), OPEN_FLAGS, dir_fd=self.fd)
        try:
            self._same(name, seen, os.fstat(fd))
            yield fd
        finally:
            os.close(fd)

    def _same(self, name: str, seen: os.stat_result, now: os.stat_result) -> None:
        if not os.path.samestat(seen, now) or stat.S_IFMT(seen.st_mode) != stat.S_IFMT(now.st_mode):
            raise Unreadable(self.path / name, "changed", "it was replaced while it was being read")


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        kind = "transient" if error.errno in TRANSIENT else _KINDS.get(error.errno, "unreadable")
        raise Unreadable(path, kind, (error.strerror or str(error)).lower()) from error
