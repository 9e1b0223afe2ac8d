"""Rebuilds a decision from its run folder: offline, with no browser, and writing nothing."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jsonpointer import resolve_pointer

from playwitness.decision import publish
from playwitness.decision.assets import ASSET_GATE
from playwitness.decision.final import decide
from playwitness.decision.summary import summarise
from playwitness.evidence.folder import (
    CALLS,
    DECISION,
    GAME,
    REGISTRY,
    SUMMARY,
    TAKES,
    Evidence,
    decode_run,
)
from playwitness.evidence.seal import BrokenEvidence, decode_json, encode_json, read_sealed
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import ModelJudge
from playwitness.judges.backstop import BACKSTOP_GATE
from playwitness.judges.panel import Panel
from playwitness.plugins import Plugins
from playwitness.proof.registry import Registry
from playwitness.proof.required import resolve
from playwitness_contracts.decision import Playtest, Roll
from playwitness_contracts.recording import Take
from playwitness_contracts.verdict import TesterError

DEFAULT_JUDGES = ("events", "pixels")
"""For a roll that names none, because it ended before they sat."""
NEVER_ABSENT = ("/schema_version", "/request/acceptance_mode", "/outcome")
MAX_SHOWN_CHARS = 80
"""Enough of a differing value to recognise it."""


def verify(run_dir: Path, plugins: Plugins) -> tuple[str, ...]:
    """Why the folder does not support its decision. Empty when it does."""
    try:
        _verified(run_dir, plugins)
    except BrokenEvidence as error:
        return error.problems
    return ()


def publish_refusal(
    run_dir: Path,
    snapshot: Snapshot,
    *,
    plugins: Plugins,
    task_binding_hash: str,
    allowed_profiles: Collection[str],
) -> str | None:
    """Why this run does not allow publishing `snapshot`, or None if it does."""
    if stripped := _stripped(run_dir):
        return f"downgrade_detected: {DECISION} has no {stripped}."
    try:
        evidence = _verified(run_dir, plugins)
    except BrokenEvidence as error:
        return f"verification: {error}"
    profile_id = evidence.playtest.request.proof_profile_id
    profile = next((each for each in evidence.profiles if each.id == profile_id), None)
    # The sealed registry is only the run's own word for what a profile's name demands.
    if profile is None or profile not in plugins.registry.profiles:
        return f"profile: the run's {profile_id} is not the one installed. Check the game again."
    return publish.publish_refusal(
        evidence.playtest,
        profile,
        artifact_hash=snapshot.asked_like(evidence.snapshot or snapshot).artifact_hash,
        task_binding_hash=task_binding_hash,
        allowed_profiles=allowed_profiles,
        problems=(),
    )


def _verified(run_dir: Path, plugins: Plugins) -> Evidence:
    try:
        return _run_steps(run_dir, plugins)
    # A forged record can fit its schema and still hold text or numbers that have no hash.
    except ValueError as error:
        raise BrokenEvidence(f"{DECISION} cannot be rebuilt: {error}") from error


def _run_steps(run_dir: Path, plugins: Plugins) -> Evidence:
    """Each step relies on those before it, so the first that fails ends the list."""
    # 1. The folder has exactly the files, and the bytes, that were sealed.
    files = read_sealed(run_dir)
    # 2. The records fit their schemas; each frame and game file has the hash it is cited by.
    evidence = decode_run(files)
    playtest = evidence.playtest
    # 3. The stored game is the artifact that the request names.
    _check_artifact(evidence)
    # 4. The request is the one that was hashed.
    _check_request(playtest)
    # 5. The request and the sealed registry require the obligations that were judged.
    registry = _checked_registry(evidence)
    # 6. Each roll follows from its takes, with the judges and gates run again.
    rolls = _rebuilt_rolls(evidence, registry, plugins)
    # 7. The decision follows from the rolls.
    decision = _rebuilt_decision(evidence, registry, rolls)
    _compare(files, DECISION, decision)
    # 8. The summary follows from the decision.
    _compare(files, SUMMARY, summarise(decision))
    return evidence


def _check_artifact(evidence: Evidence) -> None:
    request, snapshot = evidence.playtest.request, evidence.snapshot
    if snapshot is None:
        if evidence.playtest.rolls:
            raise BrokenEvidence(f"{GAME} is missing, though the game was played.")
    elif (snapshot.artifact_hash, snapshot.entry) != (request.artifact_hash, request.entry):
        raise BrokenEvidence(f"{GAME} is not the artifact that {DECISION} names.")


def _check_request(playtest: Playtest) -> None:
    if playtest.request.acceptance_request_hash != playtest.acceptance_request_hash:
        raise BrokenEvidence(f"{DECISION} has a request that does not match its hash.")


def _checked_registry(evidence: Evidence) -> Registry:
    playtest = evidence.playtest
    try:
        registry = Registry(evidence.profiles)
        resolution = resolve(playtest.request, registry) if playtest.resolution else None
    except TesterError as error:
        raise BrokenEvidence(f"{REGISTRY} does not serve the request: {error}") from error
    if resolution != playtest.resolution:
        raise BrokenEvidence(f"{DECISION} requires other obligations than {REGISTRY} does.")
    return registry


def _rebuilt_rolls(evidence: Evidence, registry: Registry, plugins: Plugins) -> list[Roll]:
    rolls, takes = evidence.playtest.rolls, evidence.takes
    if len(rolls) != len(takes) or not all(takes):
        raise BrokenEvidence(f"{TAKES} does not have takes for exactly the rolls in {DECISION}.")
    return [_rebuilt(*pair, evidence, registry, plugins) for pair in zip(rolls, takes, strict=True)]


def _rebuilt(
    roll: Roll, takes: Sequence[Take], evidence: Evidence, registry: Registry, plugins: Plugins
) -> Roll:
    playtest, request = evidence.playtest, evidence.playtest.request
    try:
        if playtest.resolution is None or evidence.snapshot is None:
            raise ValueError("the run has no resolution, or no game")
        seated = [
            ModelJudge(s.judge) if s.prompt_hash else plugins.judge(s.judge) for s in roll.judges
        ]
        first, second = seated or map(plugins.judge, DEFAULT_JUDGES)
        panel = Panel.recorded((first, second), roll.judges)
        assessor = plugins.assessor(
            playtest.run_id, request, registry, panel, evidence.pictures, evidence.snapshot
        )
        _check_gates(roll, {gate.name for gate in assessor.gates} | assessor.gating.names)
        if any(slot.call and slot.call not in evidence.calls for slot in roll.judges):
            raise ValueError(f"a judge's call is not in {CALLS}")
        return assessor.assess(roll.roll_id, takes)
    # Forged takes can break any assumption that holds for real ones, and must then fail closed.
    except Exception as error:
        raise BrokenEvidence(f"{TAKES} cannot rebuild roll {roll.roll_id}: {error}") from error


def _check_gates(roll: Roll, loaded: set[str]) -> None:
    """A gate that is loaded must have run, or a forger could strike out one that blocked."""
    ran = {result.gate for result in roll.gates}
    if absent := ran - loaded - {ASSET_GATE, BACKSTOP_GATE}:
        raise LookupError(f"no plugin offers the gate {min(absent)!r}. Load it and try again.")
    if roll.judges and (unrun := loaded - ran):
        raise LookupError(f"the gate {min(unrun)!r} is loaded now, but this roll never met it.")


def _rebuilt_decision(evidence: Evidence, registry: Registry, rolls: Sequence[Roll]) -> Playtest:
    playtest = evidence.playtest
    return decide(
        run_id=playtest.run_id,
        request=playtest.request,
        registry=registry,
        resolution=playtest.resolution,
        rolls=rolls,
        transitions=playtest.transitions,
        frame_hashes=evidence.pictures,
        error=playtest.error,
        calls=evidence.calls,
    )


def _compare(files: Mapping[str, bytes], name: str, rebuilt: object) -> None:
    """Plain JSON is compared, because that is what other readers of the file will see."""
    stored = decode_json(files, name, object)
    if difference := next(_differences(stored, json.loads(encode_json(rebuilt)), ""), None):
        raise BrokenEvidence(f"{name} does not follow from the evidence: {difference}.")


def _differences(stored: Any, rebuilt: Any, pointer: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(rebuilt, dict) and stored.keys() == rebuilt.keys():
        for key in rebuilt:
            yield from _differences(stored[key], rebuilt[key], f"{pointer}/{key}")
    elif isinstance(stored, list) and isinstance(rebuilt, list) and len(stored) == len(rebuilt):
        for index, item in enumerate(rebuilt):
            yield from _differences(stored[index], item, f"{pointer}/{index}")
    elif stored != rebuilt:
        has, should = (json.dumps(value)[:MAX_SHOWN_CHARS] for value in (stored, rebuilt))
        yield f"{pointer or '/'} is {has}, but should be {should}"


def _stripped(run_dir: Path) -> str | None:
    """The first field that a decision must have and has not. It is read before the seal is."""
    path = run_dir / DECISION
    try:
        record = decode_json(
            {DECISION: path.read_bytes() if path.is_file() else b""}, DECISION, dict
        )
    except OSError, BrokenEvidence:
        return None
    return next((field for field in NEVER_ABSENT if not resolve_pointer(record, field, None)), None)
