"""`auto`: fixes one profile for a game that names none."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from playwitness.actors.opening import opened
from playwitness.actors.scout import Broke, Scout, Trial
from playwitness.actors.sweep import try_each_input
from playwitness.browser.stage import Stage
from playwitness.proof.registry import Registry
from playwitness.witness.reported import Reporter
from playwitness_contracts.profile import Profile
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import TesterError

CHANNEL = b"playwitness"
CODE_SUFFIXES = (".html", ".htm", ".js", ".mjs")

Guess = Callable[[Trial], str | None]


def guess_profile(
    request: AcceptanceRequest, stage: Stage, registry: Registry, guess: Guess
) -> Profile:
    """The genre whose events the game emits, else a plugin's guess, else the fallback."""
    fallback = next((each for each in registry.profiles if each.fallback), None)
    if fallback is None:
        raise TesterError("registry_error", "No profile is a fallback. Name one with --profile.")
    stage, reporter = replace(stage, seed=request.seed), Reporter(request, fallback, registry)
    genres = [each for each in registry.profiles if not (each.witnessed or each.extends)]
    owners = {event.type: genre.id for genre in genres for event in genre.event_specs}
    named = [adapter.event for adapter in request.adapters]
    if not named and CHANNEL in (source := _source(stage)):
        # Most events come only deep in play, so the source is the quicker witness.
        named = [name for name in owners if name.encode() in source]
        named = named or _heard(stage, reporter)
    votes = Counter(owners[name] for name in named if name in owners)
    chosen = votes.most_common(1)[0][0] if votes else _guessed(stage, reporter, guess)
    return registry.select(chosen) if chosen else fallback


def _guessed(stage: Stage, reporter: Reporter, guess: Guess) -> str | None:
    stage = replace(stage, viewport=reporter.request.viewport or reporter.profile.viewport)
    with Scout(stage, reporter, (), roll_id=1, policy_seed=0) as scout, suppress(Broke):
        return guess(opened(scout, stage, whole_page=True))
    return None


def _source(stage: Stage) -> bytes:
    if b"src" in (stage.snapshot.read(stage.snapshot.entry) or b"").lower():
        stage.open(
            capture=False, throwaway=True
        ).close()  # A lone page's scripts are read when it asks for them.
    files = stage.snapshot.files
    return b"\n".join(data for name, data in files.items() if name.lower().endswith(CODE_SUFFIXES))


def _heard(stage: Stage, reporter: Reporter) -> list[str]:
    with Scout(stage, reporter, (), roll_id=1, policy_seed=0) as scout:
        steps = []
        with suppress(Broke):
            trial = opened(scout, stage, whole_page=False)
            steps = trial.session.steps
            try_each_input(scout, trial)
    return [emission.type for step in steps for emission in step.emissions]
