"""The records of a generator's rounds."""

from playwitness_contracts.base import Record


class RoundLimits(Record):
    """The `[round]` table of the settings."""
