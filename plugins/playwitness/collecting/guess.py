"""`auto`: fixes one profile for a game that names none."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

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


class Guessed(NamedTuple):
    profile: Profile
    broke: Broke | None
    """How the game failed as it loaded, which a roll then need not find again."""


def guess_profile(
    request: AcceptanceRequest, stage: Stage, registry: Registry, guess: Guess
) -> Guessed:
    """The genre whose events the game emits, else a plugin's guess, else the fallback."""
    fallback = next((each for each in registry.profiles if each.fallback), None)
    if fallback is None:
        raise TesterError("registry_error", "No profile is a fallback. Name one with --profile.")
    look = _Look(replace(stage, seed=request.seed), Reporter(request, fallback, registry))
    genres = [each for each in registry.profiles if not (each.witnessed or each.extends)]
    owners = {event.type: genre.id for genre in genres for event in genre.event_specs}
    named = [adapter.event for adapter in request.adapters]
    if not named and CHANNEL in (source := look.source()):
        # Most events come only deep in play, so the source is the quicker witness.
        named = [name for name in owners if name.encode() in source]
        named = named or look.heard()
    votes = Counter(owners[name] for name in named if name in owners)
    chosen = votes.most_common(1)[0][0] if votes else look.guessed(guess)
    return Guessed(registry.select(chosen) if chosen else fallback, look.broke)


@dataclass
class _Look:
    stage: Stage
    reporter: Reporter
    broke: Broke | None = None

    def source(self) -> bytes:
        snapshot = self.stage.snapshot
        if b"src" in (snapshot.read(snapshot.entry) or b"").lower():
            with self._scout(self.stage) as scout:
                scout.trial()  # A lone page's scripts are read when it asks for them.
        files = snapshot.files
        return b"\n".join(files[name] for name in files if name.lower().endswith(CODE_SUFFIXES))

    def heard(self) -> list[str]:
        steps = []
        with self._scout(self.stage) as scout:
            trial = opened(scout, self.stage, whole_page=False)
            steps = trial.session.steps
            try_each_input(scout, trial)
        return [emission.type for step in steps for emission in step.emissions]

    def guessed(self, guess: Guess) -> str | None:
        request, profile = self.reporter.request, self.reporter.profile
        stage = replace(self.stage, viewport=request.viewport or profile.viewport)
        if not (self.broke and self.broke.stage == stage):
            with self._scout(stage) as scout:
                return guess(opened(scout, stage, whole_page=True))
        return None

    @contextmanager
    def _scout(self, stage: Stage) -> Iterator[Scout]:
        """A fault ends the block."""
        try:
            with Scout(stage, self.reporter, (), roll_id=1, policy_seed=0) as scout:
                yield scout
        except Broke as broke:
            self.broke = None if broke.actions else broke
