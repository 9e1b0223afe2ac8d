"""Unpacking an upload that nobody vouches for, and packing a download."""

import hashlib
import io
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import IO

from playwitness.evidence.snapshot import MAX_NAME_BYTES
from playwitness.intake.errors import UsageError
from playwitness.service.refusal import Refusal, over_limit
from playwitness_contracts.service import ServiceLimits

CHUNK_BYTES = 2**16
MAX_PATH_BYTES = 512
"""With the output folder before it, a path must still fit the 1,024 bytes of macOS."""
LITTER = frozenset({"__MACOSX", ".DS_Store"})
ENCRYPTED = 0x1
"""A bit of an entry's flags."""
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""zipfile expands a piece of the others in memory with no bound."""
ENTRY_SIGNATURE = b"PK\x01\x02"
SIGNATURES_PER_FILE = 4
"""Litter, and zips within the zip, have signatures too."""
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


class Unpacker:
    """Writes files beneath one folder, within the limits, and notes the hash of each."""

    def __init__(self, folder: Path, limits: ServiceLimits) -> None:
        self.hashes: dict[str, str] = {}
        self._folder, self._limits = folder, limits
        self._room = limits.unpacked_bytes
        self._seen: dict[str, tuple[PurePosixPath, bool]] = {}

    def add_zip(self, data: bytes) -> None:
        # zipfile builds its whole list first, which for a million entries takes gigabytes.
        if data.count(ENTRY_SIGNATURE) > SIGNATURES_PER_FILE * self._limits.files:
            raise self._too_many()
        try:
            with zipfile.ZipFile(io.BytesIO(data), metadata_encoding=self._limits.zip_names) as zip:
                for entry in zip.infolist():
                    self._add_entry(zip, entry)
        except UsageError:
            raise
        except UnicodeDecodeError as error:
            raise UsageError(
                f"A name in the zip is not {self._limits.zip_names}. Zip it with UTF-8 names, or "
                'set zip_names under [serve]: "gbk" for the zips of Chinese Windows.'
            ) from error
        except DAMAGE as error:
            raise UsageError(
                f"The upload is neither a sound zip nor named like an HTML page: {error}."
            ) from error

    def add_file(self, name: str, content: IO[bytes]) -> None:
        path = self._claim(name, is_folder=False)
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        with (self._folder / path).open("xb") as file:
            while chunk := content.read(CHUNK_BYTES):
                self._spend(len(chunk))
                digest.update(chunk)
                file.write(chunk)
        self.hashes[path.as_posix()] = digest.hexdigest()

    def _add_entry(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
        _refuse_special(entry)
        if LITTER.intersection(_plain_path(entry.orig_filename).parts):
            return
        if entry.filename.endswith("/"):
            self._claim(entry.filename, is_folder=True)
            return
        with archive.open(entry) as content:
            self.add_file(entry.filename, content)

    def _claim(self, name: str, *, is_folder: bool) -> PurePosixPath:
        path = _plain_path(name)
        if len(path.parts) > self._limits.depth:
            raise over_limit(f"{name!r} is over {self._limits.depth} levels deep", "depth")
        for parent in path.parents:
            self._note(parent, is_folder=True)
        self._note(path, is_folder=is_folder)
        return path

    def _note(self, path: PurePosixPath, *, is_folder: bool) -> None:
        """Names that some file system would take for one are refused on all of them."""
        folded = unicodedata.normalize("NFD", unicodedata.normalize("NFD", str(path)).casefold())
        earlier = self._seen.get(folded)
        if earlier and not (is_folder and earlier == (path, True)):
            raise _unusable(str(path), f"has the same name as {str(earlier[0])!r}. Keep one")
        self._seen[folded] = (path, is_folder)
        if len(self._seen) - 1 > self._limits.files:  # The top folder is among them.
            raise self._too_many()

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            most = self._limits.unpacked_bytes
            raise over_limit(f"The game is over {most} bytes unpacked", "unpacked_bytes")

    def _too_many(self) -> Refusal:
        return over_limit(f"The zip has over {self._limits.files} files and folders", "files")


def pack(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(files):
            archive.writestr(name, files[name])
    return packed.getvalue()


def _refuse_special(entry: zipfile.ZipInfo) -> None:
    if stat.S_IFMT(entry.external_attr >> 16 & 0xFFFF) not in (0, stat.S_IFREG, stat.S_IFDIR):
        raise _unusable(entry.filename, "is a link or a special file. Zip a copy of its content")
    if entry.flag_bits & ENCRYPTED:
        raise _unusable(entry.filename, "is encrypted. Zip it without a password")
    if entry.compress_type not in METHODS:
        raise _unusable(entry.filename, "has an unusual compression. Zip it with deflate")


def _plain_path(name: str) -> PurePosixPath:
    path = PurePosixPath(name)
    # Windows drops the dots and spaces at a name's end.
    if path.is_absolute() or not all(part.strip(". ") for part in path.parts):
        raise _unusable(name, "leads out of the game's folder. Zip the game from that folder")
    if any(character in name for character in "\\:\0"):
        raise _unusable(name, "has a backslash, a colon or a NUL. Separate folders with / alone")
    too_long = any(len(part.encode()) > MAX_NAME_BYTES for part in path.parts)
    if too_long or len(name.encode()) > MAX_PATH_BYTES:
        raise _unusable(name[:MAX_NAME_BYTES], "has too long a name. Shorten it")
    return path


def _unusable(name: str, problem: str) -> UsageError:
    return UsageError(f"{name!r} in the upload {problem}.")
