"""The hooks. Each imports what it needs, so that loading the plugin loads no library."""

from pathlib import Path
from typing import TYPE_CHECKING

from playwitness.hookspecs import Actor, GateSet, hookimpl

if TYPE_CHECKING:
    from playwitness_contracts.base import Record
    from playwitness_contracts.request import AcceptanceRequest

PROFILE = "rich-business"
TABLE = "rich"


@hookimpl
def playwitness_profiles() -> list[Path]:
    return [Path(__file__).with_name("rich-business.toml")]


@hookimpl
def playwitness_settings() -> dict[str, type[Record]]:
    from playwitness_rich.settings import RichSettings

    return {TABLE: RichSettings}


@hookimpl
def playwitness_solver(request: AcceptanceRequest) -> Actor | None:
    if request.proof_profile_id != PROFILE:
        return None
    from playwitness_rich.solver import Shopkeeper

    return Shopkeeper()


@hookimpl
def playwitness_gate_sets(request: AcceptanceRequest) -> list[GateSet]:
    """The contracts are about files, so the caller may ask for them under any profile."""
    sets: list[GateSet] = []
    if request.proof_profile_id == PROFILE:
        from playwitness_rich.gates.playing import PlayGates

        sets.append(PlayGates())
    if TABLE in request.plugin_settings:
        from playwitness_rich.gates.contracts import ContractGates
        from playwitness_rich.settings import RichSettings

        settings = RichSettings.model_validate(request.plugin_settings[TABLE])
        settings.demand_locked_schemas(request.locked_files)
        sets.append(ContractGates(settings))
    return sets
