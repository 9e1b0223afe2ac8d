"""A proof profile: the events of one kind of game, and what they must prove."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from playwitness_contracts.base import Record
from playwitness_contracts.obligations import (
    EventMatch,
    EventType,
    Name,
    Obligation,
    PlainValue,
    Pointer,
    field_of,
    spelt,
)
from playwitness_contracts.recording import MOBILE, Viewport

FieldKind = Literal["id", "id-list", "integer", "number", "boolean", "text", "state"]
"""An id is a string or an integer. A state is any JSON value, compared deeply."""


class FieldSpec(Record):
    name: Annotated[str, Field(min_length=1)]
    kind: FieldKind = "state"
    description: str = ""
    required: bool = True
    shown: bool = False
    """The value must be displayed, at the event or on the first settled frame after it."""
    progress: bool = False
    """A larger value means that the player has got further."""
    example: PlainValue = None
    """For the guide. Without one, the guide makes one up from the kind."""


class EventSpec(Record):
    type: EventType
    description: str = ""
    """When to emit it."""
    fields: tuple[FieldSpec, ...] = ()
    closing: bool = False
    """It closes the game's loop, so a new screen or an ending must follow."""
    claims_win: bool = False
    """A loss screen would contradict it."""
    refusal: bool = False
    """It says that an input came to nothing, so the screen may stay and no score may rise."""


class Agreement(Record):
    """A value in one event that must equal what earlier events of the same attempt add up to."""

    kind: Literal["sum", "count", "list"]
    description: str = ""
    event: EventType
    path: Pointer
    of: EventMatch
    value_path: Pointer | None = None
    """What `sum` adds and `list` collects."""
    minus_path: Pointer | None = None
    """For `sum`: add the increases from this value to the one at `value_path`."""
    group_by_path: Pointer | None = None
    restart_paths: tuple[Pointer, ...] = ()
    """Where an `of` event says that play stood. A value that comes again may be a restart."""

    @model_validator(mode="after")
    def _names_its_value(self) -> Self:
        if (self.value_path is None) != (self.kind == "count"):
            raise ValueError("sum and list need a value_path, and count takes none")
        if self.minus_path is not None and self.kind != "sum":
            raise ValueError("only sum takes a minus_path")
        return self


def _distinct(what: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{what} {repeated[0]!r} appears more than once")


def _distinct_ids(ids: tuple[str, ...]) -> tuple[str, ...]:
    _distinct("obligation", ids)
    return ids


Phrase = Annotated[str, spelt(r".*[^\W_].*", "a phrase needs a letter or a digit")]
Promoted = Annotated[tuple[Name, ...], Field(min_length=1), AfterValidator(_distinct_ids)]


class BriefRule(Record):
    id: Name
    phrases: Annotated[tuple[Phrase, ...], Field(min_length=1)]
    """Any one of these in the brief promotes. Case is ignored, and English words match whole."""
    require_obligation_ids: Promoted
    description: str = ""


class InteractionRule(Record):
    id: Name
    interaction_profile_id: Name
    require_obligation_ids: Promoted
    description: str = ""


class Profile(Record):
    id: Name
    genre: Name
    """By default, the id up to its first dot."""
    template_route: Name
    """By default, the genre."""
    extends: Name | None = None
    """The genre whose events, obligations and rules this profile takes over."""
    also_requires: tuple[Name, ...] = ()
    """Those of that genre's optional obligations that are always required here."""
    description: str = ""
    viewport: Viewport = MOBILE
    also_at: Viewport | None = None
    """A second window size to play at."""
    witnessed: bool = False
    """Its events come from the harness. A game's own never satisfy it."""
    caller_only: bool = False
    """A manifest may not choose it."""
    publishable: bool = True
    fallback: bool = False
    """`auto` picks it for a game that emits no genre's events."""
    notes: tuple[str, ...] = ()
    """Advice to a game's author, for the guide."""
    events: tuple[EventSpec, ...] = ()
    obligations: Annotated[tuple[Obligation, ...], Field(min_length=1)]
    agreements: tuple[Agreement, ...] = ()
    brief_optional_rules: tuple[BriefRule, ...] = ()
    interaction_optional_rules: tuple[InteractionRule, ...] = ()

    @property
    def event_specs(self) -> tuple[EventSpec, ...]:
        """The declared events. A profile that declares none has those that it reads."""
        if self.events:
            return self.events
        fields: dict[str, dict[str, FieldSpec]] = {}
        for event_type, path in self.paths_read():
            named = fields.setdefault(event_type, {})
            if path:
                named[field_of(path)] = FieldSpec(name=field_of(path))
        return tuple(EventSpec(type=t, fields=tuple(f.values())) for t, f in fields.items())

    def event(self, event_type: str) -> EventSpec | None:
        return next((event for event in self.events if event.type == event_type), None)

    def obligation(self, obligation_id: str) -> Obligation:
        return {obligation.id: obligation for obligation in self.obligations}[obligation_id]

    def paths_read(self) -> list[tuple[str, str | None]]:
        """Each event type that the profile reads, alone and with each pointer read in it."""
        read = [pair for each in self.obligations for pair in each.evidence.paths_read()]
        for rule in self.agreements:
            own = (rule.value_path, rule.minus_path, rule.group_by_path, *rule.restart_paths)
            read += [(rule.event, rule.path), (rule.event, rule.group_by_path)]
            read += rule.of.paths_read(*own)
        return read

    @model_validator(mode="before")
    @classmethod
    def _default_names(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        genre = data.get("genre", str(data.get("id")).partition(".")[0])
        return {"genre": genre, "template_route": genre, **data}

    @model_validator(mode="after")
    def _events_are_declared(self) -> Self:
        _distinct("event", (event.type for event in self.events))
        for event in self.events:
            _distinct(f"in {event.type}, field", (field.name for field in event.fields))
        prefix = f"{self.extends or self.genre}."
        for event_type in [*(e.type for e in self.events), *(t for t, _ in self.paths_read())]:
            if not self.witnessed and not event_type.startswith(prefix):
                raise ValueError(f"event {event_type!r} must start with {prefix!r}")
        for event_type, path in self.paths_read() if self.events else ():
            if (spec := self.event(event_type)) is None:
                raise ValueError(f"event {event_type!r} is used but is not among the events")
            if path and field_of(path) not in {field.name for field in spec.fields}:
                raise ValueError(f"path {path!r} names no field of {event_type}")
        return self

    @model_validator(mode="after")
    def _also_requires_what_it_has(self) -> Self:
        required = {each.id for each in self.obligations if each.default_required and self.extends}
        if unknown := [name for name in self.also_requires if name not in required]:
            raise ValueError(f"also_requires {unknown[0]!r}, which no extended profile has")
        return self

    @model_validator(mode="after")
    def _rules_promote_optional_obligations(self) -> Self:
        _distinct("obligation", (obligation.id for obligation in self.obligations))
        optional = {each.id for each in self.obligations if not each.default_required}
        if len(optional) == len(self.obligations):
            raise ValueError("at least one obligation must be required by default")
        briefs, interactions = self.brief_optional_rules, self.interaction_optional_rules
        by_brief = sorted({name for rule in briefs for name in rule.require_obligation_ids})
        promoted = by_brief + [n for rule in interactions for n in rule.require_obligation_ids]
        if unknown := [n for n in promoted if n not in (*optional, *self.also_requires)]:
            raise ValueError(f"a rule promotes {unknown[0]!r}, not an optional obligation here")
        _distinct("promoted by an interaction, obligation", promoted)
        _distinct("interaction", (rule.interaction_profile_id for rule in interactions))
        return self
