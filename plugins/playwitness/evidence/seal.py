"""A folder of files that is written once, and read only if every byte is as it was written."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from playwitness.evidence.disk import STAGING, flush, held_folder
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.seal import Seal
from playwitness_contracts.verdict import TesterError

SEAL = "seal.json"
FORMAT_VERSION: Final = "run-folder-1"


class BrokenEvidence(TesterError):
    """A run folder cannot be trusted. Each problem starts with the file that it is about."""

    def __init__(self, *problems: str) -> None:
        super().__init__("environment_error", " ".join(problems))
        self.problems = problems


def encode_text(text: str) -> bytes:
    """A lone surrogate becomes its escape, which JSON reads back as it was."""
    return text.encode("utf-8", "backslashreplace")


def encode_json(value: Any, *, indent: int | None = 2) -> bytes:
    plain = to_jsonable_python(value)
    return encode_text(json.dumps(plain, indent=indent, ensure_ascii=False) + "\n")


def need(files: Mapping[str, bytes], name: str) -> bytes:
    if name not in files:
        raise BrokenEvidence(f"{name} is missing.")
    return files[name]


def decode_json[T](files: Mapping[str, bytes], name: str, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_python(json.loads(need(files, name)))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "top level"
        raise BrokenEvidence(f"{name} does not fit its schema: {where}: {first['msg']}.") from error
    except (ValueError, RecursionError) as error:
        raise BrokenEvidence(f"{name} is not JSON: {error}.") from error


def write_sealed(folder: Path, files: Mapping[str, bytes]) -> None:
    """The folder appears whole or not at all, and never in place of a sealed one."""
    hashes = {name: sha256(data) for name, data in files.items()}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with held_folder(folder.parent, STAGING) as staging:
        partial = staging / folder.name
        for name, data in {**files, SEAL: _seal_of(hashes)}.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).write_bytes(data)
        # Else a loss of power could keep the name and lose the bytes.
        flush([partial, *partial.rglob("*")])
        partial.rename(folder)
    flush([folder.parent, folder.parent.parent])


def read_sealed(folder: Path) -> dict[str, bytes]:
    """Every file that the seal lists. Each is read once, so what was checked is what is used."""
    found = {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*")
        if path.is_symlink() or not path.is_dir()
    }
    if SEAL not in found:
        raise BrokenEvidence(f"{SEAL} is missing, so {folder} is not a sealed run folder.")
    listed = _listed(_read(SEAL, found.pop(SEAL)))
    files = {name: _read(name, found[name]) for name in listed if name in found}
    problems = [
        *(f"{name} is missing, though {SEAL} lists it." for name in listed if name not in found),
        *(f"{name} was added: {SEAL} does not list it." for name in found if name not in listed),
        *(
            f"{name} was changed: it does not have the hash that {SEAL} lists."
            for name, data in files.items()
            if sha256(data) != listed[name]
        ),
    ]
    if problems:
        raise BrokenEvidence(*sorted(problems))
    return files


def _seal_of(hashes: Mapping[str, str]) -> bytes:
    files = dict(sorted(hashes.items()))
    seal = Seal(format_version=FORMAT_VERSION, files=files, files_hash=content_hash(files))
    return encode_json(seal)


def _listed(seal: bytes) -> dict[str, str]:
    version = decode_json({SEAL: seal}, SEAL, dict).get("format_version")
    if version != FORMAT_VERSION and re.fullmatch(r"run-folder-\d{1,4}", str(version)):
        advice = f"This release reads {FORMAT_VERSION}: upgrade playwitness."
        raise BrokenEvidence(f"{SEAL} has the format {version}. {advice}")
    hashes = decode_json({SEAL: seal}, SEAL, Seal).files
    if not all(name.isascii() for name in hashes) or seal != _seal_of(hashes):
        raise BrokenEvidence(f"{SEAL} was changed: it is not the seal of the files that it lists.")
    return hashes


def _read(name: str, path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise BrokenEvidence(f"{name} is not a regular file.")
    try:
        return path.read_bytes()
    except OSError as error:
        raise BrokenEvidence(f"{name} cannot be read: {error.strerror}.") from error
