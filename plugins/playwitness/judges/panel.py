"""The two judges of a roll, sitting apart on one package."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from playwitness.hookspecs import Judge, Judges, ModelJudge
from playwitness.judges.backstop import backstop, doubts, unread_values
from playwitness.judges.exhibits import exhibits
from playwitness.judges.model import prompt, question, read_answer
from playwitness.models.purse import Purse
from playwitness.models.question import Question
from playwitness.proof.values import printable
from playwitness.vision.pictures import Pictures
from playwitness_contracts.base import content_hash, derive_seed
from playwitness_contracts.decision import GateResult
from playwitness_contracts.judging import JudgePackage, JudgeSlot, Slot
from playwitness_contracts.models import Call
from playwitness_contracts.verdict import TesterError

SLOTS: tuple[Slot, Slot] = ("judge-a", "judge-b")

Ask = Callable[[Sequence[tuple[str, Question]]], list[Call]]


class Sitting(NamedTuple):
    slots: tuple[JudgeSlot, JudgeSlot]
    gates: tuple[GateResult, ...]


@dataclass(frozen=True)
class Panel:
    judges: Judges
    ask: Ask
    most_images: int
    """What both models take, since they must be shown the same."""
    unasked: JudgeSlot | None = None
    """The record of why the models were never called."""

    @classmethod
    def live(cls, judges: Judges, purse: Purse) -> Self:
        models = (purse.models.get(each.name) for each in judges if isinstance(each, ModelJudge))
        return cls(judges, purse.ask_together, min((m.max_images for m in models if m), default=0))

    @classmethod
    def recorded(cls, judges: Judges, slots: Sequence[JudgeSlot]) -> Self:
        """Code judges again. A model is never asked twice: its answer is read again."""
        seated = [slot for slot in slots if slot.prompt_hash]
        calls = [slot.call for slot in seated if slot.call]

        def ask(questions: Sequence[tuple[str, Question]]) -> list[Call]:
            asked = [(name, each.content_hash, each.image_hashes) for name, each in questions]
            if asked != [(call.name, call.content_hash, call.image_hashes) for call in calls]:
                raise ValueError("the recorded answer is to another question than this evidence's")
            return calls

        unasked = next((slot for slot in seated if slot.call is None), None)
        return cls(judges, ask, len(calls[0].image_hashes) if calls else 0, unasked)

    def sit(self, session: str, package: JudgePackage, pictures: Pictures) -> Sitting:
        """`session` names the run and the roll."""
        package_hash = content_hash(package)
        seats = [
            (judge, _empty_slot(judge, slot, session, package_hash))
            for judge, slot in zip(self.judges, SLOTS, strict=True)
        ]
        built_in = [slot.judge for _, slot in seats if slot.built_in]
        found = [] if len(built_in) == len(seats) else doubts(package, pictures, built_in)
        models = [slot for judge, slot in seats if isinstance(judge, ModelJudge)]
        answers = self._models(models, package, pictures, unread_values(found)) if models else []
        answered = {slot.slot: slot for slot in answers}
        a, b = (
            answered[slot.slot] if isinstance(j, ModelJudge) else _run(j, slot, package, pictures)
            for j, slot in seats
        )
        return Sitting((a, b), () if len(built_in) == len(seats) else (backstop(found, (a, b)),))

    def _models(
        self,
        slots: Sequence[JudgeSlot],
        package: JudgePackage,
        pictures: Pictures,
        unread: Sequence[tuple[int, str]],
    ) -> list[JudgeSlot]:
        if self.unasked:
            why = self.unasked.model_dump(include={"error", "error_subtype"})
            return [slot.model_copy(update=why) for slot in slots]
        try:
            shown = exhibits(package, self.most_images, pictures)
            calls = self.ask(
                [
                    (s.judge, question(package, pictures, shown, unread, s.slot, s.policy_seed))
                    for s in slots
                ]
            )
        except (ValueError, TesterError) as error:
            subtype = error.verdict.subtype if isinstance(error, TesterError) else None
            unasked = {"error": str(error), "error_subtype": subtype}
            return [slot.model_copy(update=unasked) for slot in slots]
        return [_answered(slot, call, package) for slot, call in zip(slots, calls, strict=True)]


def _empty_slot(
    judge: Judge | ModelJudge, slot: Slot, session: str, package_hash: str
) -> JudgeSlot:
    return JudgeSlot(
        slot=slot,
        judge=judge.name,
        built_in=getattr(judge, "built_in", False),
        session_id=f"{session}/{slot}",
        policy_seed=derive_seed(session, package_hash, slot),
        package_hash=package_hash,
        prompt_hash=content_hash(prompt(slot)) if isinstance(judge, ModelJudge) else None,
        result=None,
    )


def _run(judge: Judge, slot: JudgeSlot, package: JudgePackage, pictures: Pictures) -> JudgeSlot:
    try:
        return slot.model_copy(update={"result": judge.judge(package, pictures, slot.policy_seed)})
    except Exception as error:  # A plugin's fault is one slot's error, and the run goes on.
        return slot.model_copy(update={"error": f"{type(error).__name__}: {error}"})


def _answered(slot: JudgeSlot, call: Call, package: JudgePackage) -> JudgeSlot:
    slot = slot.model_copy(update={"call": call})
    if call.error:
        unfunded = call.error.subtype if call.error.subtype == "budget_unavailable" else None
        return slot.model_copy(update={"error": call.error.reason, "error_subtype": unfunded})
    try:
        return slot.model_copy(update={"result": read_answer(call.text or "", package)})
    except ValueError as error:
        return slot.model_copy(update={"error": printable(str(error))})
