"""`[plugin_settings.rich]`: the contracts that the caller asks for."""

from collections.abc import Collection
from typing import Literal, Self

from pydantic import Field, model_validator

from playwitness_contracts.base import Record
from playwitness_contracts.request import GamePath
from playwitness_contracts.verdict import TesterError
from playwitness_rich.source import SourceCheck, SourceNames

System = Literal["presentation", "resource", "merge", "order"]


class Table(Record):
    """A JSON file that holds a list of rows."""

    file: GamePath
    schema_file: GamePath
    id: str = "id"
    """The field that names a row."""
    references: dict[str, GamePath] = Field(default_factory=dict)
    """For each field that holds an id or a list of ids, the table whose rows they name."""
    system: System = "resource"


class Source(Record):
    file: GamePath
    checks: tuple[SourceCheck, ...] = Field(min_length=1)


class RichSettings(Record):
    tables: tuple[Table, ...] = ()
    sources: tuple[Source, ...] = ()
    names: SourceNames = Field(default_factory=SourceNames)

    @model_validator(mode="after")
    def _references_name_tables(self) -> Self:
        named = {file for table in self.tables for file in table.references.values()}
        if unknown := named - {table.file for table in self.tables}:
            raise ValueError(f"references names {min(unknown)}, which is not among the tables")
        return self

    def demand_locked_schemas(self, locked: Collection[str]) -> None:
        """A schema lies in the game's folder, where the writer could loosen it until it fits."""
        if loose := {table.schema_file for table in self.tables}.difference(locked):
            reason = f"The schema {min(loose)} is not locked. Add its SHA-256 under [locked_files]."
            raise TesterError("registry_error", reason)
