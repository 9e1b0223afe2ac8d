"""The `[writer.codex]` table of the settings."""

from playwitness_contracts.base import Record


class CodexSettings(Record):
    pass
