"""What `playwitness eval` runs, and how it tells of it."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from playwitness.cli.templates import IN_A_CHECKOUT, INSTALLED
from playwitness.evaluation.bundle import bundle_folder
from playwitness.evaluation.exam import Exam
from playwitness.evaluation.fixtures import Fixtures
from playwitness.evaluation.gates import BASELINE_ROUNDS
from playwitness.evaluation.making import stored_fixtures
from playwitness.evaluation.replaying import replay
from playwitness.evaluation.rounds import run_round
from playwitness.evidence.folder import new_run_id
from playwitness.evidence.layout import mark_output
from playwitness.harness.wording import printable
from playwitness.intake.errors import UsageError, as_usage_error
from playwitness.intake.settings import Settings, load_settings
from playwitness.judges.panel import SLOTS
from playwitness.models.keys import read_key
from playwitness.models.ledger import FileLedger
from playwitness.models.question import prices
from playwitness.models.spending import COSTS_FILE, Spending
from playwitness_contracts.evaluation import Evaluation, Seat, Standing

STANDINGS = {
    "none": "none",
    "building": f"{{rounds}} of {BASELINE_ROUNDS} rounds",
    "created": "created; one more round confirms it",
    "confirmed": "confirmed",
}


@dataclass(frozen=True)
class Report:
    out: Path
    as_json: bool

    def show(self, result: Evaluation) -> str | None:
        """Gives the verdict."""
        for line in [result.model_dump_json()] if self.as_json else self._lines(result):
            print(line, flush=True)
        return result.verdict

    def _lines(self, result: Evaluation) -> Iterator[str]:
        verdict = result.verdict or "no verdict, because the bundle is incomplete"
        yield f"{result.gate} gate: {verdict}"
        for each in result.measures:
            needed = "" if each.holds else f"  needs {each.needed}"
            yield f"  {each.name:<20}{each.count}/{each.of}{needed}"
        yield from (f"  {printable(fault)}" for fault in result.faults)
        if result.measures:
            yield f"  The samples are {result.labels}."
        if result.baseline and result.run_id:
            yield f"  cost      {result.cost}"
            yield f"  baseline  {printable(_in_words(result.baseline))}"
            yield f"  bundle    {bundle_folder(self.out, result.run_id)}"


def replay_bundle(folder: Path, report: Report) -> str | None:
    return report.show(replay(folder))


def check_offline(report: Report) -> str | None:
    return report.show(Exam(_fixtures(report.out), {}, {}).offline_gate())


def ask_models(
    actor: str | None,
    judges: Sequence[str],
    config: Path | None,
    report: Report,
    *,
    to_baseline: bool,
) -> str | None:
    settings, out = load_settings(config), report.out
    seats = _seats(settings, actor, judges)
    models = {name: settings.models[name] for name in seats.values()}
    with as_usage_error():
        for name, model in models.items():
            prices(model)
            read_key(name, model)
    exam = Exam(_fixtures(out), seats, models)
    if (offline := exam.offline_gate()).verdict != "pass":
        return report.show(offline)
    rounds = BASELINE_ROUNDS + 1 if to_baseline else 1
    _note(_estimate(exam, settings, rounds))
    spending = Spending(FileLedger(out / COSTS_FILE), new_run_id(), models, settings.cost)
    for _ in range(rounds):
        result = run_round(exam, spending, out, _note)
        is_confirmed = result.baseline and result.baseline.state == "confirmed"
        if report.show(result) != "pass" or is_confirmed or not to_baseline:
            return result.verdict
    _note("Every round passed, but they confirm no baseline.")
    return "fail"


def _seats(settings: Settings, actor: str | None, judges: Sequence[str]) -> dict[Seat, str]:
    if len(judges) > len(SLOTS):
        raise UsageError("There are two judges. Give --judge once or twice.")
    if actor is None and not judges:
        players = (settings.actor, settings.fallback_actor)
        actor = next((name for name in players if name in settings.models), None)
        judges = [name for name in settings.judges if name in settings.models]
    seats: dict[Seat, str] = {} if actor is None else {"actor": actor}
    if judges:
        seats |= {"judge-a": judges[0], "judge-b": judges[-1]}
    if not seats:
        raise UsageError("No model to evaluate. Give --actor NAME, --judge NAME or --offline.")
    for name in (name for name in seats.values() if name not in settings.models):
        known = ", ".join(settings.models) or "none"
        raise UsageError(f"The settings have no [models.{name}]. Their models are: {known}.")
    return seats


def _fixtures(out: Path) -> Fixtures:
    mark_output(out)
    return stored_fixtures(INSTALLED if INSTALLED.is_dir() else IN_A_CHECKOUT, out)


def _estimate(exam: Exam, settings: Settings, rounds: int) -> str:
    caps = settings.cost
    return (
        f"Models: up to {len(exam.questions) * rounds} calls, which cost at most "
        f"{exam.worst_case * rounds:.2f} {caps.currency} without retries. "
        f"The caps allow {min(caps.chain * rounds, caps.batch):.2f}."
    )


def _in_words(standing: Standing) -> str:
    voided = f" (earlier rounds are void: {standing.voided})" if standing.voided else ""
    return STANDINGS[standing.state].format(rounds=len(standing.rounds)) + voided


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
