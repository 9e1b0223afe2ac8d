"""Puts what was reported or seen in order, and writes the action ledger around it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.base import sha256
from playwitness_contracts.events import Attribution, Event, ExcludedEvent, LedgerEntry
from playwitness_contracts.recording import Frame, Step, action_id


@dataclass(frozen=True)
class Report:
    """An event before it has its number. `at` and `cause` index the roll's actions."""

    at: int
    type: str
    payload_canonical: str
    virtual_time_ms: float
    attribution: Attribution | None = None
    cause: int | None = None
    cause_starts_game: bool = False
    message: str = ""
    tag: Literal["profile-proof", "cross-profile-observation"] = "profile-proof"
    evidence_mode: Literal["native", "witnessed", "adapted"] = "native"
    adapted_from: str | None = None


@dataclass(frozen=True)
class Timeline:
    events: tuple[Event, ...]
    ledger: tuple[LedgerEntry, ...]

    @property
    def excluded(self) -> tuple[ExcludedEvent, ...]:
        inputs = {entry.action_id for entry in self.ledger if entry.action.type in INPUT_TYPES}
        return tuple(
            ExcludedEvent(
                observing_action_id=event.action_id,
                type=event.type,
                virtual_time_ms=event.virtual_time_ms,
                seq=event.seq,
            )
            for event in self.events
            if event.action_id in inputs and event.attribution is None
        )


def timeline(
    boot_frame: Frame | None,
    steps: Sequence[Step],
    reports: Iterable[Report],
    effective: Collection[int] = (),
) -> Timeline:
    """`effective` holds the inputs whose controls showed an effect on the screen."""
    ordered = sorted(reports, key=lambda report: report.at)
    answered = {*effective, *(report.cause for report in ordered)}
    ledger, reached, before = [], 0, boot_frame or _unseen("boot")
    for index, step in enumerate(steps):
        count, frame = (
            sum(report.at == index for report in ordered),
            step.frame or _unseen(step.action_id),
        )
        entry = LedgerEntry(
            action_id=step.action_id,
            action=step.action,
            aim=step.aim,
            receipt=step.receipt,
            time_advance=step.time_advance,
            pre_frame_hash=before.hash,
            post_frame_hash=frame.hash,
            post_frame_ref=frame.ref,
            pre_event_seq=reached,
            post_event_seq=reached + count,
            has_causal_game_response=index in answered,
        )
        ledger.append(entry)
        reached, before = reached + count, frame
    events = tuple(_event(seq, report) for seq, report in enumerate(ordered, 1))
    return Timeline(events, tuple(ledger))


def _unseen(name: str) -> Frame:
    """Stands for a screenshot that a scout did not take. No guard would accept it."""
    return Frame(hash=sha256(name.encode()))


def _event(seq: int, report: Report) -> Event:
    return Event(
        namespace=f"game/{report.type}",
        producer="harness" if report.evidence_mode == "witnessed" else "game",
        seq=seq,
        type=report.type,
        payload_canonical=report.payload_canonical,
        payload_hash=sha256(report.payload_canonical.encode()),
        message=report.message,
        virtual_time_ms=report.virtual_time_ms,
        action_id=action_id(report.at),
        attribution=report.attribution,
        input_id=None if report.cause is None else action_id(report.cause),
        input_starts_game=report.cause_starts_game,
        tag=report.tag,
        evidence_mode=report.evidence_mode,
        adapted_from=report.adapted_from,
    )
