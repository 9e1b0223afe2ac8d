"""Plays a sealed run again from its stored files, and compares what happens."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.stage import Stage
from playwitness.collecting.side_runs import play_side_runs
from playwitness.decision.floor import same_failure
from playwitness.evidence.folder import open_run
from playwitness.hookspecs import SideRun
from playwitness.vision.compare import same_picture
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Planned
from playwitness_contracts.recording import Fault, Frame, Recording, Take, action_id
from playwitness_contracts.verdict import TesterError


@dataclass(frozen=True)
class Replay:
    frames: int
    """How many sealed frames were compared."""
    differing: tuple[str, ...]
    """A line for each frame that differs, and each fault that is new or did not recur."""
    faults: tuple[Fault, ...]
    """What went wrong this time."""
    same: bool


def replay(run_dir: Path, browser: SealedBrowser, *, skip_paint: bool | None = None) -> Replay:
    """`skip_paint` overrides the sealed clock's setting, which must not change any frame."""
    evidence = open_run(run_dir)
    if evidence.snapshot is None or not any(evidence.takes):
        reason = f"{run_dir} has nothing to replay: the run ended before the game was played."
        raise TesterError("artifact_unreadable", reason)
    override = {} if skip_paint is None else {"skip_paint": skip_paint}
    frames = 0
    differing: list[str] = []
    faults: list[Fault] = []
    for roll_id, takes in enumerate(evidence.takes, 1):
        for take in takes:
            seed, size = take.recording.requested_seed, take.recording.viewport
            clock = take.recording.clock.model_copy(update=override)
            stage = Stage(browser, evidence.snapshot, clock, evidence.pictures, seed, size)
            for name, sealed, again in _played_again(take, stage):
                where = f"roll {roll_id} at {size.width}x{size.height}{name}"
                frames += len(_frames(sealed))
                differing += (
                    f"{where}: {what}" for what in _differences(sealed, again, evidence.pictures)
                )
                faults += again.faults
    return Replay(frames, tuple(differing), tuple(faults), same=not differing)


def _played_again(take: Take, stage: Stage) -> Iterator[tuple[str, Recording, Recording]]:
    yield "", take.recording, stage.play(Planned(action=each) for each in take.recording.actions)
    wanted = {name: _as_played(run) for name, run in take.side_runs.items() if not run.is_live}
    for name, again in play_side_runs(stage, wanted).items():
        yield f", side run {name}", take.side_runs[name], again


def _as_played(run: Recording) -> SideRun:
    return SideRun(
        run.actions,
        {n for n, step in enumerate(run.steps) if step.frame},
        run.clock.quantum_ms,
        round(run.environment.device_pixel_ratio),
        moments=[sample.moment for sample in run.samples],
    )


def _differences(sealed: Recording, again: Recording, pictures: Pictures) -> Iterator[str]:
    now = _frames(again)
    for moment, frame in _frames(sealed).items():
        if moment not in now:
            yield f"{moment} was not reached ({frame.ref})"
        elif not same_picture(pictures, frame.hash, now[moment].hash):
            yield f"{moment} looks different ({frame.ref})"
    yield from (f"a fault did not recur: {fault}" for fault in _only_in(sealed, again))
    yield from (f"a new fault: {fault}" for fault in _only_in(again, sealed))


def _frames(recording: Recording) -> dict[str, Frame]:
    frames = {"boot": recording.boot_frame, **{s.action_id: s.frame for s in recording.steps}}
    frames |= {
        f"{s.offset_ms} ms into {action_id(s.action)}": s.frame
        for s in recording.samples
        if s.frame
    }
    return {moment: frame for moment, frame in frames.items() if frame}


def _only_in(recording: Recording, other: Recording) -> Iterator[str]:
    for fault in recording.faults:
        if not any(same_failure(fault, each) for each in other.faults):
            yield f"{fault.kind} during {fault.action_id or 'loading'}: {fault.message}"
