"""Collects one roll's takes: an actor scouts, and its plan is played again as evidence."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, replace

from playwitness.actors.scout import Broke, Plan, Scout
from playwitness.assessment import Assessor, RollId, roll_seeds
from playwitness.browser.limits import EVENTS, PastLimit
from playwitness.browser.session import PageLost
from playwitness.browser.stage import Stage
from playwitness.collecting.controls import play_with_controls, run_controls
from playwitness.collecting.repro import try_repro
from playwitness.collecting.shrinking import shrink
from playwitness.collecting.side_runs import play_side_runs
from playwitness.decision.floor import first_failure, needs_plain_page, same_failure
from playwitness.hookspecs import Actor
from playwitness.models.purse import Purse
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES, Planned, Wait
from playwitness_contracts.recording import Control, Fault, Recording, Take
from playwitness_contracts.verdict import TesterError

SHRINK_TRIES = 40
COSTLY_SHRINK_TRIES = 1
"""Each try of a hang costs its whole CPU budget, and one of a crash may fill its memory."""
MAX_CONTROL_ROUNDS = 4
"""Each round may refute some events, after which others are nominated in their place."""
MAX_BLIND_PROBES = 2
MAX_SIDE_RUN_ROUNDS = 4
"""A gate may choose a side run by what an earlier one showed."""


@dataclass(frozen=True)
class Collector:
    """`stage` has the run's browser, snapshot and clock. A roll sets the seed and the window."""

    stage: Stage
    assessor: Assessor
    actor: Actor
    purse: Purse
    say: Callable[[str], None]
    broke: Broke | None = None
    """A failure at load that has been met already."""

    def collect(self, roll_id: RollId) -> tuple[Take, ...]:
        request, profile = self.assessor.request, self.assessor.profile
        stage = replace(self.stage, seed=roll_seeds(request, roll_id)[0])
        first = request.viewport or profile.viewport
        main, side = (replace(stage, viewport=at) for at in (first, self.assessor.beside(first)))
        if self.broke and self.broke.stage == main:
            return (self._sealed(self.broke),)
        if side == main:
            return (self._take(main, roll_id),)
        with stage.allowance.threads(1) as pool:
            # Nearly always a glance is all that the second size needs, so it is taken meanwhile.
            is_wanted = roll_id == 1 or request.assets
            glance = [pool.submit(self._found, side, roll_id, True)] if is_wanted else []
            if stage.allowance.is_heavy:
                wait(glance)
            take = self._take(main, roll_id)
        if take.recurrence:
            return (take,)
        beside = [self._sealed(each.result()) for each in glance]
        is_hopeless = any(not self._has_answered(each) for each in beside)
        if self._has_answered(take) or is_hopeless:
            return take, *beside
        return take, self._take(side, roll_id)

    def _has_answered(self, take: Take) -> bool:
        try:
            return take.recurrence is None and self.assessor.read(take).responded
        except TesterError:  # An invalid event, which no other size would mend.
            return True

    def _take(self, stage: Stage, roll_id: RollId) -> Take:
        return self._sealed(self._found(stage, roll_id, is_side_look=False))

    def _sealed(self, found: Take | Broke) -> Take:
        """A failure is costly to seal, so a glance's waits until the main size has shown none."""
        if isinstance(found, Take):
            return found
        self.say("shrinking a failure")
        return self._failed_take(found.stage, _shrunk(found), None)

    def _found(self, stage: Stage, roll_id: RollId, is_side_look: bool) -> Take | Broke:
        say = (lambda _: None) if is_side_look else self.say
        where = f"roll {roll_id}, {stage.viewport.width}x{stage.viewport.height}"
        say(f"exploring ({where})")
        assessor, policy_seed = self.assessor, roll_seeds(self.assessor.request, roll_id)[1]
        reporter, obligations = assessor.reporter, assessor.obligations
        scout = Scout(stage, reporter, obligations, roll_id, policy_seed, is_side_look, self.purse)
        with scout:
            try:
                if roll_id == 1 and not is_side_look:
                    try_repro(scout)
                plan = self.actor.plan(scout)
            except Broke as broke:
                return broke
        say(f"playing {len(plan.actions)} actions ({where})")
        stage = plan.stage or stage
        # A game's own events ask for more controls, which are known only once it has been played.
        known = sorted(set(plan.probes)) if assessor.profile.witnessed else []
        recording, begun = play_with_controls(stage, plan.actions, known)
        if first_failure(recording, assessor.is_blank):
            return self._failed_take(stage, plan.actions, recording)
        if assessor.request.adapters and "events-dropped" in recording.notices:
            raise PastLimit(EVENTS)  # What was cut off may be events, and not mere logging.
        say(f"running controls ({where})")
        return self._with_side_runs(stage, self._controlled(stage, recording, plan, begun))

    def _with_side_runs(self, stage: Stage, take: Take) -> Take:
        assessor = self.assessor
        for _ in range(MAX_SIDE_RUN_ROUNDS if assessor.gating.sets else 0):
            wanted = {}
            with suppress(TesterError):  # The assessment meets it again, and reports it.
                wanted = assessor.gating.side_runs(assessor.case(assessor.read(take)))
            if not (new := {n: run for n, run in wanted.items() if n not in take.side_runs}):
                break
            runs = play_side_runs(stage, new)
            if broken := next((r for n, r in runs.items() if r.faults and new[n].must_hold), None):
                stage = replace(stage, clock=broken.clock)
                actions = [Planned(action=action) for action in broken.actions]
                shrunk = _shrunk(Broke(stage, actions, broken.faults[0]))
                return self._failed_take(stage, shrunk, None)
            take = take.model_copy(update={"side_runs": take.side_runs | runs})
        return take

    def _failed_take(
        self, stage: Stage, actions: Sequence[Planned], recording: Recording | None
    ) -> Take:
        with stage.allowance.threads(1) as pool:
            again = pool.submit(stage.play, actions, name_hangs=True)
            recording = recording or stage.play(actions)
            fault = first_failure(recording, self.assessor.is_blank)
            plain = self._plain_faults(stage, fault) if fault and needs_plain_page(fault) else None
            return Take(recording=recording, recurrence=again.result(), plain_faults=plain)

    def _plain_faults(self, stage: Stage, sought: Fault) -> tuple[Fault, ...]:
        plain = stage.load_plain(until=lambda fault: same_failure(fault, sought))
        return plain.faults or tuple(filter(None, [first_failure(plain, self.assessor.is_blank)]))

    def _controlled(
        self, stage: Stage, recording: Recording, plan: Plan, begun: Sequence[Control]
    ) -> Take:
        take, asked = Take(recording=recording, read_by_ocr=plan.read_by_ocr), set[Probe]()
        probes = list(plan.probes)
        for _ in range(MAX_CONTROL_ROUNDS):
            if not self.assessor.profile.witnessed:
                try:
                    reading = self.assessor.read(take, hopeful=True)
                    probes += reading.wanted_probes()
                except TesterError:  # An invalid event: the assessment reports it.
                    break
                probes += [] if probes or reading.responded else _blind_probes(recording)
            if not (new := sorted(set(probes) - asked)):
                break
            asked.update(new)
            controls = (*take.controls, *run_controls(stage, recording, new, begun))
            take = take.model_copy(update={"controls": controls})
        return take


def _blind_probes(recording: Recording) -> list[Probe]:
    """For a game that reports nothing: whether its inputs do anything at all."""
    frames = recording.frames
    moved = [
        Probe((index,), (index,))
        for index, step in enumerate(recording.steps)
        if step.action.type in INPUT_TYPES and frames[index] != frames[index + 1]
    ]
    return moved[:MAX_BLIND_PROBES]


def _shrunk(broke: Broke) -> Sequence[Planned]:
    def fails(actions: Sequence[Planned]) -> int | None:
        with broke.stage.open(capture=False, throwaway=True) as session:
            for count, planned in enumerate(actions, 1):
                with suppress(PageLost):
                    session.act(planned.action, capture=False)
                if session.faults:
                    return count if same_failure(session.faults[0], broke.fault) else None
        return None

    tries = COSTLY_SHRINK_TRIES if broke.fault.kind in ("hang", "crash") else SHRINK_TRIES
    return shrink(
        broke.actions, fails, tries, Planned(action=Wait(ms=broke.stage.clock.quantum_ms))
    )
