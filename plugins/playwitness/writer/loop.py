"""From a brief to a decision: a few turns, then acceptance, then at most one repair."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.folder import new_run_id
from playwitness.evidence.history import adopt_run
from playwitness.evidence.redaction import redact
from playwitness.evidence.seal import read_sealed
from playwitness.intake.checker import Checker
from playwitness.intake.errors import as_usage_error
from playwitness.intake.games import MANIFEST, absolute, game_at
from playwitness.intake.provenance import Provenance, repair_refusal
from playwitness.references import consume
from playwitness.writer.choosing import writer_for
from playwitness.writer.inspection import Inspection, Inspector
from playwitness.writer.messages import after_a_turn, for_the_repair
from playwitness.writer.project import STATE, Project
from playwitness.writer.prompt import instructions
from playwitness.writer.protocol import OutOfBounds, Thread
from playwitness.writer.session import Session
from playwitness.writer.terms import Order, Terms, fix_terms, refuse_misplaced
from playwitness.writer.workspace import hashes_of, read_files
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError
from playwitness_contracts.writing import Generation, Stop

__all__ = ["Order", "generate"]

MAX_REPLY_CHARS = 4000
LIMITS = {
    "seconds": "The writer ran out of time. Raise seconds under [writer].",
    "cost": "The writer reached a cost cap. Raise chain or batch under [cost].",
}


def generate(
    folder: Path,
    order: Order,
    checker: Checker,
    browser: SealedBrowser,
    on_progress: Callable[[str], None] | None = None,
) -> Result:
    """A wrong request raises `UsageError` before a writer starts. All else is an outcome."""
    started, game = time.monotonic(), game_at(absolute(folder))
    writer, project = writer_for(checker.settings), Project(game.path)
    project.load()
    is_left_over = project.holds_draft or project.manifest.guarded is not None
    refuse_misplaced(order, game.path, is_draft=is_left_over and not project.current)
    with as_usage_error():
        writer.check()
    checker.output_folder()
    with project.held():
        with as_usage_error():
            if order.kind == "modify" and not project.holds_draft:
                project.advance("edited", read_files(game.path))
            terms = fix_terms(order, game, project.current, checker, browser)
        work = _Work(order, terms, project, checker, browser, on_progress or (lambda _: None))
        try:
            result = work.run()
        finally:
            project.conclude(order.kind, order.words, work.reply)
        account = {"generation": work.account(writer.name)}
    return result.model_copy(update=account | {"seconds": round(time.monotonic() - started, 2)})


@dataclass
class _Work:
    order: Order
    terms: Terms
    project: Project
    checker: Checker
    browser: SealedBrowser
    say: Callable[[str], None]
    stopped_by: Stop | None = None
    rejected: Result | None = None
    """The decision that the repair answers."""
    drafted: int = 0
    """How many turns there were before it."""

    def __post_init__(self) -> None:
        terms, chain = self.terms, new_run_id()
        self.checker = self.checker.derived(
            profile=terms.profile.id, brief=terms.brief, locked_files=hashes_of(terms.locked)
        )
        self.checker.spending = replace(self.checker.spending, chain=chain)
        self.limits = self.checker.settings.writer
        self.session = Session(self.checker.spending, chain, self.limits.seconds)
        self.inspector = Inspector(terms, self.checker, self.browser)
        self.first_version = self.project.current

    def run(self) -> Result:
        settings, folder = self.checker.settings, self.terms.game.path
        try:
            trust, policy = settings.references, settings.reference_policy
            examples = consume(trust, policy, record_ids=self.order.reference_ids)
            self.checker.provenance = Provenance(receipts=examples.receipts)
            prompt = instructions(self.terms, read_files(folder), examples.files, self.limits)
            self.project.begin({**self.terms.locked, MANIFEST: self.terms.manifest_bytes})
            with writer_for(settings).thread(folder, prompt) as thread:
                return self._unless_unchanged(self._write(thread))
        except OutOfBounds as stop:
            self.stopped_by = "seconds" if stop.limit == "seconds" else "cost"
            error = TesterError("writer_limit", LIMITS[self.stopped_by])
            return self.rejected or self.checker.refuse(self.terms.game, error)
        except TesterError as error:
            self.stopped_by = "error"
            return self.checker.refuse(self.terms.game, error)

    def _unless_unchanged(self, result: Result) -> Result:
        """The game as it was may well be accepted, but that must not pass for the change."""
        is_unchanged = self.first_version and self.project.holds_current and not self._advanced
        if is_unchanged and result.outcome in ("accept", "inconclusive"):
            reason = "The writer changed no file. Read its reply, then reword the brief."
            raise TesterError("writer_no_change", reason)
        return result

    @property
    def _advanced(self) -> bool:
        current, first = self.project.current, self.first_version
        return (current and current.id) != (first and first.id)

    def _write(self, thread: Thread) -> Result:
        draft = self._draft(thread)
        if draft.failure:
            return self._unfinished(draft.failure)
        first = self._decide(draft)
        may_repair = self.limits.repair and first.failure.repair_eligible
        if not may_repair or repair_refusal(first.run_dir, self.checker.plugins):
            return first
        self.rejected, self.drafted = first, len(self.session.replies)
        self._turn(
            thread, for_the_repair(first, self.terms.brief, self.terms.game.path), "repairing"
        )
        repaired = self.inspector.inspect(is_last=True)
        if repaired.files == draft.files:
            return first
        self.checker.provenance = replace(self.checker.provenance, parent=first.run_dir)
        second = self._decide(repaired)
        return (
            self._unfinished(repaired.failure) if repaired.failure and second.accepted else second
        )

    def _draft(self, thread: Thread) -> Inspection:
        """The writer sees browser evidence once even when it is green: only it knows the brief."""
        message, has_seen, turn = self.order.words, False, 0
        while True:
            turn += 1
            notes = self._turn(thread, message, f"writing (turn {turn})")
            self.say("previewing")
            left = self.limits.turns - turn
            found = self.inspector.inspect(is_last=not left)
            if self.first_version and hashes_of(found.files or {}) == self.first_version.files:
                found = replace(
                    found, gap=f"No file has changed. Carry out the brief: {self.order.words}"
                )
            if not left or (found.is_green and has_seen and not (notes or found.gap)):
                return found
            has_seen |= found.preview is not None
            message = after_a_turn(found, notes, self.terms.game.path, left)

    def _turn(self, thread: Thread, message: str, doing: str) -> list[str]:
        """However it ends, what the writer may not change is put back. Says what that was."""
        self.say(doing)
        try:
            self.session.turn(thread, message)
        finally:
            self.terms.game.path.mkdir(exist_ok=True)
            notes = [f"{STATE} is the harness's own, so it was put back."] * self.project.mend()
            notes += self.terms.put_back()
        return notes

    def _decide(self, found: Inspection) -> Result:
        checker, terms = self.checker, self.terms
        result = checker.check(
            terms.game, self.browser, checker.settings.clock, checker.judges, self.say
        )
        if found.is_green and found.files is not None:
            if read_files(terms.game.path) != found.files:
                reason = "The game changed after its checks. Stop whatever else is editing it."
                raise TesterError("writer_unknown_state", reason)
            self.project.advance("agent", found.files, profile=terms.profile.id, brief=terms.brief)
            self.project.note(result)
        else:
            self.stopped_by = "turns"
        return result

    def _unfinished(self, failure: Result) -> Result:
        """The run that stopped it is its record, so that goes where records are kept."""
        self.stopped_by = "turns"
        run = adopt_run(self.checker.output_folder(), read_sealed(failure.run_dir))
        return failure.model_copy(update={"run_dir": run.run_dir})

    @property
    def reply(self) -> str:
        said = [reply.text for reply in self.session.replies if reply.text]
        return redact(said[-1])[-MAX_REPLY_CHARS:] if said else ""

    def account(self, writer: str) -> Generation:
        current, last_good = self.project.current, self.project.last_good
        repairs = int(self.rejected is not None and len(self.session.replies) > self.drafted)
        return Generation(
            writer=writer,
            finished=self.stopped_by is None,
            stopped_by=self.stopped_by,
            turns=len(self.session.replies) - repairs,
            repairs=repairs,
            version=current.id if current and self.project.holds_current else None,
            advanced=self._advanced,
            last_good=last_good.id if last_good else None,
            first_run_dir=self.rejected.run_dir if self.rejected else None,
            cost=self.session.cost,
            tokens_out=self.session.tokens_out,
            reply=self.reply,
        )
