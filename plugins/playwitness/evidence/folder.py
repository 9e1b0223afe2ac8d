"""The run folder: all that is needed to check a decision or play it again, written once."""

import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from playwitness.decision.summary import summarise
from playwitness.evidence.disk import append_whole
from playwitness.evidence.layout import mark_output
from playwitness.evidence.libraries import Libraries, Library
from playwitness.evidence.seal import (
    BrokenEvidence,
    decode_json,
    encode_json,
    encode_text,
    need,
    read_sealed,
    write_sealed,
)
from playwitness.evidence.snapshot import Snapshot
from playwitness.vision.pictures import Pictures
from playwitness_contracts.base import sha256
from playwitness_contracts.decision import Playtest
from playwitness_contracts.models import Call
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import Frame, Take
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.seal import StoredGame
from playwitness_contracts.verdict import TesterError

DECISION = "decision.json"
SUMMARY = "summary.json"
TAKES = "takes.json"
REGISTRY = "registry.json"
GAME = "game.json"
CALLS = "calls.json"
AUDIT = "audit"
BLOBS = "blobs"
"""The game's files, named by hash alone so that nothing takes them for a game or for tests."""
KEYS = ".keys"
"""Beside the games' folders: a lock for each idempotency key, and where its runs are."""

MAX_NAME_CHARS = 60
"""At four bytes a character, with a suffix, this still fits a file name."""


@dataclass(frozen=True)
class Evidence:
    playtest: Playtest
    takes: tuple[tuple[Take, ...], ...]
    """For each roll, one take per window size."""
    profiles: tuple[Profile, ...]
    """The whole registry."""
    pictures: Pictures
    snapshot: Snapshot | None
    calls: tuple[Call, ...] = ()
    audit: Mapping[str, bytes] = field(default_factory=dict)
    """What models were shown and answered. It is stored, and never read back."""


@dataclass(frozen=True)
class Run:
    run_dir: Path
    playtest: Playtest


def new_run_id() -> str:
    """Ids sort in the order that their runs began."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}"


def began(run_id: str) -> datetime:
    """A run's id starts with its time, which unlike a file's outlasts being copied."""
    return datetime.strptime(run_id.rpartition("-")[0], "%Y%m%d-%H%M%S-%f").replace(tzinfo=UTC)


def game_folder(out: Path, game_id: str) -> Path:
    """An id that is not a safe name gets a suffix, so that two games never share a folder."""
    name = re.sub(r"[^\w.-]+", "-", game_id)[:MAX_NAME_CHARS].strip(".-") or "game"
    return out / (name if name == game_id else f"{name}-{sha256(encode_text(game_id))[:8]}")


def key_path(out: Path, key: str) -> Path:
    return out / KEYS / sha256(encode_text(key))


def pointer_path(out: Path, request: AcceptanceRequest, snapshot: Snapshot) -> Path:
    """The file that lists the runs sealed for this key and task that began from these bytes."""
    parts = (request.task_binding_hash, snapshot.opening_hash, request.idempotency_key or "")
    return key_path(out, " ".join(parts)).with_suffix(".run")


def seal_run(out: Path, evidence: Evidence, documents: Mapping[str, str]) -> Run:
    playtest = evidence.playtest
    run_dir = game_folder(out, playtest.request.game_id) / playtest.run_id
    files = {name: encode_text(text) for name, text in documents.items()} | _encode(evidence)
    try:
        mark_output(out)
        write_sealed(run_dir, files)
        # A run that kept no game cannot be shown to be of the same artifact.
        if playtest.request.idempotency_key is not None and evidence.snapshot:
            point_to(run_dir, pointer_path(out, playtest.request, evidence.snapshot))
    except OSError as error:
        reason = f"Cannot write {run_dir}: {error.strerror}. Choose another output folder."
        raise TesterError("environment_error", reason) from error
    return Run(run_dir, playtest)


def open_run(run_dir: Path) -> Evidence:
    """Raises `BrokenEvidence` unless the folder is as it was sealed."""
    return decode_run(read_sealed(run_dir))


def decode_run(files: Mapping[str, bytes]) -> Evidence:
    """Read the records, and hold each frame and game file to the hash that it is cited by."""
    playtest = decode_json(files, DECISION, Playtest)
    takes = decode_json(files, TAKES, tuple[tuple[Take, ...], ...])
    profiles = decode_json(files, REGISTRY, tuple[Profile, ...])
    pictures = Pictures()
    for ref, frame_hash in _cited(takes):
        pictures.add(_cited_file(files, ref, frame_hash))
    calls = decode_json(files, CALLS, tuple[Call, ...]) if CALLS in files else ()
    return Evidence(playtest, takes, profiles, pictures, _decode_game(files), calls)


def _encode(evidence: Evidence) -> dict[str, bytes]:
    return {
        DECISION: encode_json(evidence.playtest),
        SUMMARY: encode_json(summarise(evidence.playtest)),
        TAKES: encode_json(evidence.takes, indent=None),
        REGISTRY: encode_json(evidence.profiles, indent=None),
        **{ref: evidence.pictures.png(each) for ref, each in _cited(evidence.takes)},
        **(_encode_game(evidence.snapshot) if evidence.snapshot else {}),
        **({CALLS: encode_json(evidence.calls)} if evidence.calls else {}),
        **{f"{AUDIT}/{name}": data for name, data in evidence.audit.items()},
    }


def _encode_game(snapshot: Snapshot) -> dict[str, bytes]:
    files, served = snapshot.files, snapshot.libraries.served
    hashes = {path: sha256(files[path]) for path in sorted(files)}
    game = StoredGame(
        entry=snapshot.entry,
        files=hashes,
        pins=tuple(served),
        missed_paths=snapshot.missed,
        missed_urls=snapshot.libraries.missed,
    )
    return {
        GAME: encode_json(game),
        **{f"{BLOBS}/{blob}": files[path] for path, blob in hashes.items()},
        **{f"{BLOBS}/{pin.sha256}": body for pin, body in served.items() if pin.sha256},
    }


def _decode_game(files: Mapping[str, bytes]) -> Snapshot | None:
    if GAME not in files:
        return None
    game = decode_json(files, GAME, StoredGame)
    stored = {path: _blob(files, blob) for path, blob in game.files.items()}
    served = {p.url: Library(p, _blob(files, p.sha256) if p.sha256 else b"") for p in game.pins}
    libraries = Libraries(served.get)
    for url in (*served, *game.missed_urls):
        libraries.read(url)
    return Snapshot(stored, game.entry, libraries=libraries, missed=game.missed_paths)


def _blob(files: Mapping[str, bytes], blob: str) -> bytes:
    return _cited_file(files, f"{BLOBS}/{blob}", blob)


def _cited_file(files: Mapping[str, bytes], name: str, cited_hash: str) -> bytes:
    data = need(files, name)
    if sha256(data) != cited_hash:
        raise BrokenEvidence(f"{name} does not have the hash that it is cited by.")
    return data


def _cited(takes: tuple[tuple[Take, ...], ...]) -> list[tuple[str, str]]:
    frames = (frame for roll in takes for take in roll for frame in _frames(take))
    return sorted({(frame.ref, frame.hash) for frame in frames})


def _frames(take: Take) -> Iterator[Frame]:
    recordings = [take.recording, *filter(None, [take.recurrence]), *take.side_runs.values()]
    yield from filter(None, (recording.boot_frame for recording in recordings))
    yield from filter(None, (each.frame for run in recordings for each in run.samples))
    for steps in (*(each.steps for each in recordings), *(each.steps for each in take.controls)):
        yield from filter(None, (step.frame for step in steps))


def point_to(run_dir: Path, pointer: Path) -> None:
    pointer.parent.mkdir(exist_ok=True)
    append_whole(pointer, f"{run_dir.parent.name}/{run_dir.name}\n".encode())
