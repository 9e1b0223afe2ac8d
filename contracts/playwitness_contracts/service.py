"""The records of `playwitness serve`."""

from playwitness_contracts.base import Record


class ServiceLimits(Record):
    """The `[serve]` table of the settings."""
