"""An actor's sample, through the whole chain of proposer, parser and resolver."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from playwitness.actors.model.counsel import MAX_TURNS
from playwitness.actors.model.prompt import question_for, view_of
from playwitness.actors.model.resolver import Answer, read_answer
from playwitness.actors.model.scene import Abilities, scene_of
from playwitness.evaluation.samples import SEED_STRATEGY, Marked
from playwitness.evidence.seal import encode_json
from playwitness.models.question import Question
from playwitness.vision.boxes import centre, contains
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Key, Tap
from playwitness_contracts.base import derive_seed
from playwitness_contracts.evaluation import ActorInput, ActorLabel, Score, Seat
from playwitness_contracts.models import Call
from playwitness_contracts.recording import Box
from playwitness_contracts.selection import Cell, CellRef, Reference, RegionRef, TapSelection
from playwitness_contracts.targets import Region, SpatialGrid, Target


class _Place(NamedTuple):
    reference: Reference
    is_primary: bool


class ActorSample:
    def __init__(self, given: ActorInput, label: ActorLabel, pictures: Pictures) -> None:
        self.input, self.label = given, label
        self._scene = scene_of(pictures.png(given.frame_hash), Abilities(touch=given.touch))

    @cached_property
    def questions(self) -> dict[Seat, Question]:
        view = view_of(self._scene, self.input.brief, self.input.progress, turns_left=MAX_TURNS)
        seed = derive_seed(SEED_STRATEGY, self.input.eval_key, "actor")
        return {"actor": question_for(self._scene, view, seed)}

    @property
    def files(self) -> dict[str, bytes]:
        """The target set names its frame and its generator's config; the manifest, the guide."""
        return {
            "actor-targets/target-set.json": encode_json(self._scene.targets),
            "actor-targets/guide-manifest.json": encode_json(self._scene.manifest),
        }

    def mark(self, calls: Sequence[Call]) -> Marked:
        (call,) = calls
        return self._mark(call.text or "", call.error.reason if call.error else None)

    def mark_own_answer(self) -> Marked:
        fields: dict[str, object] = {"type": "tap"}
        if self.label.action:
            fields = self.label.action.model_dump(exclude={"keep_down"})
        elif self._right_places:
            fields["target_set_hash"] = self._scene.manifest.target_set_hash
            fields["target"] = self._right_places[0].reference.model_dump()
        selection = {"schema_version": "actor-selection-1", **fields}
        return self._mark(json.dumps({"selection": selection}), None)

    @cached_property
    def _right_places(self) -> list[_Place]:
        """Going by where each is drawn, not by the resolver, so that the two are told apart."""
        return [
            _Place(reference, not isinstance(target, SpatialGrid))
            for target in self._scene.visible
            for reference, point in _places(target)
            if _is_in(self.label.masks, *point)
        ]

    def _mark(self, text: str, error: str | None) -> Marked:
        answer, action = read_answer(text, self._scene), self.label.action
        is_right = self._is_right(answer)
        selected_right = is_right or self._selects_right(answer)
        fault = error or (answer.error and answer.error.message)
        played = answer.action.model_dump(exclude_defaults=True) if answer.action else {}
        score = Score(
            eval_key=self.input.eval_key,
            seat="actor",
            is_valid=answer.selection is not None,
            is_right=is_right,
            fault="" if is_right else fault or f"The wrong {_kind(answer)}: {json.dumps(played)}.",
            selected_right=selected_right,
            resolved_right=is_right if selected_right and answer.action and not action else None,
            covered=(
                action.type in self._scene.legal_selections if action else bool(self._right_places)
            ),
            covered_by_primary=None if action else any(p.is_primary for p in self._right_places),
        )
        selection = answer.selection and answer.selection.model_dump(by_alias=True)
        return Marked(
            (score,),
            {"selection": selection, "error": answer.error},
            {"target_resolution": answer.resolution, "action": answer.action},
        )

    def _is_right(self, answer: Answer) -> bool:
        match answer.action, self.label.action:
            case Tap(x=x, y=y), None:
                return _is_in(self.label.masks, x, y)
            case Key(keys=keys), Key(keys=wanted):
                return keys == wanted
            case played, right:
                return played is not None and right is not None and played.type == right.type

    def _selects_right(self, answer: Answer) -> bool:
        selection = answer.selection
        right = [place.reference for place in self._right_places]
        return isinstance(selection, TapSelection) and selection.target in right


def _kind(answer: Answer) -> str:
    return answer.action.type if answer.action else "answer"


def _places(target: Target) -> Iterator[tuple[Reference, tuple[float, float]]]:
    if isinstance(target, Region):
        yield RegionRef(id=target.id), centre(target.bounds)
        return
    for row, y in enumerate(target.row_centres, 1):
        for column, x in enumerate(target.column_centres, 1):
            cell = Cell(row=row, column=column)
            yield CellRef(id=target.id, cell=cell, sub_anchor="center"), (x, y)


def _is_in(masks: Sequence[Box], x: float, y: float) -> bool:
    return any(contains(mask, (int(x), int(y), 1, 1)) for mask in masks)
