"""The five games of a round that a writer of ours makes, from a table of briefs."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwitness.batch.rounds import Attempt, RoundPlan
from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.folder import game_folder, new_run_id
from playwitness.intake.checker import Checker
from playwitness.intake.errors import as_usage_error
from playwitness.intake.tables import mistake, read_table
from playwitness.writer.choosing import writer_for
from playwitness.writer.loop import Order, generate

COLUMNS = ("variant", "brief", "profile")
GENERATED = "_generated"
"""In the output folder. Each attempt starts in an empty folder there."""


@dataclass(frozen=True)
class Brief:
    variant: str
    text: str
    profile: str | None

    def attempt(self, checker: Checker, browser: SealedBrowser) -> Attempt:
        attempt_id = new_run_id()
        folder = game_folder(checker.output_folder() / GENERATED / attempt_id, self.variant)
        # A task of its own, or an earlier round's repro would be tried on this game.
        own = checker.derived(profile=self.profile or checker.settings.profile, task=attempt_id)
        result = generate(folder, Order("create", self.text), own, browser)
        made = result.generation
        assert made is not None
        is_the_models_fault = made.stopped_by not in (None, "error")
        decided = None if is_the_models_fault and result.outcome == "tester_error" else result
        return Attempt(
            result=decided,
            finished=made.finished,
            cost=made.cost - decided.cost if decided else made.cost,
            tokens_out=made.tokens_out,
            repairs=made.repairs,
            infra_flags=(f"{made.stopped_by}_cap_tripped",) if is_the_models_fault else (),
            is_generated_now=True,
        )


def to_be_written(
    table: Path, checker: Checker, model: str | None, browser: SealedBrowser
) -> RoundPlan:
    writer = writer_for(checker.settings)
    briefs = read_briefs(table, checker)
    makers = [(each.variant, partial(each.attempt, checker, browser)) for each in briefs]
    return RoundPlan(model or writer.name, makers, checker, (writer.check,))


def read_briefs(table: Path, checker: Checker) -> list[Brief]:
    briefs = []
    for line, cells in read_table(table, COLUMNS):
        if "brief" not in cells:
            raise mistake(table, line, "it has no brief. Write one")
        profile = cells.get("profile", "").lower() or None
        with as_usage_error(f"{table}, line {line}"):
            selected = profile and checker.plugins.registry.select(profile).id
        briefs.append(Brief(cells["variant"], cells["brief"], selected))
    return briefs
