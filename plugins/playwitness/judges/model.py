"""A model as a judge: the question that it is asked, and how its answer is read."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files

from pydantic import ValidationError

from playwitness.decision.references import prose_references, reference_scope
from playwitness.judges.claims import claims_in
from playwitness.judges.exhibits import Exhibit
from playwitness.models.question import Question, answer_json
from playwitness.proof.values import printable
from playwitness.vision.pictures import Pictures
from playwitness_contracts.events import Event
from playwitness_contracts.judging import JudgePackage, JudgeResult, Slot

MAX_OTHER_EVENTS = 150
MAX_ACTIONS = 200
"""Beyond what the proof cites, the latest are listed. All of a long play would cost too much."""
MAX_QUOTED_CHARS = 400
"""Of one payload or dialog. A whole board can be in a payload, and the frames show it better."""
WITHHELD = "(withheld: see values_to_read)"


@cache
def prompt(slot: Slot) -> str:
    """The slots approach the evidence from opposite ends, under the same rules."""
    folder = files(__package__) / "prompts"
    return "\n".join((folder / f"{name}.md").read_text("utf-8") for name in (slot, "rules"))


def question(
    package: JudgePackage,
    pictures: Pictures,
    shown: Sequence[Exhibit],
    unread: Collection[tuple[int, str]],
    slot: Slot,
    seed: int,
) -> Question:
    """`unread` lists, by event and field, the values that the judge must read for itself."""
    if package.text_reference_scope != reference_scope(package.actions, package.events):
        raise ValueError("the package's scope of references is not that of its evidence")
    evidence = json.dumps(_evidence(package, unread), ensure_ascii=False)
    parts: list[str | bytes] = [printable(f"The evidence, as JSON:\n{evidence}")]
    for frame, caption in shown:
        name = frame.ref if frame.ref in package.text_reference_scope else "A frame with no path"
        parts += [f"{name} ({caption}):", pictures.png(frame.hash)]
    parts.append("That is all the evidence. Give your answer.")
    return Question("judge", prompt(slot), tuple(parts), JudgeResult.model_json_schema(), seed)


def read_answer(text: str, package: JudgePackage) -> JudgeResult:
    """Nothing is repaired. Raises `ValueError`, whose message does not repeat the answer."""
    try:
        result = JudgeResult.model_validate_json(json.dumps(answer_json(text)), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:MAX_QUOTED_CHARS] or "the top level"
        raise ValueError(f"the answer does not fit the schema at {where}: {first['msg']}") from None
    if unknown := prose_references(result) - set(package.text_reference_scope):
        raise ValueError(f"the answer cites {min(unknown)[:40]}, which is not in the evidence")
    return result


def _evidence(package: JudgePackage, unread: Collection[tuple[int, str]]) -> dict[str, object]:
    """The text that was tapped from the page is left out: a model has the pictures."""
    profile, refs = package.profile, [claim.ref for _, claim in claims_in(package)]
    cited = {ref.event_ref for ref in refs} | {e.seq for e in package.events[-MAX_OTHER_EVENTS:]}
    played = {ref.action_ref for ref in refs} | {
        a.action_id for a in package.actions[-MAX_ACTIONS:]
    }
    events = [event for event in package.events if event.seq in cited]
    types = {event.type for event in events}
    return {
        "brief": package.brief or None,
        "kind_of_game": profile.description or profile.id,
        "event_meanings": {e.type: e.description for e in profile.events if e.type in types},
        "obligations": [
            each.model_dump(include={"obligation_id", "title", "status", "sequence_refs", "reason"})
            for each in package.obligations
        ],
        "actions": [
            {"id": a.action_id, **a.action.model_dump(exclude_defaults=True), "type": a.action.type}
            | _dialogs([line.text for line in a.post_frame.text if line.source == "dialog"])
            for a in package.actions
            if a.action_id in played
        ],
        "events": [_event(event, unread) for event in events],
        "values_to_read": [{"event_ref": seq, "field": field} for seq, field in unread],
    }


def _dialogs(texts: Sequence[str]) -> dict[str, str]:
    """A browser's own dialog is in no picture."""
    return {"dialog": " ".join(texts)[:MAX_QUOTED_CHARS]} if texts else {}


def _event(event: Event, unread: Collection[tuple[int, str]]) -> dict[str, object]:
    """With a value to be read, no payload is given: any of them might spell it out."""
    payload = WITHHELD if unread else event.payload_canonical[:MAX_QUOTED_CHARS]
    return {
        **{"seq": event.seq, "type": event.type, "reported_by": event.producer},
        **{"during": event.action_id, "caused_by": event.input_id, "payload": payload},
    }
