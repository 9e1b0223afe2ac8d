"""The hooks. Each imports what it needs, so that loading the plugin does not load OpenCV."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from playwitness.hookspecs import (
    Actor,
    Case,
    CompoundMoves,
    Figure,
    Gate,
    GateSet,
    Witness,
    hookimpl,
)

if TYPE_CHECKING:
    from playwitness.actors.scout import Trial
    from playwitness.evidence.folder import Evidence
    from playwitness_contracts.base import Record
    from playwitness_contracts.request import AcceptanceRequest
    from playwitness_contracts.verdict import Finding
    from playwitness_match3.players import LevelPlayer, RulesPlayer

PROFILE = "match3"
STANDARD = "match3-standard"
INTERACTION = "match3.orthogonal-swap"


@hookimpl
def playwitness_profiles() -> list[Path]:
    return [Path(__file__).with_name(f"{name}.toml") for name in (PROFILE, STANDARD)]


@hookimpl
def playwitness_settings() -> dict[str, type[Record]]:
    from playwitness_match3.settings import TABLE, Match3Settings

    return {TABLE: Match3Settings}


@hookimpl
def playwitness_guess(trial: Trial) -> str | None:
    from playwitness_match3.gestures import swaps_tiles

    return PROFILE if swaps_tiles(trial) else None


@hookimpl
def playwitness_solver(request: AcceptanceRequest) -> Actor | None:
    return _player(request) if _is_match3(request) else None


@hookimpl
def playwitness_compound_moves(request: AcceptanceRequest) -> CompoundMoves | None:
    if not _is_match3(request):
        return None
    from playwitness_match3.players import play_chosen_swaps

    return partial(play_chosen_swaps, _player(request))


@hookimpl
def playwitness_witnesses(profile_id: str) -> list[Witness]:
    if profile_id != PROFILE:
        return []
    from playwitness_match3.witness import board_events

    return [board_events]


@hookimpl
def playwitness_gates(profile_id: str, interaction_id: str | None) -> list[Gate]:
    if profile_id not in (PROFILE, STANDARD) and interaction_id != INTERACTION:
        return []
    from playwitness_match3.gates import RulesGate, SpecialtyGate

    return [RulesGate() if profile_id == PROFILE else SpecialtyGate()]


@hookimpl(specname="playwitness_gate_sets")
def playwitness_motion_runs(request: AcceptanceRequest) -> list[GateSet]:
    if not _is_match3(request) or request.proof_profile_id == STANDARD:
        return []
    from playwitness_match3.motion import MotionRuns

    return [MotionRuns()]


@hookimpl
def playwitness_gate_sets(request: AcceptanceRequest) -> list[GateSet]:
    if request.proof_profile_id != STANDARD:
        return []
    from playwitness_match3.standard import audio
    from playwitness_match3.standard.gates import VisualGates

    visual = VisualGates()
    return [visual, *audio.gate_sets(request, earlier=[visual])]


@hookimpl
def playwitness_figures(evidence: Evidence) -> list[Figure]:
    if evidence.playtest.request.proof_profile_id != STANDARD:
        return []
    from playwitness_match3.standard import audio
    from playwitness_match3.standard.figures import figures

    return [*figures(evidence), *audio.figures(evidence)]


@hookimpl
def playwitness_findings(case: Case) -> list[Finding]:
    if not case.reading.take.side_runs:
        return []
    from playwitness_match3.motion import motion_findings

    return motion_findings(case)


@hookimpl
def playwitness_feedback(evidence: Evidence) -> list[str]:
    if not _is_match3(evidence.playtest.request):
        return []
    from playwitness_match3.review import broken_rule_section

    return broken_rule_section(evidence)


@hookimpl
def playwitness_audit(evidence: Evidence) -> dict[str, str]:
    if not _is_match3(evidence.playtest.request):
        return {}
    from playwitness_match3.review import audit

    return {"match3.json": audit(evidence)}


def _player(request: AcceptanceRequest) -> RulesPlayer | LevelPlayer:
    from playwitness_match3.players import LevelPlayer, RulesPlayer

    if request.proof_profile_id == STANDARD:
        from playwitness_match3.standard.player import StandardPlayer

        return StandardPlayer()
    return RulesPlayer() if request.proof_profile_id == PROFILE else LevelPlayer()


def _is_match3(request: AcceptanceRequest) -> bool:
    return request.proof_profile_id in (PROFILE, STANDARD) or request.interaction_id == INTERACTION
