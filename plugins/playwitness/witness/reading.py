"""One take, read whole: its timeline, its candidates, and the controls that these still need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from playwitness import hookspecs
from playwitness.proof.engine import nominate
from playwitness.vision.pictures import Pictures
from playwitness.witness.experiments import Experiments, Probe
from playwitness.witness.legible import legible
from playwitness.witness.reported import Reporter, window_end
from playwitness.witness.seen import Witness
from playwitness.witness.timeline import Report, timeline
from playwitness_contracts.judging import Comparison
from playwitness_contracts.obligations import Obligation
from playwitness_contracts.recording import Take
from playwitness_contracts.verdict import Finding, TesterError


class Reading:
    """With `hopeful`, an input that has no control yet is taken to be the cause that it seems.

    That tells which controls are worth running. Evidence is never read in that way.
    """

    def __init__(
        self,
        take: Take,
        reporter: Reporter,
        obligations: Sequence[Obligation],
        pictures: Pictures,
        witnesses: Sequence[hookspecs.Witness],
        *,
        hopeful: bool = False,
    ) -> None:
        self.take = take = legible(take, pictures, reporter.words)
        self.experiments = experiments = Experiments(take, pictures)
        self._reporter, self._obligations, self._hopeful = reporter, obligations, hopeful
        recording = take.recording
        texts = [frame.text for frame in recording.frames]
        self._reports = reports = reporter.reports(recording.steps, texts, self._confirms)
        self.findings: tuple[Finding, ...] = ()
        if reporter.profile.witnessed:
            witness = Witness(recording, experiments, reporter.words)
            seen = [*witness.reports(), *self._testimony(witnesses, pictures)]
            reports += [each for each in seen if reporter.profile.event(each.type)]
            self.findings = tuple(witness.findings())
        self.timeline = timeline(
            recording.boot_frame, recording.steps, reports, experiments.effects()
        )
        self.candidates = nominate(obligations, self.timeline.events, self.timeline.ledger)

    @property
    def responded(self) -> bool:
        return any(entry.has_causal_game_response for entry in self.timeline.ledger)

    @property
    def nominated(self) -> int:
        return sum(each.status == "satisfied" for each in self.candidates)

    def comparisons(self) -> tuple[Comparison, ...]:
        """Each cited frame beside its input's own control, or else an idle twin without it."""
        sets = sorted(self.experiments.withheld_sets(), key=len)
        found = []
        for cause, at, _ in self._cited():
            fitting = (self.experiments.comparison(at, *each) for each in sets if cause in each)
            name = self.take.recording.steps[cause].action_id
            found.append(next((each for each in fitting if each and each.input_id == name), None))
        return tuple(dict.fromkeys(filter(None, found)))

    def wanted_probes(self) -> list[Probe]:
        """The controls that the cited inputs lack."""
        frames: dict[int, set[int]] = {}
        for cause, at, is_timed in self._cited():
            if not is_timed and not self.experiments.frames(at, cause):
                frames.setdefault(cause, set()).add(at)
        steps = self.experiments.steps
        # An input is more than a start once an earlier one is known to have been answered.
        first = next((report for report in self._reports if report.cause is not None), None)
        if frames and first and first.attribution == "control" and first.cause is not None:
            is_needed = any(
                report.attribution == "control"
                for report in self._reports
                if report.cause in frames
            )
            if is_needed and not self.experiments.runs(first.cause):
                frames.setdefault(first.cause, set()).add(first.at)
        return [Probe((n,), tuple(sorted(at)), window_end(steps, n)) for n, at in frames.items()]

    def _testimony(
        self, witnesses: Sequence[hookspecs.Witness], pictures: Pictures
    ) -> list[Report]:
        """A plugin's events can never pass for the game's own."""
        given = self.take.recording, self.experiments, pictures, self._reporter.words
        try:
            reports = [report for witness in witnesses for report in witness(*given)]
        except Exception as error:
            failure = f"A plugin's witness failed: {type(error).__name__}: {error}"
            raise TesterError("registry_error", failure) from error
        return [replace(report, evidence_mode="witnessed") for report in reports]

    def _cited(self) -> Iterator[tuple[int, int, bool]]:
        """Each cited input, the action of its event, and whether its step allows a wait."""
        places = {entry.action_id: index for index, entry in enumerate(self.timeline.ledger)}
        for obligation, candidate in zip(self._obligations, self.candidates, strict=True):
            sequence = obligation.evidence.sequence
            timed = {step.step_id for step in sequence if "wait" in step.allowed_action_types}
            for ref in candidate.sequence_refs:
                event = self.timeline.events[ref.event_ref - 1]
                if event.input_id:
                    yield places[event.input_id], places[event.action_id], ref.step_id in timed

    def _confirms(self, report: Report, cause: int) -> bool:
        end = window_end(self.experiments.steps, cause) + 1
        controls, twins = (
            [steps[cause:end] for steps in runs if len(steps) >= end]
            for runs in (self.experiments.runs(cause), self.experiments.runs())
        )
        if not controls:
            return self._hopeful
        recurs = self._reporter.recurs
        # An event that a twin lacks too comes and goes by chance.
        return all(recurs(report, each) for each in twins) and not any(
            recurs(report, each) for each in controls
        )
