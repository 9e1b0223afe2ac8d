"""The repro that a game's last run saved, which the next run tries first."""

from dataclasses import replace
from pathlib import Path

from playwitness.actors.scout import Scout
from playwitness.assessment import roll_seeds
from playwitness.evidence.folder import open_run
from playwitness.evidence.history import last_run
from playwitness.evidence.seal import BrokenEvidence
from playwitness_contracts.actions import Planned
from playwitness_contracts.request import AcceptanceRequest, Repro


def saved_repro(out: Path, request: AcceptanceRequest) -> Repro | None:
    """None unless the last run was for the same task and seed, and failed a floor gate."""
    if (folder := last_run(out, request.game_id)) is None:
        return None
    try:
        evidence = open_run(folder)
    except BrokenEvidence:
        return None
    playtest = evidence.playtest
    if (
        playtest.outcome != "reject"
        or playtest.request.task_binding_hash != request.task_binding_hash
    ):
        return None
    floor, takes = playtest.rolls[-1].floor, evidence.takes[-1]
    if floor.fault is None or floor.take is None:
        return None
    recording = takes[floor.take].recording
    if recording.requested_seed not in (roll_seeds(request, 1)[0], roll_seeds(request, 2)[0]):
        return None
    return Repro(
        run_id=playtest.run_id,
        seed=recording.requested_seed,
        viewport=recording.viewport,
        quantum_ms=recording.clock.quantum_ms,
        actions=recording.actions,
        fault=floor.fault,
    )


def try_repro(scout: Scout) -> None:
    """Raises `Broke` if it still fails."""
    if repro := scout.request.repro:
        clock = scout.stage.clock.model_copy(update={"quantum_ms": repro.quantum_ms})
        trial = scout.trial(stage=replace(scout.stage, viewport=repro.viewport, clock=clock))
        for action in repro.actions:
            trial.act(Planned(action=action))
        trial.close()
