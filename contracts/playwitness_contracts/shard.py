"""`shard.json`: which part of which batch an output folder holds."""

from playwitness_contracts.base import Hash, Record


class ShardRecord(Record):
    number: int
    of: int
    games: tuple[str, ...]
    """The ids of the whole batch."""
    settings_hash: Hash
