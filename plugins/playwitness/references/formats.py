"""The registry and the manifests as bytes, and the limits on what they may list."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from pydantic import ValidationError

from playwitness.proof.mistakes import causes, is_unknown_key, key_advice
from playwitness.references.refusals import Refusal
from playwitness.references.root import check_path
from playwitness_contracts.base import Record, canonical_json, sha256
from playwitness_contracts.references import ReferenceAssetConsumptionManifest as Manifest
from playwitness_contracts.references import ReferenceAssetEntry as Entry
from playwitness_contracts.references import ReferenceAssetRegistry as Registry

MAX_JSON_BYTES = 2**20
"""A registry or a manifest is read whole before its hash can vouch for it."""
MAX_ENTRIES = 512
"""An example is something that a writer can look through."""
MAX_FILE_BYTES = 16 * 2**20
"""By logical size, so a sparse file counts in full."""
MAX_RECORD_BYTES = 64 * 2**20
"""Half of a run's room, so that no record can crowd out a second."""
MAX_RUN_BYTES = 128 * 2**20
"""All that a writer is given is held in memory, like a game's snapshot."""


def parse_registry(data: bytes, path: str) -> Registry:
    """People edit a registry, so unlike a manifest it need not be canonical."""
    return _parse(Registry, data, path)


def parse_manifest(data: bytes, path: str, record_id: str) -> tuple[Entry, ...]:
    manifest = _parse(Manifest, data, path)
    if canonical_json(manifest) != data:
        why = "it is not canonical JSON; write it with `playwitness reference`"
        raise Refusal("reference_registry_invalid", why, path)
    if manifest.record_id != record_id:
        raise Refusal("reference_registry_invalid", "it is another record's manifest", path)
    _check_paths([entry.path for entry in manifest.entries])
    _check_sizes(manifest.entries, path)
    return manifest.entries


def encode_manifest(record_id: str, files: Mapping[str, bytes]) -> bytes:
    entries = tuple(
        Entry(path=path, size=len(files[path]), sha256=sha256(files[path]))
        for path in sorted(files, key=str.encode)
    )
    return canonical_json(Manifest(record_id=record_id, entries=entries))


def total_size(entries: Sequence[Entry]) -> int:
    return sum(entry.size for entry in entries)


def _parse[Parsed: Record](model: type[Parsed], data: bytes, path: str) -> Parsed:
    try:
        return model.model_validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        why = "it is not UTF-8; save it as UTF-8"
        raise Refusal("reference_registry_invalid", why, path) from None
    except ValidationError as error:
        # Not chained, and no unknown key is named: either would repeat the file's content.
        first = causes(error)[0]
        keys, what = first["loc"], first["msg"].removeprefix("Value error, ")
        if is_unknown_key(first):
            keys, what = keys[:-1], f"it has an unknown key. {key_advice(model, keys)}"
        why = f"{'.'.join(map(str, keys)) or 'the file'}: {what.removesuffix('.')}"
        raise Refusal("reference_registry_invalid", why, path) from None


def _check_paths(paths: Sequence[str]) -> None:
    for path in paths:
        check_path(path)
    for before, path in pairwise(paths):
        if before.encode() >= path.encode():
            why = "the manifest lists it twice, or out of UTF-8 byte order"
            raise Refusal("reference_path_invalid", why, path)


def _check_sizes(entries: Sequence[Entry], path: str) -> None:
    if len(entries) > MAX_ENTRIES:
        raise Refusal("reference_oversize", f"it lists more than {MAX_ENTRIES} files", path)
    for entry in entries:
        if entry.size > MAX_FILE_BYTES:
            raise Refusal(
                "reference_oversize", f"it is over {MAX_FILE_BYTES >> 20} MiB", entry.path
            )
    if total_size(entries) > MAX_RECORD_BYTES:
        why = f"its files come to more than {MAX_RECORD_BYTES >> 20} MiB"
        raise Refusal("reference_oversize", why, path)
