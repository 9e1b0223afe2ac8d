"""Finding earlier runs: the one that a request has already had, and a game's latest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from playwitness.evidence.folder import Evidence, Run, game_folder, key_path, open_run, pointer_path
from playwitness.evidence.layout import is_hidden, mark_output
from playwitness.evidence.seal import SEAL, BrokenEvidence
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import TesterError


@contextmanager
def claim(out: Path, request: AcceptanceRequest, snapshot: Snapshot) -> Iterator[Run | None]:
    """Hold the request's idempotency key, and yield the run already sealed for it, if any.

    Seal a new run before leaving the block. A sealed run that has been changed since raises
    `BrokenEvidence`: it is neither returned nor quietly replaced.
    """
    if request.idempotency_key is None:
        yield None
        return
    mark_output(out)
    with FileLock(key_path(out, request.idempotency_key).with_suffix(".lock")):
        yield _sealed_run(out, request, snapshot)


def last_run(out: Path, game_id: str) -> Path | None:
    folders = (seal.parent for seal in game_folder(out, game_id).glob(f"*/{SEAL}"))
    return max((folder for folder in folders if not is_hidden(folder.name)), default=None)


def _sealed_run(out: Path, request: AcceptanceRequest, snapshot: Snapshot) -> Run | None:
    pointer = pointer_path(out, request, snapshot)
    names = pointer.read_text(encoding="utf-8").splitlines() if pointer.exists() else []
    for run_dir in (out / name for name in names if name and (out / name).is_dir()):
        evidence = _opened(run_dir)
        is_for_key = pointer_path(out, evidence.playtest.request, snapshot) == pointer
        if is_for_key and _is_same_game(evidence, snapshot):
            return Run(run_dir, evidence.playtest)
    return None


def _opened(run_dir: Path) -> Evidence:
    try:
        return open_run(run_dir)
    except BrokenEvidence as error:
        advice = f"{run_dir} was sealed for this key. Delete it, or use a new key."
        raise BrokenEvidence(*error.problems, advice) from error


def _is_same_game(evidence: Evidence, snapshot: Snapshot) -> bool:
    request = evidence.playtest.request
    try:
        now = snapshot.asked_like(evidence.snapshot or snapshot)
    except TesterError:  # A file that could be read then cannot be now.
        return False
    return (now.artifact_hash, now.entry) == (request.artifact_hash, request.entry)
