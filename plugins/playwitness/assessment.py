"""From a roll's takes to its guarded record. It is pure, so `verify` can do it all again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from playwitness.decision.assets import asset_findings, asset_gates, second_size
from playwitness.decision.consensus import reach_consensus
from playwitness.decision.findings import findings_in, unanswered_input
from playwitness.decision.floor import check_floor, same_failure
from playwitness.decision.guards import guard_roll
from playwitness.decision.outside import withheld_code
from playwitness.decision.references import reference_scope
from playwitness.gating import Gating, blaming_gate
from playwitness.hookspecs import Block, Case, Gate, Witness
from playwitness.judges.panel import Panel
from playwitness.proof.registry import Registry
from playwitness.proof.required import required_obligations
from playwitness.vision.compare import is_blank
from playwitness.vision.pictures import Pictures
from playwitness.witness.reading import Reading
from playwitness.witness.reported import Reporter
from playwitness_contracts.base import derive_seed
from playwitness_contracts.decision import Floor, GateResult, Roll, RollEvidence
from playwitness_contracts.judging import JudgePackage, JudgeSlot, PlayedAction
from playwitness_contracts.obligations import Obligation
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import ProofObligationResolution
from playwitness_contracts.recording import Frame, Take, Viewport
from playwitness_contracts.request import AcceptanceRequest, Repro
from playwitness_contracts.verdict import Finding, TesterError, Verdict

RollId = Literal[1, 2]


def roll_seeds(request: AcceptanceRequest, roll_id: RollId) -> tuple[int, int]:
    """The game's seed and the actor's."""
    seeds = [request.seed, derive_seed("game", request.seed, 2)]
    if request.repro and request.repro.seed == seeds[1]:
        seeds.reverse()  # The seed that failed last time must not wait for a second roll.
    return seeds[roll_id - 1], derive_seed("policy", request.seed, roll_id)


@dataclass(frozen=True)
class Assessor:
    run_id: str
    request: AcceptanceRequest
    registry: Registry
    resolution: ProofObligationResolution
    panel: Panel
    gates: Sequence[Gate]
    pictures: Pictures
    witnesses: Sequence[Witness]
    gating: Gating

    @property
    def profile(self) -> Profile:
        return self.registry.select(self.resolution.proof_profile_id)

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        return required_obligations(self.profile, self.resolution)

    @property
    def reporter(self) -> Reporter:
        return Reporter(self.request, self.profile, self.registry)

    def beside(self, first: Viewport) -> Viewport:
        return second_size(self.request, self.profile, first)

    def is_blank(self, frame: Frame) -> bool:
        return is_blank(self.pictures.image(frame.hash))

    def read(self, take: Take, *, hopeful: bool = False) -> Reading:
        return Reading(
            take, self.reporter, self.obligations, self.pictures, self.witnesses, hopeful=hopeful
        )

    def case(self, reading: Reading) -> Case:
        return Case(reading, self.reporter, self.pictures, self.gating.read_files())

    def assess(self, roll_id: RollId, takes: Sequence[Take]) -> Roll:
        floor = self.gating.attributed(check_floor(takes, self.is_blank))
        recordings = [take.recording for take in takes]
        findings = findings_in(recordings)
        findings += _repro_finding(self.request.repro, floor) if roll_id == 1 else ()
        take, proof = takes[floor.take or 0], {}
        try:
            if floor.verdict is None:
                # A size that was looked at only for its assets proves nothing else.
                sizes = (recordings[0].viewport, self.profile.also_at)
                readings = [self.read(each) for each in takes if each.recording.viewport in sizes]
                best = max(readings, key=lambda each: (each.nominated, each.responded))
                take, proof = best.take, self._proof(roll_id, best)
                proof["gates"] += asset_gates(self.request.assets, recordings)
                findings += (*asset_findings(self.request.assets, recordings), *best.findings)
                findings += tuple(self.gating.findings(self.case(best)))
                deaf = [each.take.recording.viewport for each in readings if not each.responded]
                findings += tuple(unanswered_input(v.touch) for v in deaf if best.responded)
        except TesterError as error:
            proof = {"problem": error.verdict}
        recording, (game_seed, policy_seed) = take.recording, roll_seeds(self.request, roll_id)
        evidence = RollEvidence(
            roll_id=roll_id,
            artifact_hash=self.request.artifact_hash,
            requested_seed=game_seed,
            actual_seed=recording.actual_seed,
            policy_seed=policy_seed,
            viewport=recording.viewport,
            clock=recording.clock,
            environment=recording.environment,
            floor=floor,
            findings=findings,
            resolution_hash=self.resolution.resolution_hash,
            **proof,
        )
        return guard_roll(evidence, self.request, self.profile, self.resolution, self.pictures)

    def _proof(self, roll_id: RollId, reading: Reading) -> dict[str, Any]:
        package = self._package(reading)
        (a, b), backstop = self.panel.sit(f"{self.run_id}/{roll_id}", package, self.pictures)
        return {
            "problem": _why_unanswered(reading),
            "actions": reading.timeline.ledger,
            "events": reading.timeline.events,
            "excluded_events": reading.timeline.excluded,
            "proof_obligations": reading.candidates,
            "package_hash": a.package_hash,
            "judges": (a, b),
            "consensus": reach_consensus(package, a, b),
            "gates": (
                *backstop,
                *(self._gate_result(gate, package) for gate in self.gates),
                *self.gating.check(self.case(reading), _unproven(package, (a, b))),
            ),
        }

    def _package(self, reading: Reading) -> JudgePackage:
        recording = reading.take.recording
        boot_frame, *frames = recording.frames
        actions = tuple(
            PlayedAction(action_id=step.action_id, action=step.action, post_frame=frame)
            for step, frame in zip(recording.steps, frames, strict=True)
        )
        return JudgePackage(
            artifact_hash=self.request.artifact_hash,
            brief=self.request.brief,
            profile=self.profile,
            proof_registry_version=self.request.proof_registry_version,
            words=self.request.words,
            boot_frame=boot_frame,
            actions=actions,
            comparisons=reading.comparisons(),
            events=reading.timeline.events,
            obligations=reading.candidates,
            text_reference_scope=reference_scope(actions, reading.timeline.events),
        )

    def _gate_result(self, gate: Gate, package: JudgePackage) -> GateResult:
        with blaming_gate(gate.name):
            reason = gate.check(package, self.pictures)
        if isinstance(reason, Block):
            return GateResult(gate=gate.name, passed=False, **reason._asdict())
        return GateResult(gate=gate.name, passed=reason is None, reason=reason or "")


def _unproven(package: JudgePackage, slots: Sequence[JudgeSlot]) -> dict[str, str]:
    """Why, for each obligation that the engine or either judge does not hold satisfied."""
    if not all(slot.result for slot in slots):
        return {each.obligation_id: "a judge gave no answer" for each in package.obligations}
    rows = (row for slot in slots if slot.result for row in slot.result.obligations)
    doubted = {row.obligation_id: row.reason for row in rows if row.status != "satisfied"}
    unmet = (each for each in package.obligations if each.status != "satisfied")
    return doubted | {each.obligation_id: each.reason for each in unmet}


def _repro_finding(repro: Repro | None, floor: Floor) -> tuple[Finding, ...]:
    if repro is None:
        return ()
    if same_failure(
        repro.fault.model_copy(update={"line": floor.fault and floor.fault.line}), floor.fault
    ):
        return (
            Finding(code="repro-fails", message=f"The failure of run {repro.run_id} is not fixed."),
        )
    if floor.fault and floor.fault.action_id is None:
        return ()
    message = f"The failure of run {repro.run_id} is fixed: its steps no longer cause it."
    return (Finding(code="repro-fixed", message=message),)


def _why_unanswered(reading: Reading) -> Verdict | None:
    """When no input had an effect, a cause that lies outside the game's logic."""
    recording = reading.take.recording
    if reading.responded:
        return None
    if not reading.experiments.is_too_noisy():
        return withheld_code(recording)
    clocks = ", ".join(recording.environment.uncontrolled_clocks)
    cause = f"a clock that cannot be driven ({clocks})" if clocks else "real time or a race"
    reason = f"Two identical plays differ too much to compare. The likely cause is {cause}."
    return Verdict(outcome="inconclusive", subtype="nondeterministic", reason=reason)
