"""Judges a run's stored takes again, with today's profiles and any judges. Nothing is played."""

from playwitness.decision.final import decide
from playwitness.decision.merge import needs_second_roll
from playwitness.evidence.folder import Evidence, new_run_id
from playwitness.hookspecs import Judges
from playwitness.judges.panel import Panel
from playwitness.models.spending import Spending, Tab
from playwitness.plugins import Plugins
from playwitness.proof.required import resolve
from playwitness_contracts.decision import Roll
from playwitness_contracts.verdict import TesterError


def judged_again(
    old: Evidence, judges: Judges, plugins: Plugins, spending: Spending, brief: str | None = None
) -> Evidence:
    """The new run is in shadow mode, so that nobody can ask until a game may be published."""
    if old.snapshot is None or not old.takes:
        raise TesterError("evidence_invalid", "The run has no play to judge. Check the game again.")
    run_id, registry, before = new_run_id(), plugins.registry, old.playtest
    changes = {
        **{"proof_registry_version": registry.version, "judged_again": before.run_id},
        **{"acceptance_mode": "shadow", "idempotency_key": None, "tester_hash": None},
    }
    request = before.request.model_copy(
        update=changes | ({} if brief is None else {"brief": brief})
    )
    tab, rolls = Tab(spending, run_id), list[Roll]()
    for roll, takes in zip(before.rolls, old.takes, strict=False):
        if not rolls or needs_second_roll(rolls[0]):
            panel = Panel.live(judges, tab.purse(roll.roll_id, "judges"))
            assessor = plugins.assessor(
                run_id, request, registry, panel, old.pictures, old.snapshot
            )
            rolls.append(assessor.assess(roll.roll_id, takes))
    playtest = decide(
        run_id=run_id,
        request=request,
        registry=registry,
        resolution=resolve(request, registry),
        rolls=rolls,
        transitions=[each.model_copy(update={"run_id": run_id}) for each in before.transitions],
        frame_hashes=old.pictures,
        calls=tab.calls,
    )
    takes_used, profiles = old.takes[: len(rolls)], tuple(registry.profiles)
    return Evidence(
        playtest, takes_used, profiles, old.pictures, old.snapshot, tab.calls, tab.audit
    )
