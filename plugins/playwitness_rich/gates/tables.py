"""Whether the declared data tables fit their JSON Schemas, and their ids name rows that exist."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from playwitness.proof.values import quote, shorten
from playwitness_contracts.verdict import TesterError
from playwitness_rich.settings import System, Table

Files = Mapping[str, bytes | None]


class Breach(NamedTuple):
    system: System
    file: str
    message: str
    line: int | None = None


class _Unusable(Exception):
    """Its arguments are a file, and what is wrong with it."""


def table_breaches(tables: Sequence[Table], files: Files) -> Iterator[Breach]:
    rows: dict[str, list[dict[str, Any]]] = {}
    for table in tables:
        try:
            data = _read(table.file, files)
            yield from (Breach(table.system, table.file, m) for m in _misfits(table, data, files))
            if not (isinstance(data, list) and all(isinstance(row, dict) for row in data)):
                raise _Unusable(table.file, "it is not a list of rows.")
            rows[table.file] = data
        except _Unusable as error:
            yield Breach(table.system, *error.args)
    ids = {t.file: {_key(row.get(t.id)) for row in rows[t.file]} for t in tables if t.file in rows}
    for table in (each for each in tables if each.file in rows):
        found = _id_problems(table, rows[table.file], ids)
        yield from (Breach(table.system, table.file, message) for message in found)


def _read(path: str, files: Files) -> Any:
    if (data := files[path]) is None:
        raise _Unusable(path, "the file does not exist.")
    try:
        return json.loads(data, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise _Unusable(path, f"it is not JSON: {shorten(str(error))}.") from error


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")


def _misfits(table: Table, data: Any, files: Files) -> list[str]:
    try:
        from jsonschema import Draft202012Validator, SchemaError, validators
        from referencing import Registry
        from referencing.exceptions import Unresolvable
    except ImportError as error:
        raise TesterError(
            "environment_error",
            f"Data tables need a JSON Schema library ({error}). "
            "Install it with: pip install 'playwitness[rich]'",
        ) from error
    schema = _read(table.schema_file, files)
    try:
        is_named = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
        dialect = validators.validator_for(schema if is_named else {}, Draft202012Validator)
        dialect.check_schema(schema)
        # An empty registry, so that no `$ref` is ever fetched.
        errors = list(dialect(schema, registry=Registry()).iter_errors(data))
    except SchemaError as error:
        problem = f"it is not a JSON Schema: {shorten(error.message)}."
        raise _Unusable(table.schema_file, problem) from error
    except (Unresolvable, RecursionError) as error:
        problem = "a $ref leads out of the file, nowhere, or round in a circle."
        raise _Unusable(table.schema_file, problem) from error
    return sorted(f"{shorten(each.json_path)}: {shorten(each.message)}." for each in errors)


def _id_problems(
    table: Table, rows: Sequence[dict[str, Any]], ids: Mapping[str, set[str]]
) -> Iterator[str]:
    seen = set()
    for number, row in enumerate(rows):
        if table.id in row and _key(row[table.id]) in seen:
            yield f"$[{number}]: an earlier row has the {table.id} {quote(row[table.id])} too."
        seen.add(_key(row.get(table.id)))
        for field, target in table.references.items():
            value = row.get(field)
            for named in value if isinstance(value, list) else [value]:
                if named is not None and target in ids and _key(named) not in ids[target]:
                    yield f"$[{number}].{field}: {target} has no row {quote(named)}."


def _key(value: Any) -> str:
    """As JSON, so that `1` is neither `"1"` nor `true`."""
    return json.dumps(value)
