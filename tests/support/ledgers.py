"""Run records and ledgers, built by hand."""

import json

from playwitness_contracts.rounds import RunRecord

VARIANTS = ("candy", "farm", "mine", "sushi", "tower")


def line(number=1, variant="candy", **fields):
    """Only the five fields that every ledger must have."""
    passing = {"decision": "accept", "pass_gate": True, "finished": True, "fail_system": None}
    return {"run_id": f"r{number}-{variant}", **passing, **fields}


def lines_of(*rounds):
    """A round is a number of unattributed failures, or the systems of its failures."""
    lines = []
    for number, failures in enumerate(rounds, 1):
        systems = [None] * failures if isinstance(failures, int) else failures
        failed = [{"decision": "fix", "fail_system": system} for system in systems]
        fields = failed + [{}] * (len(VARIANTS) - len(failed))
        lines += [line(number, v, **f) for v, f in zip(VARIANTS, fields, strict=True)]
    return lines


def named(lines, model="small"):
    return [{"model": model, "variant": each["run_id"].partition("-")[2], **each} for each in lines]


def rounds_of(*rounds):
    records = [RunRecord(**each) for each in named(lines_of(*rounds))]
    return [records[start : start + 5] for start in range(0, len(records), 5)]


def write_ledger(path, lines):
    path.write_text("".join(json.dumps(each) + "\n" for each in lines))
    return path
