"""Results built by hand, for what reads a batch and plays nothing."""

from pathlib import Path

from playwitness.batch.results import append_result
from playwitness_contracts.base import sha256
from playwitness_contracts.result import Result

PROVEN = {"id": "door.opens", "status": "satisfied", "title": "The door opens"}


def record(game, outcome="accept", *, run_id=None, **fields):
    defaults = {
        "subtype": None,
        "profile": "door",
        "mode": "enforce",
        "artifact_hash": sha256(game.encode()),
        "run_dir": Path("out", game, run_id or f"run-{game}"),
        "seconds": 1.5,
        "obligations": [PROVEN],
        "findings": [],
        "failure": {"layer": "none", "reason": ""},
    }
    return Result(game=game, outcome=outcome, **defaults | fields)


def output_folder(out, results):
    out.mkdir(parents=True)
    for result in results:
        append_result(out, result)
    return out
