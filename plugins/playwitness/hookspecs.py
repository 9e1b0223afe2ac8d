"""What a plugin can contribute. The built-in profiles, actor and judges come the same way.

A plugin is a module or object with `@hookimpl` functions, named in the `playwitness` entry-point
group or in the `plugins` setting. No hook sets an outcome.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import pluggy

if TYPE_CHECKING:
    from pydantic import JsonValue

    from playwitness.actors.scout import Plan, Scout, Trial
    from playwitness.evidence.folder import Evidence
    from playwitness.vision.pictures import Pictures
    from playwitness.vision.words import Vocabulary
    from playwitness.witness.experiments import Experiments
    from playwitness.witness.reading import Reading
    from playwitness.witness.reported import Reporter
    from playwitness.witness.timeline import Report
    from playwitness_contracts.actions import Action
    from playwitness_contracts.base import Record
    from playwitness_contracts.decision import GateResult
    from playwitness_contracts.judging import JudgePackage, JudgeResult
    from playwitness_contracts.recording import Frame, Moment, Recording
    from playwitness_contracts.request import AcceptanceRequest
    from playwitness_contracts.selection import ActorSelection, ProtocolError
    from playwitness_contracts.verdict import Finding

hookspec = pluggy.HookspecMarker("playwitness")
hookimpl = pluggy.HookimplMarker("playwitness")


class Actor(Protocol):
    """Chooses what to play. Nothing that it sees or says is evidence."""

    name: str

    def plan(self, scout: Scout) -> Plan:
        """Try what it likes in throwaway pages, then hand over the actions of the sealed roll."""


class Offer(Protocol):
    """The compound moves that a model may choose from on one frame, in place of single actions."""

    name: str
    """The `type` of its form."""
    form: type[ActorSelection]
    instructions: str
    """For the prompt: the form's fields."""

    @property
    def candidates(self) -> Mapping[str, JsonValue]:
        """The view's `interaction_candidates`. They hold no coordinates."""

    def check(self, selection: ActorSelection) -> ProtocolError | None:
        """Why a selection of this form cannot be played."""


class Choose(Protocol):
    def __call__(self, trial: Trial, offer: Offer) -> ActorSelection | None:
        """The model's checked choice on the trial's frame. None once its budget is spent."""


class CompoundMoves(Protocol):
    """Plays the scenes in which a model chooses whole moves, each of several actions."""

    def __call__(self, trial: Trial, choose: Choose) -> Plan | None:
        """Play from here to the end. None, with the trial left open, if this is no such scene."""


class Judge(Protocol):
    """Confirms or refuses each nominated obligation. It never sees the other judge."""

    name: str

    def judge(self, package: JudgePackage, pictures: Pictures, seed: int) -> JudgeResult: ...


class ModelJudge(NamedTuple):
    """Stands for `[models.NAME]` in a judge's seat."""

    name: str


Judges = tuple[Judge | ModelJudge, Judge | ModelJudge]


class Witness(Protocol):
    """Derives events from a take's frames. `verify` asks it again, so it may read only those."""

    def __call__(
        self, recording: Recording, experiments: Experiments, pictures: Pictures, words: Vocabulary
    ) -> Iterable[Report]: ...


class Block(NamedTuple):
    """A gate's own account of a roll that is inconclusive, with or without a complete proof."""

    subtype: str
    reason: str
    is_doubt: bool = False
    """The gate could not tell, so a second roll may still be accepted."""


class Gate(Protocol):
    """A further condition for accepting. `verify` runs it again, so it may read only evidence."""

    name: str

    def check(self, package: JudgePackage, pictures: Pictures) -> str | Block | None:
        """Return why this roll must not be accepted, or None."""


class SideRun(NamedTuple):
    """A further play from the page's load, with the roll's seed, window and clock."""

    actions: tuple[Action, ...]
    frames: Collection[int] = ()
    """The indexes of the actions after which to take a screenshot."""
    quantum_ms: int | None = None
    scale: int = 1
    """The page's `devicePixelRatio`."""
    probe: str | None = None
    """A JavaScript function, called before the page's scripts. It returns the one that reads."""
    moments: Sequence[Moment] = ()
    """When to call that, and perhaps take a screenshot. They come back as the run's `samples`."""
    live: bool = False
    """On the real clock, with sound. Only what cannot be stepped may ask for this."""
    may_fail: bool = False
    """A fault only cuts it short. For a run that must decide nothing."""

    @property
    def must_hold(self) -> bool:
        """Whether a fault in it is a floor failure. In real time, none could be shown to recur."""
        return not (self.live or self.may_fail)


class Strip(NamedTuple):
    title: str
    frames: Sequence[tuple[Frame, str]]
    """Sealed frames, each with its caption."""


class Plot(NamedTuple):
    title: str
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    marks: Sequence[tuple[float, str]] = ()


class Checklist(NamedTuple):
    """What only a person can check."""

    title: str
    items: Sequence[str]


Figure = Strip | Plot | Checklist


class Case(NamedTuple):
    """All that a gate set may read. Everything in it is sealed."""

    reading: Reading
    """The take, with its side runs once they are played, and its attributed events."""
    reporter: Reporter
    """It turns a side run's emissions into events."""
    pictures: Pictures
    files: Mapping[str, bytes | None]
    """The files that were asked for. None for one that the game lacks."""


class GateSet(Protocol):
    """Gates that need side runs or the game's files. `verify` asks all of this again."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def files(self) -> Sequence[str]:
        """The paths to read, from the game's folder."""

    def side_runs(self, case: Case) -> Mapping[str, SideRun]:
        """What to play and seal, by name. A fault in one is a floor failure of the roll.

        It is asked again with those that were played, until it wants nothing new.
        """

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterable[GateResult]:
        """One result for each name. `unproven` says why, for each unconfirmed obligation."""

    def system_at(self, file: str | None, function: str | None, *, in_play: bool) -> str | None:
        """The `fail_system` of a floor failure or a changed locked file, if that can be told."""


@hookspec
def playwitness_settings() -> Mapping[str, type[Record]]:  # type: ignore[empty-body]
    """Return the record for each table of `plugin_settings`. Called at start-up, if any is set."""


@hookspec
def playwitness_gate_sets(  # type: ignore[empty-body]
    request: AcceptanceRequest,
) -> Iterable[GateSet]:
    """Return the gate sets for this request. Called for each roll."""


@hookspec
def playwitness_profiles() -> Iterable[Path]:  # type: ignore[empty-body]
    """Return profile TOML files. Called once, when the registry is built."""


@hookspec
def playwitness_actors() -> Iterable[Actor]:  # type: ignore[empty-body]
    """Return actors that `--actor` can name. Called when a run picks its actor."""


@hookspec
def playwitness_judges() -> Iterable[Judge | ModelJudge]:  # type: ignore[empty-body]
    """Return judges that `--judge` can name. Called when a run picks its judges."""


@hookspec
def playwitness_gates(  # type: ignore[empty-body]
    profile_id: str, interaction_id: str | None
) -> Iterable[Gate]:
    """Return the gates for this profile. Called for each roll that passes the floor gates."""


@hookspec
def playwitness_witnesses(profile_id: str) -> Iterable[Witness]:  # type: ignore[empty-body]
    """Return the sources of this witnessed profile's events. Called for each roll."""


@hookspec(firstresult=True)
def playwitness_guess(trial: Trial) -> str | None:
    """Return the id of the profile that this page, just past Start, should be held to.

    Called under `auto`, for every game that emits no genre's events, so be quick to say None.
    """


@hookspec(firstresult=True)
def playwitness_solver(request: AcceptanceRequest) -> Actor | None:
    """Return an actor to play in the explorer's place. Called for each roll, under `enforce`."""


@hookspec(firstresult=True)
def playwitness_compound_moves(request: AcceptanceRequest) -> CompoundMoves | None:
    """Return the compound moves for a model actor. Called for each roll, under `enforce`."""


@hookspec
def playwitness_findings(case: Case) -> Iterable[Finding]:  # type: ignore[empty-body]
    """Return what is worth knowing and decides nothing. Called for each roll past the floor."""


@hookspec
def playwitness_figures(evidence: Evidence) -> Iterable[Figure]:  # type: ignore[empty-body]
    """Return figures for the evidence page. Called as a run is sealed."""


@hookspec
def playwitness_feedback(evidence: Evidence) -> Iterable[str]:  # type: ignore[empty-body]
    """Return a section of `feedback.md` as lines, the heading first. Called as a run is sealed."""


@hookspec
def playwitness_audit(evidence: Evidence) -> Mapping[str, str]:  # type: ignore[empty-body]
    """Return text files for `audit/`, by name. Called as a run is sealed, unless solvers are off.

    Nothing reads them: they are no part of the proof.
    """
