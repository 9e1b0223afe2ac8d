"""The one orchestrator. Every interface decides a game by calling `run_acceptance`."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from playwitness.actors.scout import Broke
from playwitness.assessment import Assessor, RollId
from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.stage import Stage
from playwitness.collecting.guess import guess_profile
from playwitness.collecting.repro import saved_repro
from playwitness.collecting.takes import Collector
from playwitness.decision.final import decide
from playwitness.decision.merge import needs_second_roll
from playwitness.evidence.folder import Evidence, Run, new_run_id, seal_run
from playwitness.evidence.history import claim
from playwitness.evidence.seal import BrokenEvidence
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import Judges
from playwitness.judges.panel import Panel
from playwitness.models.spending import Spending, Tab
from playwitness.plugins import Plugins
from playwitness.proof.required import resolve
from playwitness.review import documents
from playwitness.vision.pictures import Pictures
from playwitness_contracts.base import content_hash
from playwitness_contracts.decision import Phase, Roll, Transition
from playwitness_contracts.proof import ProofObligationResolution
from playwitness_contracts.recording import Take, VirtualClock
from playwitness_contracts.request import AcceptanceRequest, Mode
from playwitness_contracts.verdict import TesterError, Verdict

RESTARTABLE = ("environment_", "browser_")
"""The subtypes of a fault in the infrastructure, which earns one restart with the same input."""
BROWSERS = 3
"""How many browsers a game may have killed under it. Twice may be chance, but hardly thrice."""
HARMED = (
    f"The browser was killed or ran out of room each of the {BROWSERS} times that this game was "
    "played. Is the machine short of memory, or its temporary folder full?"
)


@dataclass
class _Run:
    """What a run has come to so far."""

    request: AcceptanceRequest
    snapshot: Snapshot | None
    plugins: Plugins
    run_id: str = field(default_factory=new_run_id)
    pictures: Pictures = field(default_factory=Pictures)
    resolution: ProofObligationResolution | None = None
    takes: list[tuple[Take, ...]] = field(default_factory=list)
    rolls: list[Roll] = field(default_factory=list)
    tab: Tab | None = None
    broke: Broke | None = None


def run_acceptance(
    request: AcceptanceRequest,
    snapshot: Snapshot,
    *,
    browser: SealedBrowser,
    clock: VirtualClock,
    judges: Judges,
    plugins: Plugins,
    spending: Spending,
    out: Path,
    on_progress: Callable[[str], None] | None = None,
) -> Run:
    """Play, judge and seal. A fault of the game or of the machine is an outcome, not an error."""
    with ExitStack() as held:
        try:
            if sealed := held.enter_context(claim(out, request, snapshot)):
                return sealed
        except BrokenEvidence as error:
            return _seal(_Run(request, None, plugins), out, error.verdict)
        run_id, say = new_run_id(), on_progress or (lambda _: None)
        tab = Tab(spending, run_id)
        # A kill can pass for a crash or cut a search short, so nothing played beside one counts.
        for _ in range(BROWSERS):
            run, harms = _Run(request, snapshot, plugins, run_id, tab=tab), browser.vitals.harms()
            stage = Stage(browser, snapshot, clock, run.pictures)
            failure = _play(run, stage, judges, tab, out, say)
            if not browser.vitals.harmed_since(harms):
                return _seal(run, out, failure)
        unplayed = _Run(request, None, plugins, run_id, tab=tab)
        return _seal(unplayed, out, TesterError("environment_error", HARMED).verdict)


def seal_evidence(evidence: Evidence, plugins: Plugins, out: Path) -> Run:
    theirs = (plugins.feedback(evidence), plugins.audit(evidence), plugins.figures(evidence))
    return seal_run(out, evidence, documents(evidence, *theirs))


def seal_refusal(
    game_id: str,
    error: TesterError,
    *,
    mode: Mode,
    profile: str | None = None,
    plugins: Plugins,
    out: Path,
) -> Run:
    """Seal the record of a game for which no request could be made."""
    request = AcceptanceRequest(
        game_id=game_id,
        entry="",
        artifact_hash=Snapshot({}, "").artifact_hash,
        proof_profile_id=plugins.registry.select(profile).id if profile else "auto",
        proof_registry_version=plugins.registry.version,
        profile_source="caller" if profile else "auto",
        task_binding_hash=content_hash(game_id),
        acceptance_mode=mode,
    )
    return _seal(_Run(request, None, plugins), out, error.verdict)


def _play(
    run: _Run, stage: Stage, judges: Judges, tab: Tab, out: Path, say: Callable[[str], None]
) -> Verdict | None:
    """Returns the tester error that ended the run early, if one did."""
    try:
        _restarted(lambda: _fix_request(run, stage, out))
        _roll(run, 1, stage, judges, tab, say)
        if needs_second_roll(run.rolls[0]):
            _roll(run, 2, stage, judges, tab, say)
    except TesterError as error:
        _bind(run, stage, judges)
        return error.verdict
    return None


def _restarted[T](work: Callable[[], T]) -> T:
    try:
        return work()
    except TesterError as error:
        if not (error.verdict.subtype or "").startswith(RESTARTABLE):
            raise
        return work()


def _fix_request(run: _Run, stage: Stage, out: Path) -> None:
    """Settle what the caller left open, before any play that counts."""
    request = run.request
    if request.profile_source == "auto":
        profile, run.broke = guess_profile(request, stage, run.plugins.registry, run.plugins.guess)
        request = request.model_copy(update={"proof_profile_id": profile.id})
    run.request = request.model_copy(update={"repro": request.repro or saved_repro(out, request)})


def _roll(
    run: _Run, roll_id: RollId, stage: Stage, judges: Judges, tab: Tab, say: Callable[[str], None]
) -> None:
    purse = tab.purse(roll_id, "play", leaving=[judge.name for judge in judges])
    panel = Panel.live(judges, tab.purse(roll_id, "judges"))
    actor = run.plugins.player(run.request)
    collector = Collector(stage, _assessor(run, stage, panel), actor, purse, say, run.broke)
    collector.assessor.gating.read_files()
    takes = _restarted(lambda: collector.collect(roll_id))
    say("judging")
    _bind(run, stage, judges)
    run.rolls.append(_assessor(run, stage, panel).assess(roll_id, takes))
    run.takes.append(takes)


def _bind(run: _Run, stage: Stage, judges: Judges) -> None:
    """A lone page's snapshot grows as it asks for files, and every roll is bound to all of them."""
    if stage.snapshot.artifact_hash != run.request.artifact_hash:
        run.request = run.request.model_copy(update={"artifact_hash": stage.snapshot.artifact_hash})
        if run.resolution:
            run.resolution = resolve(run.request, run.plugins.registry)
        run.rolls = [
            _assessor(run, stage, Panel.recorded(judges, roll.judges)).assess(roll.roll_id, takes)
            for roll, takes in zip(run.rolls, run.takes, strict=True)
        ]


def _assessor(run: _Run, stage: Stage, panel: Panel) -> Assessor:
    plugins, snapshot = run.plugins, stage.snapshot
    made = plugins.assessor(
        run.run_id, run.request, plugins.registry, panel, run.pictures, snapshot
    )
    run.resolution = made.resolution
    return made


def _seal(run: _Run, out: Path, error: Verdict | None) -> Run:
    registry, request = run.plugins.registry, run.request
    phases: list[Phase] = ["PRECHECK"]
    phases += ["COLLECTING"] if run.resolution else []
    phases += ["JUDGING"] if any(roll.judges for roll in run.rolls) else []
    calls, audit = (run.tab.calls, run.tab.audit) if run.tab else ((), {})
    playtest = decide(
        run_id=run.run_id,
        request=request,
        registry=registry,
        resolution=run.resolution,
        rolls=run.rolls,
        transitions=[
            Transition(phase=phase, run_id=run.run_id, artifact_hash=request.artifact_hash)
            for phase in phases
        ],
        frame_hashes=run.pictures,
        error=error,
        calls=calls,
    )
    takes, profiles = tuple(run.takes), tuple(registry.profiles)
    evidence = Evidence(playtest, takes, profiles, run.pictures, run.snapshot, calls, audit)
    return seal_evidence(evidence, run.plugins, out)
