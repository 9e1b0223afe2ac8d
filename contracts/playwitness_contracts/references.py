"""Approved example games, and the proof that a writer got exactly their bytes."""

from playwitness_contracts.base import Record


class ReferenceTrust(Record):
    """The `[references]` table of the settings."""


class ReferenceAssetVerificationReceipt(Record):
    pass
