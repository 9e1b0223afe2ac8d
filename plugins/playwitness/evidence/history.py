"""Finding earlier runs: the one that a request has already had, and a game's latest."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from playwitness.evidence.folder import Run, game_folder, key_path, open_run, pointer_path
from playwitness.evidence.layout import is_hidden, mark_output
from playwitness.evidence.seal import SEAL
from playwitness_contracts.request import AcceptanceRequest


@contextmanager
def claim(out: Path, request: AcceptanceRequest) -> Iterator[Run | None]:
    """Hold the request's idempotency key, and yield the run already sealed for it, if any.

    Seal a new run before leaving the block. A sealed run that has been changed since raises
    `BrokenEvidence`: it is neither returned nor quietly replaced.
    """
    if request.idempotency_key is None:
        yield None
        return
    mark_output(out)
    with FileLock(key_path(out, request.idempotency_key).with_suffix(".lock")):
        yield _sealed_run(out, pointer_path(out, request))


def last_run(out: Path, game_id: str) -> Path | None:
    folders = (seal.parent for seal in game_folder(out, game_id).glob(f"*/{SEAL}"))
    return max((folder for folder in folders if not is_hidden(folder.name)), default=None)


def _sealed_run(out: Path, pointer: Path) -> Run | None:
    name = pointer.read_text(encoding="utf-8") if pointer.exists() else ""
    if not name or not (out / name).is_dir():
        return None
    playtest = open_run(out / name).playtest
    return Run(out / name, playtest) if pointer_path(out, playtest.request) == pointer else None
