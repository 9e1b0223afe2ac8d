"""The runs in an output folder: those that a request has had, and those sealed elsewhere."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from playwitness.evidence.folder import (
    Evidence,
    Run,
    decode_run,
    game_folder,
    key_path,
    open_run,
    point_to,
    pointer_path,
)
from playwitness.evidence.layout import is_hidden, mark_output
from playwitness.evidence.seal import SEAL, BrokenEvidence, read_sealed, write_sealed
from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import TesterError

PLAIN_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*")
"""No name in a run folder is any other, and this one cannot lead out of it."""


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
    return next(iter(_runs(out, game_id)), None)


def finished_run(out: Path, request: AcceptanceRequest, snapshot: Snapshot) -> Run | None:
    """The latest run that decided this question about these bytes. A tester error decides none."""
    for run_dir in _runs(out, request.game_id):
        with suppress(BrokenEvidence):
            evidence = open_run(run_dir)
            playtest = evidence.playtest
            is_same = _question(playtest.request) == _question(request)
            if is_same and playtest.outcome != "tester_error" and _is_same_game(evidence, snapshot):
                return Run(run_dir, playtest)
    return None


def adopt_run(out: Path, files: Mapping[str, bytes], snapshot: Snapshot | None = None) -> Run:
    """Keep a run that was sealed elsewhere. With its snapshot, its key will find it again."""
    playtest = decode_run(files).playtest
    if odd := [name for name in (playtest.run_id, *files) if not PLAIN_NAME.fullmatch(name)]:
        raise BrokenEvidence(f"{odd[0]!r} is not a name that a run folder can have.")
    run_dir = game_folder(out, playtest.request.game_id) / playtest.run_id
    if not run_dir.exists():
        write_sealed(run_dir, files)
    elif read_sealed(run_dir) != files:
        raise BrokenEvidence(f"{run_dir} already holds another run.")
    if snapshot and playtest.request.idempotency_key is not None:
        point_to(run_dir, pointer_path(out, playtest.request, snapshot))
    return Run(run_dir, playtest)


def _runs(out: Path, game_id: str) -> list[Path]:
    """The latest first."""
    folders = (seal.parent for seal in game_folder(out, game_id).glob(f"*/{SEAL}"))
    return sorted((folder for folder in folders if not is_hidden(folder.name)), reverse=True)


def _question(request: AcceptanceRequest) -> dict[str, object]:
    """Without what a run settles for itself."""
    guessed = {"proof_profile_id"} if request.profile_source == "auto" else set()
    return request.model_dump(exclude={"artifact_hash", "repro", *guessed})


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
