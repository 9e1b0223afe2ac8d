"""The bytes of a game. Each file is read once, and only what was read is served and hashed."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from playwitness.evidence.layout import (
    DEFAULT_ENTRY,
    OUTPUT_MARKER,
    PACKAGES,
    index_page,
    is_hidden,
    is_web_asset,
)
from playwitness.evidence.libraries import Libraries
from playwitness.evidence.safe_read import Folder, Unreadable
from playwitness_contracts.base import canonical_json

MAX_BYTES = 128 * 2**20
"""A snapshot is held in memory, once per worker."""
MAX_FILES = 10_000
"""Folders count too. A game with a whole engine's source beside it has some hundreds."""
MAX_DEPTH = 64
"""Each level holds a descriptor open, and no real game nests this deep."""
MAX_NAME_BYTES = 255
"""No file system has a longer name, so a request for one is simply a miss."""

Fetch = Callable[[str, int], bytes | None]
"""Reads one more file, given its path and the bytes of room that are left."""


class Snapshot:
    """A game's files by POSIX path. The answer for a path never changes once it is given."""

    def __init__(
        self,
        files: Mapping[str, bytes],
        entry: str,
        fetch: Fetch | None = None,
        libraries: Libraries | None = None,
        missed: Iterable[str] = (),
    ) -> None:
        self.entry = entry
        self.libraries = libraries or Libraries()
        self._opening = dict(files)
        self._files = dict(files)
        self._room = MAX_BYTES - sum(map(len, files.values()))
        self._fetch = fetch
        self._missing = set(missed)
        self._lock = threading.Lock()

    def read(self, path: str) -> bytes | None:
        """None if the game has no such file. A first read from disk may raise `TesterError`."""
        with self._lock:
            if self._fetch and path not in self._files and path not in self._missing:
                if len(self._files) - len(self._opening) + len(self._missing) >= MAX_FILES:
                    why = f"the game asked for more than {MAX_FILES:,} files"
                    raise Unreadable(Path(path), "oversize", why)
                data = self._fetch(path, self._room)
                if data is None:
                    self._missing.add(path)
                else:
                    self._files[path] = data
                    self._room -= len(data)
            return self._files.get(path)

    @property
    def files(self) -> Mapping[str, bytes]:
        """Everything read so far."""
        with self._lock:
            return dict(self._files)

    @property
    def missed(self) -> tuple[str, ...]:
        """The paths that were asked for and are not there."""
        with self._lock:
            return tuple(sorted(self._missing))

    @property
    def artifact_hash(self) -> str:
        # No file's name has a NUL, so a pin cannot be taken for a file.
        pins = {f"\0{pin.url}": canonical_json(pin) for pin in self.libraries.served}
        return hash_files({**self.files, **pins})

    @property
    def opening_hash(self) -> str:
        """The artifact hash before the game asked for anything."""
        return hash_files(self._opening)

    def asked_like(self, played: Snapshot) -> Snapshot:
        """A copy that has been asked for all that `played` was, so that their hashes compare."""
        libraries = self.libraries.asked_like(played.libraries)
        copy = Snapshot(self.files, self.entry, self._fetch, libraries, self.missed)
        for path in (*played.files, *played.missed):
            copy.read(path)
        return copy


def hash_files(files: Mapping[str, bytes], label: bytes = b"artifact-snapshot") -> str:
    """Covers the label, then each length-prefixed path and content, in path byte order."""
    digest = hashlib.sha256(label)
    for name, data in sorted((path.encode(), data) for path, data in files.items()):
        for part in (name, data):
            digest.update(len(part).to_bytes(8, "big"))
            digest.update(part)
    return digest.hexdigest()


def take_snapshot(
    path: Path,
    root: Path | None = None,
    entry: str | None = None,
    libraries: Libraries | None = None,
) -> Snapshot:
    """Snapshot a game's folder, or one page.

    A folder is read whole, and `entry` names its page if that is not the index. Web assets that
    lie elsewhere beneath `root`, and packages, are read when the game first asks for them.
    """
    path = _real_parents(path)
    is_folder = Folder(path.parent).is_folder(path.name)
    home = path if is_folder else path.parent
    top = root.resolve() if root else home
    if not home.is_relative_to(top):
        raise Unreadable(path, "unreadable", f"it is not beneath the root {top}")
    prefix = home.relative_to(top).parts
    tree = _Tree(top, whole=prefix if is_folder else None)
    read = _Reading()
    with tree.open(prefix) as folder:
        if is_folder:
            read.whole(folder, prefix)
            page = entry or index_page(folder.names()) or DEFAULT_ENTRY
        else:
            page = path.name
            read.keep(folder, page, prefix)
    return Snapshot(read.files, PurePosixPath(*prefix, page).as_posix(), tree.fetch, libraries)


class _Tree:
    """The root on disk. `whole` is the folder beneath it that has been read in full, if any."""

    def __init__(self, top: Path, whole: tuple[str, ...] | None) -> None:
        self._top = top
        self._whole = whole
        self._identity = Folder(top.parent).look(top.name)

    @contextmanager
    def open(self, parts: Iterable[str]) -> Iterator[Folder]:
        with ExitStack() as stack:
            folder = stack.enter_context(Folder(self._top.parent).enter(self._top.name))
            now = os.stat(self._top if folder.fd is None else folder.fd)  # noqa: PTH116
            if not (self._identity and os.path.samestat(self._identity, now)):
                raise Unreadable(self._top, "changed", "it was replaced during the run")
            for part in parts:
                folder = stack.enter_context(folder.enter(part))
            yield folder

    def fetch(self, path: str, room: int) -> bytes | None:
        *parents, name = parts = path.split("/")
        if not self._may_fetch(parts):
            return None
        with ExitStack() as stack:
            folder = stack.enter_context(self.open(()))
            for part in parents:
                if not (folder.look(part) and folder.is_folder(part)):
                    return None
                folder = stack.enter_context(folder.enter(part))
                if folder.look(OUTPUT_MARKER):
                    return None
            if not folder.look(name) or folder.is_folder(name):
                return None
            return _read(folder, name, room)

    def _may_fetch(self, parts: Sequence[str]) -> bool:
        if not all(map(_is_plain_name, parts)):
            return False
        if self._whole is not None and tuple(parts[: len(self._whole)]) == self._whole:
            return PACKAGES in parts[len(self._whole) : -1]
        return is_web_asset(parts[-1])


def read_folder(folder: Folder) -> dict[str, bytes]:
    """The files that a snapshot of this open folder starts with."""
    read = _Reading()
    read.whole(folder, ())
    return read.files


class _Reading:
    """The files read so far, and the room that they leave."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._room = MAX_BYTES
        self._names = 0

    def whole(self, folder: Folder, prefix: tuple[str, ...]) -> None:
        if len(prefix) > MAX_DEPTH:
            raise Unreadable(folder.path, "oversize", f"it is more than {MAX_DEPTH} folders deep")
        names = [name for name in folder.names() if not is_hidden(name) and name != PACKAGES]
        self._names += len(names)
        if self._names > MAX_FILES:
            why = f"it takes the game past {MAX_FILES:,} files and folders"
            raise Unreadable(folder.path, "oversize", why)
        for name in names:
            if not folder.is_folder(name):
                self.keep(folder, name, prefix)
                continue
            with folder.enter(name) as child:
                if not child.look(OUTPUT_MARKER):
                    self.whole(child, (*prefix, name))

    def keep(self, folder: Folder, name: str, prefix: tuple[str, ...]) -> None:
        path = "/".join((*prefix, name))
        if not _is_text(path):
            raise Unreadable(folder.path / name, "unreadable", "its name is not UTF-8; rename it")
        self.files[path] = _read(folder, name, self._room)
        self._room -= len(self.files[path])


def _read(folder: Folder, name: str, room: int) -> bytes:
    data = folder.read(name, room)
    if data is None:
        why = f"it takes the game past {MAX_BYTES >> 20} MiB"
        raise Unreadable(folder.path / name, "oversize", why)
    return data


def _real_parents(path: Path) -> Path:
    """Links above the game are the user's own business. The last name is left to be checked."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _is_plain_name(name: str) -> bool:
    """One visible name, with nothing that a platform would read as a path."""
    return (
        _is_text(name)
        and 0 < len(name.encode()) <= MAX_NAME_BYTES
        and not is_hidden(name)
        and not any(character in name for character in "\\:\0")
    )


def _is_text(name: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in name)
