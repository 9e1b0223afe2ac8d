"""Whether a decision permits publishing a game as it is now."""

from collections.abc import Collection, Iterator, Sequence

from playwitness.decision.final import adopted_roll
from playwitness_contracts.decision import Playtest
from playwitness_contracts.profile import Profile


def publish_refusal(
    playtest: Playtest,
    profile: Profile,
    *,
    artifact_hash: str,
    task_binding_hash: str,
    allowed_profiles: Collection[str],
    problems: Sequence[str],
) -> str | None:
    """The first condition that fails, as `name: explanation`, or None.

    The two hashes are recomputed by the caller now, and `problems` is what verification found.
    """
    refusals = [
        *_record_refusals(playtest, problems),
        *_profile_refusals(playtest, profile, allowed_profiles),
    ]
    if artifact_hash != playtest.request.artifact_hash:
        refusals.append("artifact_hash: the game has changed since it was checked. Check it again.")
    if task_binding_hash != playtest.request.task_binding_hash:
        refusals.append("task_binding_hash: this decision was made for another task.")
    return next(iter(refusals), None)


def _record_refusals(playtest: Playtest, problems: Sequence[str]) -> Iterator[str]:
    roll = adopted_roll(playtest.rolls, playtest.merge)
    if playtest.acceptance_request_hash != playtest.request.acceptance_request_hash:
        yield "downgrade_detected: the request, which holds the mode, was altered after sealing."
    if playtest.outcome != "accept":
        yield f"outcome: it is {playtest.outcome}, and only an accept can be published."
    agreeing = (
        playtest.accepted,
        playtest.failure.layer == "none",
        playtest.merge.merge_candidate.outcome == "accept",
        not playtest.final_postguard.problems,
        roll is not None and roll.roll_outcome.outcome == "accept",
        {row.status for row in playtest.obligations} == {"satisfied"},
    )
    if not all(agreeing):
        yield "self_contradictory: the decision says accept, and its own parts do not."
    if playtest.request.acceptance_mode != "enforce":
        yield "acceptance_mode: a shadow run is frozen. Check the game in enforce mode."
    if problems:
        yield f"verification: {'; '.join(problems)}"
    if roll and any(event.evidence_mode == "adapted" for event in roll.events):
        yield "evidence_mode: adapted events never publish. Have the game emit its own."


def _profile_refusals(
    playtest: Playtest, profile: Profile, allowed: Collection[str]
) -> Iterator[str]:
    request = playtest.request
    if request.proof_profile_id != profile.id:
        yield f"profile: the game was checked under {request.proof_profile_id}, not {profile.id}."
    if not profile.publishable:
        yield f"profile: {profile.id} proves too little to publish."
    if request.profile_source != "caller" and {profile.id, profile.genre}.isdisjoint(allowed):
        yield f"profile: the caller neither named nor allowed {profile.id}."
