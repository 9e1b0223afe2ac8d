"""Approved example games, and the proof that a writer got exactly their bytes.

Paths are plain text here. The verifier checks them, because a bad one has an error of its own.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.obligations import Name

Role = Literal["game_content_gold", "generation_exemplar", "harness_fixture"]
Version = Annotated[int, Field(ge=1, lt=2**31, strict=True)]

REGISTRY_FILE = "registry.json"


class ReferenceAssetRecord(Record):
    """One example game. Its paths start from the trusted root."""

    record_id: Name
    role: Role
    lifecycle: Literal["inactive", "active", "retired"]
    design_ref: str | None = None
    asset_ref: str | None = None
    """Like `design_ref`, a label for people: nothing is read through it."""
    artifact_ref: str | None = None
    """The folder of the signed-off build."""
    artifact_hash: Hash | None = None
    consumption_manifest_ref: str | None = None
    consumption_manifest_hash: Hash | None = None

    @model_validator(mode="after")
    def _has_both_identities(self) -> Self:
        artifact = self.artifact_ref, self.artifact_hash
        manifest = self.consumption_manifest_ref, self.consumption_manifest_hash
        if self.lifecycle != "inactive" and None in (*artifact, *manifest):
            raise ValueError(
                f"{self.record_id} is {self.lifecycle}, so it needs the path and hash "
                "of both its artifact and its manifest"
            )
        return self


class ReferenceAssetRegistry(Record):
    schema_version: Literal[1] = 1
    registry_version: Version
    records: tuple[ReferenceAssetRecord, ...]

    @model_validator(mode="after")
    def _has_unique_records(self) -> Self:
        _refuse_repeats(record.record_id for record in self.records)
        return self

    def find(self, record_id: str) -> ReferenceAssetRecord | None:
        return next((record for record in self.records if record.record_id == record_id), None)


class ReferenceAssetEntry(Record):
    path: str
    """From the trusted root."""
    size: Annotated[int, Field(ge=0, lt=2**53)]
    sha256: Hash


class ReferenceAssetConsumptionManifest(Record):
    """Every file of one record that the writer may see. It is stored as canonical JSON."""

    schema_version: Literal[1] = 1
    record_id: Name
    entries: Annotated[tuple[ReferenceAssetEntry, ...], Field(min_length=1)]


class PinnedRecord(Record):
    record_id: Name
    role: Role


class ReferenceAssetPolicy(Record):
    """One route: which records, in which roles, go to which consumer."""

    version: Version = 1
    enabled: bool = True
    consumer_ref: Name
    records: Annotated[tuple[PinnedRecord, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _has_unique_records(self) -> Self:
        _refuse_repeats(pin.record_id for pin in self.records)
        return self


class ReferenceTrust(Record):
    """The `[references]` table of the settings. An empty one trusts nothing."""

    root: Path | None = None
    trusted_root_id: Name | None = None
    """Stands for the root in receipts, so that they are the same on every machine."""
    registry: str = REGISTRY_FILE
    """From the root."""
    registry_hash: Hash | None = None
    verifier_version: Version | None = None
    policies: dict[Name, ReferenceAssetPolicy] = Field(default_factory=dict)


class ReferenceAssetVerificationReceipt(Record):
    """That one record was verified. It holds no time or path, so that a second one is equal."""

    record_id: Name
    role: Role
    consumer_ref: Name
    trusted_root_id: Name
    verifier_version: Version
    policy_id: Name
    policy_version: Version
    policy_hash: Hash
    registry_version: Version
    expected_registry_hash: Hash
    observed_registry_hash: Hash
    expected_artifact_hash: Hash
    observed_artifact_hash: Hash
    expected_manifest_hash: Hash
    observed_manifest_hash: Hash
    snapshot_hash: Hash
    """Of the files that the writer was given."""


def _refuse_repeats(record_ids: Iterable[str]) -> None:
    seen = set()
    for record_id in record_ids:
        if record_id in seen:
            raise ValueError(f"{record_id} is listed twice")
        seen.add(record_id)
