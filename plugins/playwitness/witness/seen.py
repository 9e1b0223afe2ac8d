"""Witnessed events: what a player would see, shown by experiment to be an input's doing."""

from collections.abc import Iterator
from typing import Any

from playwitness.witness.experiments import Experiments
from playwitness.witness.timeline import Report
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.base import canonical_json


def witnessed(
    experiments: Experiments, kind: str, at: int, cause: int | None, **payload: Any
) -> Report:
    steps = experiments.steps[: at + 1]
    return Report(
        at=at,
        type=f"screen.{kind}",
        payload_canonical=canonical_json(payload).decode(),
        virtual_time_ms=sum(step.time_advance.requested_budget_ms for step in steps),
        attribution=None if cause is None else "control",
        cause=cause,
        evidence_mode="witnessed",
    )


def effects(experiments: Experiments) -> dict[int, int]:
    """For each input that changed the screen, the first action after which that shows."""
    alone = [each[0] for each in experiments.withheld_sets() if len(each) == 1]
    inputs = [index for index in alone if experiments.steps[index].action.type in INPUT_TYPES]
    return {index: at for index in inputs if (at := experiments.first_effect(index)) is not None}


def screen_changes(experiments: Experiments) -> Iterator[Report]:
    for cause, at in effects(experiments).items():
        yield witnessed(experiments, "changed", at, cause)
