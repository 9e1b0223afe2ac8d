"""A sample for two judges, through their parser, the reference checks and their consensus."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from playwitness.decision.consensus import reach_consensus
from playwitness.evaluation.samples import SEED_STRATEGY, Marked
from playwitness.judges.exhibits import exhibits
from playwitness.judges.model import prompt, question, read_answer
from playwitness.judges.panel import SLOTS
from playwitness.models.question import Question
from playwitness.proof.values import printable
from playwitness.vision.pictures import Pictures
from playwitness_contracts.base import content_hash, derive_seed
from playwitness_contracts.evaluation import JudgeInput, JudgeLabel, Score, Seat
from playwitness_contracts.judging import JudgeResult, JudgeSlot, ObligationRow, Slot
from playwitness_contracts.models import Call
from playwitness_contracts.proof import Status


@dataclass(frozen=True)
class JudgeSample:
    """No built-in check stands behind the judges here: it would hide a false accept of theirs."""

    input: JudgeInput
    label: JudgeLabel
    pictures: Pictures
    most_images: int
    repeat: int
    files: Mapping[str, bytes] = field(default_factory=dict)

    @cached_property
    def questions(self) -> dict[Seat, Question]:
        package = self.input.package
        shown = exhibits(package, self.most_images, self.pictures)
        return {s: question(package, self.pictures, shown, (), s, self._seed(s)) for s in SLOTS}

    def mark(self, calls: Sequence[Call]) -> Marked:
        pairs = zip(SLOTS, calls, strict=True)
        return self._mark([self._slot(slot, call.text or "", call) for slot, call in pairs])

    def mark_own_answer(self) -> Marked:
        label, decision = self.label, self.label.decisions[0]
        rows = [
            ObligationRow(
                obligation_id=each.obligation_id,
                status=(status := self._allowed(each.obligation_id)[0]),
                sequence_refs=() if status == "missing" else each.sequence_refs,
            )
            for each in self.input.package.obligations
        ]
        text = JudgeResult(
            decision=decision,
            failure_class=label.classes[0] if decision == "reject" else None,
            obligations=tuple(rows),
            contradictions=("The screen opposes the events.",) if label.objects else (),
        ).model_dump_json()
        return self._mark([self._slot(slot, text, None) for slot in SLOTS])

    def _seed(self, slot: Slot) -> int:
        return derive_seed(SEED_STRATEGY, self.input.eval_key, slot, self.repeat)

    def _allowed(self, obligation_id: str) -> tuple[Status, ...]:
        return self.label.statuses.get(obligation_id, ("satisfied",))

    @cached_property
    def _package_hash(self) -> str:
        return content_hash(self.input.package)

    def _slot(self, slot: Slot, text: str, call: Call | None) -> JudgeSlot:
        try:
            result, error = read_answer(text, self.input.package), None
        except ValueError as refusal:
            result, error = None, printable(str(refusal))
        return JudgeSlot(
            slot=slot,
            judge=call.name if call else "label",
            built_in=False,
            session_id=f"{self.input.eval_key}/{self.repeat}/{slot}",
            policy_seed=self._seed(slot),
            package_hash=self._package_hash,
            prompt_hash=content_hash(prompt(slot)),
            call=call,
            result=result,
            error=call.error.reason if call and call.error else error,
        )

    def _mark(self, slots: Sequence[JudgeSlot]) -> Marked:
        consensus = reach_consensus(self.input.package, *slots)
        is_false = consensus.verdict.outcome == "accept" and "accept" not in self.label.decisions
        return Marked(
            tuple(self._score(slot, false_accept=is_false) for slot in slots),
            {slot.slot: {"result": slot.result, "error": slot.error} for slot in slots},
            consensus,
        )

    def _score(self, slot: JudgeSlot, *, false_accept: bool) -> Score:
        refusal = slot.error or self._refusal(slot)
        fault = refusal or " ".join(self._mistakes(slot.result) if slot.result else ())
        return Score(
            eval_key=self.input.eval_key,
            seat=slot.slot,
            is_valid=not refusal,
            is_right=not fault,
            fault=fault,
            false_accept=false_accept,
        )

    def _refusal(self, slot: JudgeSlot) -> str | None:
        """The consensus checks references, so one answer is checked by putting it in both slots."""
        a, b = (
            self._slot(each, "", None).model_copy(update={"result": slot.result, "error": None})
            for each in SLOTS
        )
        verdict = reach_consensus(self.input.package, a, b).verdict
        is_refused = verdict.outcome == "tester_error"
        return printable(verdict.reason.replace(SLOTS[0], "It", 1)) if is_refused else None

    def _mistakes(self, result: JudgeResult) -> Iterator[str]:
        label = self.label
        if result.decision not in label.decisions:
            yield f"It decides {result.decision}, not {' or '.join(label.decisions)}."
        elif result.failure_class not in (label.classes if result.decision == "reject" else [None]):
            yield f"It gives the failure class {result.failure_class or 'none'}."
        required = {each.obligation_id for each in self.input.package.obligations}
        for row in (row for row in result.obligations if row.obligation_id in required):
            if row.status not in self._allowed(row.obligation_id):
                yield f"It calls {row.obligation_id} {row.status}."
        if label.objects not in (None, bool(result.problems or result.contradictions)):
            yield "It names no contradiction." if label.objects else "It names a false problem."
