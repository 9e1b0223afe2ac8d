"""Asks the model about one frame until its answer can be played, and keeps the audit files."""

import json

from playwitness.actors.model.prompt import MAX_RETRIES, question_for, view_of
from playwitness.actors.model.resolver import Answer, read_answer
from playwitness.actors.model.scene import Scene
from playwitness.actors.scout import Scout
from playwitness.models.purse import Purse
from playwitness.models.question import Question
from playwitness_contracts.base import canonical_json
from playwitness_contracts.proof import ObjectiveProgress
from playwitness_contracts.selection import ActorView, LastAction, ProtocolError
from playwitness_contracts.verdict import TesterError

MAX_TURNS = 60
"""In one roll, retries included. Each is paid for, and the default roll cap buys about as many."""
MAX_AUDIT_BYTES = 30_000_000
"""Past this no more pictures are kept. A frame of rich art and its guide take 3 MB."""
MAX_KEPT_ANSWER = 2000
"""Characters. A selection has under 400, and the raw response is kept in any case."""


def turns_taken(purse: Purse) -> int:
    return sum(call.role == "actor" for call in purse.calls)


def answer_to(purse: Purse, name: str, question: Question) -> str | None:
    """None if a cost cap refuses the call. Any other failure is a `TesterError`."""
    try:
        call = purse.ask(name, question)
    except TesterError as error:
        if error.verdict.subtype == "budget_unavailable" and turns_taken(purse):
            return None
        raise
    if call.error:
        raise TesterError(call.error.subtype or "model_error", call.error.reason)
    return call.text


class Counsel:
    def __init__(self, scout: Scout, name: str) -> None:
        self._scout, self._name, self._purse = scout, name, scout.purse
        self._has_funds = True

    @property
    def turns_left(self) -> int:
        limit = min(MAX_TURNS, self._scout.request.max_actions)
        return max(0, limit - turns_taken(self._purse)) if self._has_funds else 0

    def ask(
        self, scene: Scene, progress: ObjectiveProgress, last_action: LastAction | None
    ) -> Answer | None:
        """A valid answer, or None if the money ran out. The page is not touched meanwhile."""
        errors: list[ProtocolError] = []
        while len(errors) <= MAX_RETRIES:
            view = view_of(
                scene,
                self._scout.request.brief,
                progress,
                turns_left=self.turns_left,
                last_action=last_action,
                errors=errors,
            )
            question = question_for(scene, view, self._scout.random.getrandbits(31))
            if (text := answer_to(self._purse, self._name, question)) is None:
                self._has_funds = False
                return None
            self._keep(scene, view, text, answer := read_answer(text, scene))
            if answer.error is None:
                return answer
            errors.append(answer.error)
        raise self._exhausted(errors)

    def _exhausted(self, errors: list[ProtocolError]) -> TesterError:
        is_mismatch = all(error.code == "wrong_scene" for error in errors)
        return TesterError(
            "actor_protocol_mismatch" if is_mismatch else "target_protocol_exhausted",
            f"The model {self._name} gave {len(errors)} invalid answers for one frame. The last: "
            f"{errors[-1].message} Read its answers under audit/, or choose another model.",
        )

    def _keep(self, scene: Scene, view: ActorView, text: str, answer: Answer) -> None:
        purse, manifest = self._purse, scene.manifest
        records = {
            "view": view,
            "guide_manifest": manifest,
            "target_resolution": answer.resolution,
            "normalized": answer.action,
            "error": answer.error,
        }
        turn = {key: each and each.model_dump(mode="json") for key, each in records.items()}
        told = json.dumps({**turn, "answer": text[:MAX_KEPT_ANSWER]}, indent=1)
        purse.keep(f"turns/turn-{turns_taken(purse):03}.json", told.encode())
        purse.keep(manifest.target_set_ref, canonical_json(scene.targets))
        for ref, png in ((manifest.guide_ref, scene.guide), (manifest.frame_ref, scene.frame)):
            if sum(map(len, purse.files.values())) + len(png) <= MAX_AUDIT_BYTES:
                purse.keep(ref, png)
