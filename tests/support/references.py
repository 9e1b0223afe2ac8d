"""A trusted root of example games, and the settings that trust it."""

import json
import tomllib

from playwitness.references.authoring import approve
from playwitness_contracts.base import canonical_json, sha256
from playwitness_contracts.references import ReferenceTrust
from tests.support.trees import write_tree

POLICY = "examples"
CONSUMER = "writer"


def trusted_root(root, files):
    """Write and approve `files`, and return settings whose policy, POLICY, pins them all.

    Each top folder is a record: "gem/index.html" is consumed as "gem/gem/index.html".
    """
    write_tree(root, files)
    names = dict.fromkeys(path.split("/")[0] for path in files)
    approvals = [approve(root, name, name) for name in names]
    pins = ", ".join(f'{{ record_id = "{name}", role = "generation_exemplar" }}' for name in names)
    table = approvals[-1].settings(root).partition("\n\n")[0]
    policy = f'[references.policies.{POLICY}]\nconsumer_ref = "{CONSUMER}"\nrecords = [{pins}]'
    return f"{table}\n\n{policy}\n"


def trust_of(settings):
    return ReferenceTrust.model_validate(tomllib.loads(settings)["references"])


def with_registry(trust, data):
    """Replace the registry, and trust the new one."""
    (trust.root / trust.registry).write_bytes(data)
    return trust.model_copy(update={"registry_hash": sha256(data)})


def with_record(trust, name, **fields):
    registry = json.loads((trust.root / trust.registry).read_bytes())
    next(each for each in registry["records"] if each["record_id"] == name).update(fields)
    return with_registry(trust, json.dumps(registry).encode())


def with_manifest(trust, name, manifest):
    """Replace a manifest, given as bytes or as its entries, and trust the new one."""
    if not isinstance(manifest, bytes):
        manifest = canonical_json({"schema_version": 1, "record_id": name, "entries": manifest})
    (trust.root / f"{name}.manifest.json").write_bytes(manifest)
    return with_record(trust, name, consumption_manifest_hash=sha256(manifest))


def entry(path, data=b"", size=None):
    return {"path": path, "size": len(data) if size is None else size, "sha256": sha256(data)}
