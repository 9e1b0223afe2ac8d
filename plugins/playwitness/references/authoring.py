"""`playwitness reference`: approving a game as it is now. The verifier never calls this."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwitness.evidence.safe_read import Folder
from playwitness.evidence.seal import encode_json
from playwitness.evidence.snapshot import hash_files
from playwitness.references import formats
from playwitness.references.refusals import Refusal, naming
from playwitness.references.root import TrustedRoot
from playwitness.references.verifier import VERIFIER_VERSION
from playwitness_contracts.base import sha256
from playwitness_contracts.references import REGISTRY_FILE, ReferenceAssetRecord, Role
from playwitness_contracts.references import ReferenceAssetRegistry as Registry

DEFAULT_ROLE: Role = "generation_exemplar"


@dataclass(frozen=True)
class Approval:
    record: ReferenceAssetRecord
    paths: tuple[str, ...]
    """What the writer may see."""
    registry_hash: str

    def settings(self, root: Path) -> str:
        """The `[references]` table, with a policy that gives a writer this one record."""
        name = self.record.record_id
        return (
            "[references]\n"
            f"root = {json.dumps(root.as_posix(), ensure_ascii=False)}\n"
            'trusted_root_id = "references"\n'
            f'registry_hash = "{self.registry_hash}"\n'
            f"verifier_version = {VERIFIER_VERSION}\n\n"
            f'[references.policies."{name}"]\n'
            'consumer_ref = "writer"\n'
            f'records = [{{ record_id = "{name}", role = "{self.record.role}" }}]\n'
        )


def approve(
    root: Path, game: str, record_id: str, role: Role | None = None, paths: Sequence[str] = ()
) -> Approval:
    """Write a game's manifest and active record. After a refusal nothing has been written.

    `game` and `paths` start from the root. Without `paths`, the writer may see the whole game.
    """
    trusted = TrustedRoot(root)
    registry = _read_registry(trusted)
    manifest_path = f"{record_id}.manifest.json"
    with naming(record_id):
        if own := {manifest_path, REGISTRY_FILE} & set(paths):
            raise Refusal("reference_path_invalid", "this command rewrites that file", min(own))
        earlier = _earlier(registry, record_id)
        artifact = trusted.artifact(game)
        shown = _shown(trusted, game, artifact, paths)
        manifest = formats.encode_manifest(record_id, shown)
        entries = formats.parse_manifest(manifest, manifest_path, record_id)
    record = earlier.model_copy(
        update={
            "role": role or earlier.role,
            "lifecycle": "active",
            "artifact_ref": game,
            "artifact_hash": hash_files(artifact),
            "consumption_manifest_ref": manifest_path,
            "consumption_manifest_hash": sha256(manifest),
        }
    )
    listing = encode_json(_with_record(registry, record))
    _write(root, {manifest_path: manifest, REGISTRY_FILE: listing})
    return Approval(record, tuple(entry.path for entry in entries), sha256(listing))


def _read_registry(root: TrustedRoot) -> Registry | None:
    if not Folder(root.path).look(REGISTRY_FILE):
        return None
    return formats.parse_registry(root.file(REGISTRY_FILE, formats.MAX_JSON_BYTES), REGISTRY_FILE)


def _earlier(registry: Registry | None, record_id: str) -> ReferenceAssetRecord:
    """The record as the registry has it, or a blank one."""
    record = registry.find(record_id) if registry else None
    if record and record.lifecycle == "retired":
        why = "it is retired, and keeps its hashes; choose another id"
        raise Refusal("reference_registry_invalid", why)
    return record or ReferenceAssetRecord(
        record_id=record_id, role=DEFAULT_ROLE, lifecycle="inactive"
    )


def _shown(
    root: TrustedRoot, game: str, artifact: dict[str, bytes], paths: Sequence[str]
) -> dict[str, bytes]:
    if not artifact:
        raise Refusal("reference_missing", "the folder has no files", game)
    if paths:
        return {path: root.file(path, formats.MAX_FILE_BYTES) for path in paths}
    return {f"{game}/{path}": data for path, data in artifact.items()}


def _with_record(registry: Registry | None, record: ReferenceAssetRecord) -> Registry:
    if registry is None:
        return Registry(registry_version=1, records=(record,))
    if record in registry.records:
        return registry
    records = {each.record_id: each for each in (*registry.records, record)}
    return Registry(registry_version=registry.registry_version + 1, records=tuple(records.values()))


def _write(root: Path, files: dict[str, bytes]) -> None:
    """All are written before any is moved in, so a full disk leaves the old ones whole."""
    with TemporaryDirectory(prefix=".", dir=root) as staging:
        for name, data in files.items():
            Path(staging, name).write_bytes(data)
        for name in files:
            Path(staging, name).replace(root / name)
