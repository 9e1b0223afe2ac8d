"""Answers for a scripted server that sits as a judge."""

import json


def evidence_in(seen):
    return json.loads(seen.texts[0].partition("\n")[2])


def agreeing(seen, **changes):
    """Accepts all that it can without breaking the protocol, and looks at no picture."""
    evidence = evidence_in(seen)
    rows = [
        {"obligation_id": each["obligation_id"], "status": "missing", "sequence_refs": []}
        | ({"status": "satisfied", "sequence_refs": each["sequence_refs"]} if _holds(each) else {})
        for each in evidence["obligations"]
    ]
    readings = [each | {"value": "1"} for each in evidence["values_to_read"]]
    return {"decision": "accept", "obligations": rows, "readings": readings} | changes


def answering(**changes):
    return lambda seen: agreeing(seen, **changes)


def by_slot(a, b):
    return lambda seen: (a if "Work forwards" in seen.system else b)(seen)


def _holds(candidate):
    return candidate["status"] == "satisfied"
