"""The trusted root on disk: which paths may name something in it, and reading them."""

import posixpath
import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from playwitness.evidence.safe_read import Folder, Kind, Unreadable
from playwitness.evidence.snapshot import MAX_DEPTH, read_folder
from playwitness.references.refusals import Code, Refusal

CODES: dict[Kind, Code] = {
    "missing": "reference_missing",
    "link": "reference_symlink",
    "not_regular": "reference_not_regular",
    "unreadable": "reference_unreadable",
    "transient": "reference_unreadable",
    "oversize": "reference_oversize",
    "changed": "reference_changed_during_read",
}


@dataclass(frozen=True)
class TrustedRoot:
    """No link is followed from the root down. Links above it are the caller's own business."""

    path: Path

    def file(self, path: str, limit: int) -> bytes:
        data = self._at(path, lambda folder, name: folder.read(name, limit))
        if data is None:
            raise Refusal("reference_oversize", f"it is over {limit >> 20} MiB", path)
        return data

    def artifact(self, path: str) -> dict[str, bytes]:
        """A game's files, as its snapshot has them."""
        return self._at(path, _read_game)

    def _at[Found](self, path: str, read: Callable[[Folder, str], Found]) -> Found:
        check_path(path)
        try:
            try:
                return self._walk(path, read)
            except Unreadable as error:
                if error.kind != "transient":
                    raise
            return self._walk(path, read)
        except Unreadable as error:
            # Not chained: the reader's message has the absolute path.
            where = error.path.relative_to(self.path).as_posix()
            raise Refusal(CODES[error.kind], error.why, where) from None

    def _walk[Found](self, path: str, read: Callable[[Folder, str], Found]) -> Found:
        *parents, name = path.split("/")
        folder = Folder(self.path.parent)
        with ExitStack() as stack:
            for part in (self.path.name, *parents):
                folder = stack.enter_context(_enter(folder, part))
            return read(folder, name)


def check_path(path: str) -> None:
    """Each file has one spelling, and it means the same on every platform."""
    if PureWindowsPath(path).anchor:
        raise Refusal("reference_path_escape", "a path is absolute; write it from the root")
    if posixpath.normpath(path).split("/")[0] == "..":
        raise Refusal("reference_path_escape", "it lies outside the root", path)
    if flaw := _flaw(path):
        raise Refusal("reference_path_invalid", f"the path {flaw}", path)


def _flaw(path: str) -> str | None:
    parts = path.split("/")
    if {"", ".", ".."} & set(parts):
        return "has an empty, . or .. part"
    if any(c in "\\:" or unicodedata.category(c) in ("Cc", "Cs") for c in path):
        return "has a backslash, a colon or a character that is not text"
    if not unicodedata.is_normalized("NFC", path):
        return "is not in Unicode's composed form, NFC"
    return f"is more than {MAX_DEPTH} folders deep" if len(parts[:-1]) > MAX_DEPTH else None


def _enter(folder: Folder, name: str) -> AbstractContextManager[Folder]:
    if not folder.is_folder(name):
        raise Unreadable(folder.path / name, "not_regular", "it is not a folder")
    return folder.enter(name)


def _read_game(folder: Folder, name: str) -> dict[str, bytes]:
    with _enter(folder, name) as game:
        return read_folder(game)
