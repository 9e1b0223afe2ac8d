"""One line of a ledger, as this or another tool wrote it."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails, from_json

from playwitness.intake.errors import UsageError
from playwitness.intake.tables import misspelling
from playwitness.proof.values import printable, shorten
from playwitness_contracts.rounds import FAIL_SYSTEMS, RunRecord

NOT_ACCEPTED = ("reject", "inconclusive")
"""Outcomes that a tool may have copied into `decision`. Both mean `fix`."""
FIXES = {
    "run_id": "Write text that holds the round, such as r1-candy",
    "decision": "Write accept or fix. Leave out a game that ended in a tester error",
    "pass_gate": "Write true or false",
    "finished": "Write true or false",
    "fail_system": f"Write {', '.join(FAIL_SYSTEMS)} or null",
    "infra_flags": "Write a list of names",
    "cost": "Write an amount such as 1.25, with no currency sign, or leave it out",
    "wall_seconds": "Write a number of seconds such as 90.5, or leave it out",
    "tokens_out": "Write a whole number such as 12000, or leave it out",
    "repairs": "Write a whole number, or leave it out",
}
COUNTED = (*FIXES, "model", "variant")
"""The fields whose misspelling would change a decision or a figure in silence."""
ONE_OBJECT = "Write each record as one JSON object on a line of its own."


def as_line(record: RunRecord) -> str:
    """ASCII, so that no character in a name can end the line."""
    return json.dumps(record.model_dump(mode="json"))


def parse_line(line: bytes, where: str) -> RunRecord:
    try:
        values = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{where} is not UTF-8. Save the ledger as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        problem = getattr(error, "msg", error)
        raise UsageError(f"{where} is not JSON ({problem}). {ONE_OBJECT}") from error
    if not isinstance(values, dict):
        raise UsageError(f"{where} is not an object. {ONE_OBJECT}")
    return parse_record(values, where)


def parse_record(values: Mapping[str, Any], where: str) -> RunRecord:
    """Fields that are unknown, null or empty are passed over."""
    named = {name.strip().lower(): value for name, value in values.items()}
    if slip := misspelling(named, COUNTED, "field"):
        raise UsageError(f"{where}: {printable(slip)}, or add that field beside it.")
    fields = {
        name: plain
        for name, value in named.items()
        if name in RunRecord.model_fields and (plain := _plain(name, value)) not in (None, "")
    }
    try:
        return RunRecord.model_validate(fields)
    except ValidationError as error:
        raise UsageError(f"{where}: {_explain(error.errors()[0], fields)}.") from error


def is_torn(last_line: bytes) -> bool:
    """The start of a record whose writing was cut off, as opposed to a line that is wrong."""
    try:
        from_json(last_line)
    except ValueError as error:
        return last_line.startswith(b"{") and str(error).startswith("EOF while parsing")
    return False


def _plain(name: str, value: Any) -> Any:
    value = printable(value.strip()) if isinstance(value, str) else value
    match name, value:
        case "decision", str() if value.lower() in NOT_ACCEPTED:
            return "fix"
        case "decision" | "fail_system", str():
            return value.lower()
        case "model" | "variant", int():
            return str(value)
        case "infra_flags", str():
            return _plain(name, value.split(","))
        case "infra_flags", dict():
            return _plain(name, [flag for flag, is_set in value.items() if is_set])
        case "infra_flags", list():
            return [_plain("flag", flag) for flag in value if flag]
    return value


def _explain(error: ErrorDetails, fields: Mapping[str, Any]) -> str:
    field = str(error["loc"][0]) if error["loc"] else "run_id"
    fix = FIXES.get(field, "Write it as text, or leave it out")
    if field not in fields:
        return f"{field} is missing. {fix}"
    found = f"{field} is {shorten(json.dumps(fields[field], ensure_ascii=False))}"
    return f"{found}. {fix}" if error["loc"] else f"{found}: {error['ctx']['error']}"
