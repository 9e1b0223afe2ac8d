"""Runs the gates that read more than the judges do: side runs, and the game's files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath

from playwitness.decision.locked import LOCKED_GATE, locked_gate
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import Case, GateSet, SideRun
from playwitness_contracts.decision import Floor, GateResult
from playwitness_contracts.recording import Recording
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import Finding, TesterError


@dataclass(frozen=True)
class Gating:
    request: AcceptanceRequest
    sets: Sequence[GateSet]
    snapshot: Snapshot
    findings: Callable[[Case], Iterable[Finding]] = lambda case: ()

    @property
    def names(self) -> set[str]:
        own = {LOCKED_GATE} if self.request.locked_files else set()
        return own.union(*(each.names for each in self.sets))

    def read_files(self) -> dict[str, bytes | None]:
        """A lone page's snapshot grows by these, so ask before the artifact's hash is fixed."""
        paths = [*self.request.locked_files, *(path for each in self.sets for path in each.files)]
        home = PurePosixPath(self.request.home)
        return {path: self.snapshot.read((home / path).as_posix()) for path in paths}

    def side_runs(self, case: Case) -> dict[str, SideRun]:
        with blaming_gate("that asks for side runs"):
            return {name: run for each in self.sets for name, run in each.side_runs(case).items()}

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterator[GateResult]:
        is_cut_short = case.reading.take.recurrence is not None
        if not is_cut_short:
            self._check_side_runs(case)
        if self.request.locked_files:
            result = locked_gate(self.request.locked_files, case.files)
            system = result.file and self._system(result.file, None, in_play=False)
            yield result.model_copy(update={"fail_system": system})
        for each in self.sets:
            with blaming_gate(" or ".join(each.names)):
                if is_cut_short and each.side_runs(case):
                    results = list(map(_untried, each.names))
                else:
                    results = list(each.check(case, unproven))
                if sorted(result.gate for result in results) != sorted(each.names):
                    raise ValueError("it must give one result for each of its names")
            yield from results

    def attributed(self, floor: Floor) -> Floor:
        if (fault := floor.fault) is None:
            return floor
        in_play = fault.action_id is not None
        system = self._system(fault.file, fault.function, in_play=in_play)
        return floor.model_copy(update={"fail_system": system})

    def _system(self, file: str | None, function: str | None, *, in_play: bool) -> str | None:
        with blaming_gate("that names a system"):
            systems = (each.system_at(file, function, in_play=in_play) for each in self.sets)
            return next(filter(None, systems), None)

    def _check_side_runs(self, case: Case) -> None:
        """So that a gate can rely on getting what it asked for."""
        take = case.reading.take
        for name, wanted in self.side_runs(case).items():
            run = take.side_runs.get(name)
            if run and run.faults and wanted.may_fail:
                continue
            if (
                run is None
                or (run.faults and wanted.must_hold)
                or run.actual_seed != take.recording.actual_seed
                or not (run.is_live if wanted.live else _is_sampled_as(run, wanted))
                or any(n in wanted.frames and not step.frame for n, step in enumerate(run.steps))
            ):
                reason = f"The side run {name!r} is absent, or not what its gate asked for."
                raise TesterError("evidence_invalid", reason)


def _is_sampled_as(run: Recording, wanted: SideRun) -> bool:
    return (
        not run.is_live
        and run.actions == wanted.actions
        and [sample.moment for sample in run.samples] == list(wanted.moments)
        and wanted.quantum_ms in (None, run.clock.quantum_ms)
        and wanted.scale in (1, run.environment.device_pixel_ratio)
    )


def _untried(name: str) -> GateResult:
    reason = "A failure cut the play short, and did not recur. No side run was played."
    return GateResult(
        gate=name, passed=False, reason=reason, subtype="not_reproduced", is_doubt=True
    )


@contextmanager
def blaming_gate(name: str) -> Iterator[None]:
    try:
        yield
    except TesterError:  # Such as an invalid event, or a library that the gate lacks.
        raise
    except Exception as error:
        failure = f"The gate {name} failed: {type(error).__name__}: {error}"
        raise TesterError("registry_error", failure) from error
