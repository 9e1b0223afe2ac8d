"""The daily ledger of rounds. A baseline exists only as the standing in its latest line."""

import os
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from playwitness.evaluation.bundle import MANIFEST, bundle_folder, read_bundle
from playwitness.evaluation.gates import BASELINE_ROUNDS, blind_spots
from playwitness.evidence.seal import BrokenEvidence, encode_json
from playwitness_contracts.base import sha256
from playwitness_contracts.evaluation import Evaluation, RunManifest, Standing


def enter(out: Path, result: Evaluation) -> Evaluation:
    """Appends a round whose bundle is in place, with the standing that it leads to."""
    runs = out / "runs"
    with FileLock(runs / "ledger.lock"):
        earlier = [each for each in entries(out) if each.seats == result.seats]
        standing = _standing(out, earlier[-1] if earlier else None, result)
        result = result.model_copy(update={"baseline": standing})
        with (runs / f"{datetime.now(UTC):%Y-%m-%d}.jsonl").open("a+b") as ledger:
            ledger.seek(0)
            # A line without its end is that of a writer who died.
            ledger.truncate(ledger.read().rfind(b"\n") + 1)
            ledger.write(encode_json(result, indent=None))
            ledger.flush()
            os.fsync(ledger.fileno())
    return result


def entries(out: Path) -> list[Evaluation]:
    """Oldest first. Nothing before a damaged line counts, since that round may have failed."""
    found: list[Evaluation] = []
    for path in sorted((out / "runs").glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            try:
                found.append(Evaluation.model_validate_json(line))
            except ValidationError:
                found.clear()
    return found


def _standing(out: Path, last: Evaluation | None, result: Evaluation) -> Standing:
    before = last.baseline if last and last.baseline else Standing()
    if result.verdict != "pass":
        why = "this round failed" if result.verdict else "this round has no verdict"
        return Standing(voided=why if before.rounds else None)
    run_id = str(result.run_id)
    own = {run_id: sha256((bundle_folder(out, run_id) / MANIFEST).read_bytes())}
    if not (last and before.rounds):
        return Standing(state="building", rounds=own)
    try:
        _check_binding(last, result)
        manifests = [_bound(out, *each) for each in (before.rounds | own).items()]
    except BrokenEvidence as error:
        return Standing(state="building", rounds=own, voided=error.problems[0].rstrip("."))
    return _extended(before, own, manifests)


def _extended(before: Standing, own: dict[str, str], manifests: list[RunManifest]) -> Standing:
    rounds = before.rounds | own
    if before.state == "confirmed":
        return before
    if before.state == "created":
        return Standing(state="confirmed", rounds=rounds)
    if len(rounds) < BASELINE_ROUNDS:
        return Standing(state="building", rounds=rounds)
    if keys := blind_spots(each.scores for each in manifests):
        why = f"{', '.join(keys)} went wrong in more than one of three rounds"
        return Standing(state="building", rounds=dict(list(rounds.items())[1:]), voided=why)
    return Standing(state="created", rounds=rounds)


def _check_binding(last: Evaluation, result: Evaluation) -> None:
    before = dict(last.binding or ())
    if changed := [name for name, value in result.binding or () if value != before.get(name)]:
        raise BrokenEvidence(f"these changed: {', '.join(changed)}")


def _bound(out: Path, run_id: str, manifest_hash: str) -> RunManifest:
    try:
        manifest, files = read_bundle(bundle_folder(out, run_id))
    except BrokenEvidence as error:
        raise BrokenEvidence(f"the bundle {run_id} is incomplete: {error.problems[0]}") from error
    if sha256(files[MANIFEST]) != manifest_hash:
        raise BrokenEvidence(f"the bundle {run_id} was replaced")
    return manifest
