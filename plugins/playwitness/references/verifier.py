"""Verifies registry, policy, record, artifact, manifest, then each entry. It writes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from playwitness.evidence.snapshot import hash_files
from playwitness.references import formats
from playwitness.references.refusals import Code, Refusal, naming
from playwitness.references.root import TrustedRoot
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.references import PinnedRecord, ReferenceAssetRecord, ReferenceTrust
from playwitness_contracts.references import ReferenceAssetEntry as Entry
from playwitness_contracts.references import ReferenceAssetPolicy as Policy
from playwitness_contracts.references import ReferenceAssetRegistry as Registry
from playwitness_contracts.references import ReferenceAssetVerificationReceipt as Receipt

VERIFIER_VERSION = 1
"""Raise it when a receipt comes to mean something else."""
SNAPSHOT_LABEL = b"reference-asset-consumption-snapshot\n"


@dataclass(frozen=True)
class Consumed:
    files: Mapping[str, bytes]
    """By record id, a slash, then the path from the trusted root."""
    receipts: tuple[Receipt, ...]
    """One for each record, in the policy's order."""


def consume(
    trust: ReferenceTrust,
    policy_id: str | None,
    *,
    record_ids: Sequence[str] | None = None,
    consumer_ref: str | None = None,
) -> Consumed:
    """Every file that the policy gives a writer, or a `TesterError` and none of them.

    `record_ids` and `consumer_ref` are what a request declares. They are only cross-checked.
    """
    if policy_id is None:
        if record_ids or consumer_ref:
            why = "the request declares references, and no policy is selected"
            raise Refusal("reference_policy_missing", why)
        return Consumed({}, ())
    route = _open_route(trust, policy_id)
    _cross_check(route.policy, record_ids, consumer_ref)
    records = [_pinned(route.registry, pin) for pin in route.policy.records]
    files: dict[str, bytes] = {}
    receipts = []
    for record in records:
        with naming(record.record_id):
            room = formats.MAX_RUN_BYTES - sum(map(len, files.values()))
            given, receipt = route.verify(record, room)
        files |= {f"{record.record_id}/{path}": data for path, data in given.items()}
        receipts.append(receipt)
    return Consumed(files, tuple(receipts))


def confirm(
    trust: ReferenceTrust, policy_id: str | None, receipts: Sequence[Receipt]
) -> tuple[Receipt, ...]:
    """Verify again from the disk, and return these new receipts if they equal the writer's."""
    own = consume(trust, policy_id).receipts
    for ours, theirs in zip_longest(own, receipts):
        if content_hash(ours) != content_hash(theirs):
            why = "the writer's receipt differs from a second verification; run the request again"
            record_id = (ours or theirs).record_id
            raise Refusal("reference_declaration_mismatch", why, record_id=record_id)
    return own


@dataclass(frozen=True)
class _Route:
    """A trusted policy, and the verified registry that it chooses from."""

    trust: ReferenceTrust
    root: TrustedRoot
    policy_id: str
    policy: Policy
    registry: Registry
    registry_hash: str

    def verify(self, record: ReferenceAssetRecord, room: int) -> tuple[dict[str, bytes], Receipt]:
        artifact_hash = _verify_artifact(self.root, record)
        entries, manifest_hash = _verify_manifest(self.root, record)
        if formats.total_size(entries) > room:
            why = f"it takes the run past {formats.MAX_RUN_BYTES >> 20} MiB of references"
            raise Refusal("reference_oversize", why, record.consumption_manifest_ref)
        files = {entry.path: _verify_entry(self.root, entry) for entry in entries}
        return files, Receipt(
            record_id=record.record_id,
            role=record.role,
            consumer_ref=self.policy.consumer_ref,
            trusted_root_id=self.trust.trusted_root_id,
            verifier_version=VERIFIER_VERSION,
            policy_id=self.policy_id,
            policy_version=self.policy.version,
            policy_hash=content_hash(self.policy),
            registry_version=self.registry.registry_version,
            expected_registry_hash=self.trust.registry_hash,
            observed_registry_hash=self.registry_hash,
            expected_artifact_hash=record.artifact_hash,
            observed_artifact_hash=artifact_hash,
            expected_manifest_hash=record.consumption_manifest_hash,
            observed_manifest_hash=manifest_hash,
            snapshot_hash=hash_files(files, SNAPSHOT_LABEL),
        )


def _open_route(trust: ReferenceTrust, policy_id: str) -> _Route:
    root = _trusted_root(trust)
    data = root.file(trust.registry, formats.MAX_JSON_BYTES)
    observed = sha256(data)
    if observed != trust.registry_hash:
        why = "its hash is not the settings' registry_hash; review the change, then update that"
        raise Refusal("reference_registry_untrusted", why, trust.registry)
    registry = formats.parse_registry(data, trust.registry)
    policy = trust.policies.get(policy_id)
    if policy is None or not policy.enabled:
        state = "is disabled in" if policy else "is not in"
        why = f"the policy {policy_id!r} {state} the settings' [references.policies]"
        raise Refusal("reference_policy_missing", why)
    return _Route(trust, root, policy_id, policy, registry, observed)


def _trusted_root(trust: ReferenceTrust) -> TrustedRoot:
    if unset := [key for key, value in trust if value is None]:
        why = f"[references] has no {', '.join(unset)}; paste what `playwitness reference` prints"
    elif trust.verifier_version != VERIFIER_VERSION:
        why = f"verifier_version is {trust.verifier_version}, and this one is {VERIFIER_VERSION}"
    elif trust.root and trust.root.is_absolute():
        return TrustedRoot(trust.root)
    else:
        why = "the root is relative, and the working directory may not choose it"
    raise Refusal("reference_policy_missing", why)


def _cross_check(policy: Policy, record_ids: Sequence[str] | None, consumer: str | None) -> None:
    pinned = sorted(pin.record_id for pin in policy.records)
    if record_ids and sorted(record_ids) != pinned:
        why = f"the request must declare exactly the policy's records ({', '.join(pinned)}) or none"
        raise Refusal("reference_declaration_mismatch", why)
    if consumer and consumer != policy.consumer_ref:
        why = f"the request's consumer is not the policy's, which is {policy.consumer_ref}"
        raise Refusal("reference_declaration_mismatch", why)


def _pinned(registry: Registry, pin: PinnedRecord) -> ReferenceAssetRecord:
    record = registry.find(pin.record_id)
    if record and (record.lifecycle, record.role) == ("active", pin.role):
        return record
    found = f"has it {record.lifecycle}, as {record.role}" if record else "has no such record"
    why = f"the policy needs it active, as {pin.role}, and the registry {found}"
    raise Refusal("reference_registry_invalid", why, record_id=pin.record_id)


def _verify_artifact(root: TrustedRoot, record: ReferenceAssetRecord) -> str:
    path = record.artifact_ref or ""
    observed = hash_files(root.artifact(path))
    _require(observed == record.artifact_hash, "reference_artifact_hash_mismatch", path)
    return observed


def _verify_manifest(
    root: TrustedRoot, record: ReferenceAssetRecord
) -> tuple[tuple[Entry, ...], str]:
    path = record.consumption_manifest_ref or ""
    data = root.file(path, formats.MAX_JSON_BYTES)
    observed = sha256(data)
    _require(observed == record.consumption_manifest_hash, "reference_manifest_hash_mismatch", path)
    return formats.parse_manifest(data, path, record.record_id), observed


def _verify_entry(root: TrustedRoot, entry: Entry) -> bytes:
    data = root.file(entry.path, formats.MAX_FILE_BYTES)
    same = (len(data), sha256(data)) == (entry.size, entry.sha256)
    _require(same, "reference_entry_hash_mismatch", entry.path)
    return data


def _require(same: bool, code: Code, path: str) -> None:
    if not same:
        why = "it is not what was approved; restore it, or approve it with `playwitness reference`"
        raise Refusal(code, why, path)
