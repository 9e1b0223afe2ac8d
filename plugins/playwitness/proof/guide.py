"""What to tell whoever writes a game, derived from the profile that will check it."""

import json

from playwitness.proof.values import describe
from playwitness_contracts.obligations import EventMatch, Obligation, OrderedSeries, SequenceStep
from playwitness_contracts.profile import Agreement, EventSpec, FieldKind, FieldSpec, Profile
from playwitness_contracts.recording import Viewport

CALL = "window.playwitness?.event"

_KINDS: dict[FieldKind, tuple[str, object]] = {
    "id": ("string or integer", "id-1"),
    "id-list": ("array of ids", ["id-1"]),
    "integer": ("integer", 1),
    "number": ("number", 1),
    "boolean": ("true or false", True),
    "text": ("string", "text"),
    "state": ("any JSON value", 1),
}
"""Each kind in words, and an example of it."""

_HOW_TO_EMIT = f"""\
Report each result with one call: `{CALL}(type, payload)`.

- The payload is a plain JSON object: no undefined, NaN, functions or class instances.
- Outside the test the call does nothing, and `?.` skips its arguments too. So the arguments must
  have no side effects: never write `{{ id: nextId++ }}` or `{{ board: applyMove() }}` there.
- Emit an event when the result really happens, and draw the result too. Every event is compared
  with screenshots. Use only the types below."""
_NO_EVENTS = "The game needs no test code: the player's inputs and the screen are the evidence."
_SHORT_SESSION = (
    "The first ending should be reachable in a short session: a few dozen inputs, by a newcomer "
    "who reads only what is on the screen."
)


def guide(profile: Profile) -> str:
    """Markdown to give to a person or a code-generating model."""
    worded = _witnessed if profile.witnessed else _obligation
    required = [worded(each) for each in profile.obligations if each.default_required]
    emitted = [] if profile.witnessed else [_event(profile, spec) for spec in profile.event_specs]
    sections = {
        "Window": [_window(each) for each in (profile.viewport, profile.also_at) if each],
        "Events": [_NO_EVENTS if profile.witnessed else _HOW_TO_EMIT, *emitted],
        "What must be on screen": [] if profile.witnessed else _on_screen(profile),
        "What must happen": required + [_agreement(rule) for rule in profile.agreements],
        "Required only when asked for": _optional(profile),
        "Advice": [f"- {note}" for note in (*profile.notes, _SHORT_SESSION)],
    }
    body = [f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    head = [f"# Writing a game for {profile.id}", profile.description]
    return "\n\n".join(filter(None, [*head, *body])) + "\n"


def example_call(profile: Profile, event_type: str) -> str:
    spec = next(each for each in profile.event_specs if each.type == event_type)
    payload = {field.name: _example(field) for field in spec.fields}
    return f'{CALL}("{event_type}", {json.dumps(payload, ensure_ascii=False)})'


def _example(field: FieldSpec) -> object:
    return _KINDS[field.kind][1] if field.example is None else field.example


def _window(viewport: Viewport) -> str:
    device = "touch" if viewport.touch else "mouse and keyboard"
    return f"- It must fit and be playable at {viewport.width}x{viewport.height} with {device}."


def _event(profile: Profile, spec: EventSpec) -> str:
    call = f"```js\n{example_call(profile, spec.type)};\n```"
    parts = [f"\n### {spec.type}", spec.description, call, "\n".join(map(_field, spec.fields))]
    return "\n\n".join(filter(None, parts))


def _field(field: FieldSpec) -> str:
    kind = _KINDS[field.kind][0] + ("" if field.required else ", optional")
    return f"- `{field.name}` ({kind})" + (f": {field.description}" if field.description else "")


def _on_screen(profile: Profile) -> list[str]:
    lines = ["- Every event goes with a visible change."]
    for spec in profile.events:
        if shown := " and ".join(f"`{field.name}`" for field in spec.fields if field.shown):
            lines.append(f"- At {spec.type}, show {shown} in legible digits, exactly as emitted.")
        if spec.closing:
            lines.append(f"- At {spec.type}, a new screen or an ending appears.")
        if spec.claims_win:
            lines.append(f"- Never emit {spec.type} for a loss.")
    return lines


def _agreement(rule: Agreement) -> str:
    source = " less ".join(_name(path) for path in (rule.value_path, rule.minus_path) if path)
    of = f"{source} over" if source else "the"
    scope = f" with the same {_name(rule.group_by_path)}" if rule.group_by_path else ""
    derived = f"In {rule.event}, {_name(rule.path)} is the {rule.kind} of {of} earlier events"
    return f"- {rule.description or f'{derived} {_match(rule.of)}{scope}.'}"


def _obligation(obligation: Obligation) -> str:
    evidence, series = obligation.evidence, obligation.evidence.ordered_series
    steps = _series(series) if series else [_step(step) for step in evidence.sequence]
    places = {step.step_id: str(n) for n, step in enumerate(evidence.sequence, 1)}
    lines = [f"- {obligation.title}.{' In this order:' if len(steps) > 1 else ''}"]
    lines += [f"  {n}. {step}" for n, step in enumerate(steps, 1)]
    for tie in evidence.same_value:
        tied = " and ".join(places[step_id] for step_id in tie.step_ids)
        lines.append(f"  - Steps {tied} have the same {_name(tie.path)}.")
    return "\n".join(lines)


def _witnessed(obligation: Obligation) -> str:
    """Its events are the harness's own, and would mean nothing to whoever writes the game."""
    steps = dict.fromkeys(step.title for step in obligation.evidence.sequence)
    return f"- {obligation.title}: {', then '.join(steps)}."


def _step(step: SequenceStep) -> str:
    inputs = " or ".join(each for each in step.allowed_action_types if each != "wait")
    if "wait" in step.allowed_action_types:
        cause = f"after a {inputs}, or on a timer" if inputs else "on a timer"
    elif step.attribution:
        cause = f"synchronously in the handler of a {inputs}"
    else:
        cause = f"within 3 s of the {inputs} that causes it"
    return f"{step.title}: {_match(step.event)}, {cause}."


def _series(series: OrderedSeries) -> list[str]:
    summary, terminal = series.summary, series.terminal
    group, total = _name(series.group_by_path), _name(series.total_path)
    return [
        f"each {series.title}, by its own {' or '.join(series.allowed_action_types)}: "
        f"{_match(series.event)}, {series.min_items} to {series.max_items} times under one "
        f"{group}, with {_name(series.index_path)} counting from 1 to {total}, a different "
        f"{_name(series.item_id_path)} each and a non-empty {_name(series.judgement_path)}.",
        f"{summary.title}: {_match(summary.event)}, with the same {group} and {total}, every id in "
        f"{_name(summary.ordered_ids_path)} in order, and {_name(summary.completed_path)} true. "
        "A false claim of completion rejects the game.",
        f"{terminal.title}: {_match(terminal.event)}, with the same {group}, a number as "
        f"{_name(terminal.score_path)} and {_name(terminal.count_path)} > 0, "
        "within 3 s of an input.",
    ]


def _match(event: EventMatch) -> str:
    conditions = " and ".join(map(describe, event.predicates))
    return event.type + (f" where {conditions}" if conditions else "")


def _name(pointer: str) -> str:
    return f"`{pointer.removeprefix('/')}`"


def _optional(profile: Profile) -> list[str]:
    lines = []
    for each in (each for each in profile.obligations if not each.default_required):
        triggers = [
            f"the brief says any of: {', '.join(rule.phrases)}"
            for rule in profile.brief_optional_rules
            if each.id in rule.require_obligation_ids
        ] + [
            f'game.toml has `interaction = "{rule.interaction_profile_id}"`'
            for rule in profile.interaction_optional_rules
            if each.id in rule.require_obligation_ids
        ]
        if triggers:
            lines += [_obligation(each), *(f"  - Required when {when}." for when in triggers)]
    return lines
