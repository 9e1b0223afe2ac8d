"""An obligation: a user-visible result, and the events that are evidence of it."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from playwitness_contracts.base import Record, canonical_json


def spelt(pattern: str, advice: str) -> AfterValidator:
    """A pattern whose error gives advice, because a profile's author cannot act on a regex."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


Name = Annotated[str, spelt(r"[A-Za-z0-9][A-Za-z0-9._-]*", "use letters, digits, '.', '_' and '-'")]
EventType = Annotated[
    str, spelt(r"[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)+", "write an event type as genre.some-result")
]
Pointer = Annotated[str, spelt(r"(/([^~/]|~[01])*)+", "write a JSON Pointer, such as /score")]

InputType = Literal["tap", "key", "drag"]
StepActionType = Literal["tap", "key", "drag", "wait"]
ANY_INPUT: tuple[InputType, ...] = ("tap", "key", "drag")

MIN_SERIES_ITEMS = 3  # Fewer is not an order worth proving.
MAX_SERIES_ITEMS = 12  # More does not fit in one roll.
SeriesLength = Annotated[int, Field(ge=MIN_SERIES_ITEMS, le=MAX_SERIES_ITEMS)]


def field_of(pointer: str) -> str:
    """The top-level payload field that a pointer leads into."""
    return pointer.split("/")[1].replace("~1", "/").replace("~0", "~")


def _hashable(value: JsonValue) -> JsonValue:
    canonical_json(value)
    return value


PlainValue = Annotated[JsonValue, AfterValidator(_hashable)]
"""TOML also has `nan`, `inf` and integers that JSON cannot carry."""


class Predicate(Record):
    """`{path, op, value}`, or `{op, before_path, after_path}` for `changed` and `increased`."""

    op: Literal["exists", "equals", "one_of", "gt", "gte", "lt", "lte", "changed", "increased"]
    path: Pointer | None = None
    value: PlainValue = None
    before_path: Pointer | None = None
    after_path: Pointer | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(path for path in (self.path, self.before_path, self.after_path) if path)

    @model_validator(mode="after")
    def _operands_fit_the_operator(self) -> Self:
        pair = ("before_path", "after_path")
        needed = {"exists": ("path",), "changed": pair, "increased": pair}.get(
            self.op, ("path", "value")
        )
        given = tuple(key for key in ("path", "value", *pair) if getattr(self, key) is not None)
        if given != needed:
            raise ValueError(f"{self.op} takes exactly {' and '.join(needed)}")
        if self.op == "one_of" and not (isinstance(self.value, list) and self.value):
            raise ValueError("one_of needs a non-empty list as its value")
        if self.op in ("gt", "gte", "lt", "lte") and type(self.value) not in (int, float):
            raise ValueError(f"{self.op} needs a number as its value")
        return self


class EventMatch(Record):
    """A bare string stands for that type with no predicates."""

    type: EventType
    predicates: tuple[Predicate, ...] = ()

    def paths_read(self, *more: str | None) -> list[tuple[str, str | None]]:
        own = [path for predicate in self.predicates for path in predicate.paths]
        return [(self.type, path) for path in (None, *own, *more)]

    @model_validator(mode="before")
    @classmethod
    def _from_type(cls, data: Any) -> Any:
        return {"type": data} if isinstance(data, str) else data


class SequenceStep(Record):
    step_id: Name
    """By default, the last part of the event's type."""
    title: str
    """By default, the step's id in words."""
    event: EventMatch
    when_missing: str = ""
    """What to say if the step is not seen, where the name of its event would tell nothing."""
    allowed_action_types: Annotated[tuple[StepActionType, ...], Field(min_length=1)] = ANY_INPUT
    attribution: Literal["handler"] | None = None
    """`handler` refuses an event that only a control replay attributes."""
    post_screenshot_required: Literal[True] = True

    @model_validator(mode="before")
    @classmethod
    def _default_names(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        event = data.get("event")
        event_type = event.get("type") if isinstance(event, dict) else getattr(event, "type", event)
        step_id = data.get("step_id", str(event_type).rpartition(".")[2])
        return {"step_id": step_id, "title": str(step_id).replace("-", " "), **data}

    @model_validator(mode="after")
    def _a_wait_has_no_handler(self) -> Self:
        if self.attribution and "wait" in self.allowed_action_types:
            raise ValueError("a step that demands handler attribution cannot allow wait")
        return self


class SameValue(Record):
    path: Pointer
    step_ids: Annotated[tuple[Name, ...], Field(min_length=2)]


class SeriesSummary(Record):
    """It repeats the series' group and total at the series' own paths."""

    title: str = "all steps completed"
    event: EventMatch
    ordered_ids_path: Pointer
    completed_path: Pointer


class SeriesTerminal(Record):
    title: str = "result scored"
    event: EventMatch
    score_path: Pointer
    count_path: Pointer


class OrderedSeries(Record):
    series_id: Name
    title: str = "step"
    """What one item is called."""
    event: EventMatch
    allowed_action_types: Annotated[tuple[InputType, ...], Field(min_length=1)] = ANY_INPUT
    group_by_path: Pointer
    index_path: Pointer
    item_id_path: Pointer
    total_path: Pointer
    judgement_path: Pointer
    min_items: SeriesLength = MIN_SERIES_ITEMS
    max_items: SeriesLength = MAX_SERIES_ITEMS
    summary: SeriesSummary
    terminal: SeriesTerminal

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min_items > self.max_items:
            raise ValueError("min_items is greater than max_items")
        if len({self.event.type, self.summary.event.type, self.terminal.event.type}) < 3:
            raise ValueError("the item, summary and terminal need an event type each")
        return self


class Evidence(Record):
    sequence: tuple[SequenceStep, ...] = ()
    same_value: tuple[SameValue, ...] = ()
    ordered_series: OrderedSeries | None = None

    def paths_read(self) -> list[tuple[str, str | None]]:
        if series := self.ordered_series:
            group, total = series.group_by_path, series.total_path
            summary, terminal = series.summary, series.terminal
            item = (series.index_path, series.item_id_path, series.judgement_path)
            return [
                *series.event.paths_read(group, total, *item),
                *summary.event.paths_read(
                    group, total, summary.ordered_ids_path, summary.completed_path
                ),
                *terminal.event.paths_read(group, terminal.score_path, terminal.count_path),
            ]
        return [
            pair
            for step in self.sequence
            for pair in step.event.paths_read(
                *(same.path for same in self.same_value if step.step_id in same.step_ids)
            )
        ]

    @model_validator(mode="after")
    def _is_one_sound_kind(self) -> Self:
        if bool(self.sequence) == bool(self.ordered_series):
            raise ValueError("evidence is either a sequence or an ordered_series")
        step_ids = {step.step_id for step in self.sequence}
        if len(step_ids) < len(self.sequence):
            raise ValueError("two steps have the same step_id")
        for same in self.same_value:
            if len(step_ids & set(same.step_ids)) < len(same.step_ids):
                raise ValueError(f"same_value at {same.path} must list distinct steps of its own")
        return self


class Obligation(Record):
    id: Name
    title: Annotated[str, Field(min_length=1)]
    default_required: bool = True
    evidence: Evidence
