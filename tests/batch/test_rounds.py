from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from playwitness.batch.ledger import Ledger
from playwitness.batch.rounds import Attempt, BatchBudgetExceeded, RoundCapExceeded, run_round
from playwitness.intake.errors import UsageError
from playwitness.intake.settings import load_settings
from playwitness_contracts.base import content_hash
from playwitness_contracts.decision import Failure
from playwitness_contracts.result import Result
from playwitness_contracts.rounds import RoundLimits
from playwitness_contracts.verdict import TesterError
from tests.support.ledgers import VARIANTS, lines_of, named, write_ledger


def attempt(outcome="accept", system=None, game="", **fields):
    result = Result.model_construct(
        outcome=outcome,
        subtype=None,
        artifact_hash=content_hash(game),
        run_dir=Path("run"),
        failure=Failure(layer="none", reason="Chromium died.", fail_system=system),
        **fields,
    )
    return Attempt(result)


class Generator:
    """Makes an accepted game, unless `script` has an attempt or an error for the variant."""

    def __init__(self, path):
        self.path, self.calls, self.script = path, [], {}

    def make(self, variant):
        self.calls.append(variant)
        made = self.script.get(variant) or attempt(game=len(self.calls))
        if isinstance(made, BaseException):
            raise made
        return made

    def preflight(self):
        self.make("preflight")

    def run(self, model="small", variants=VARIANTS, **caps):
        given = {"limits": RoundLimits(**caps), "preflight": self.preflight}
        return run_round(Ledger(self.path), model, variants, self.make, **given)

    def saved(self):
        return [record.run_id for record in Ledger(self.path).read().records]


@pytest.fixture
def generator(tmp_path):
    return Generator(tmp_path / "ledger.jsonl")


def test_rounds_follow_each_other_and_only_the_first_has_a_preflight(generator):
    generator.run()
    generator.run()
    assert generator.calls == ["preflight", *VARIANTS, *VARIANTS]
    assert generator.saved() == [f"r{n}-{variant}" for n in (1, 2) for variant in VARIANTS]


def test_a_record_says_what_came_of_its_variant(generator):
    generator.script = {
        "candy": replace(attempt(game="a", cost=Decimal("0.2")), cost=Decimal("0.1"), repairs=1),
        "farm": attempt("reject", "merge", game="b"),
        "mine": attempt("inconclusive", "a plugin's own system", game="c"),
        "sushi": Attempt(None, finished=False, infra_flags=("step_cap_tripped",)),
    }
    records = generator.run()
    assert [(r.failed, r.fail_system, r.infra_flags) for r in records] == [
        (False, None, ()),
        (True, "merge", ()),
        (True, None, ("inconclusive",)),
        (True, None, ("step_cap_tripped",)),
        (False, None, ()),
    ]
    assert (records[0].cost, records[0].repairs) == (Decimal("0.3"), 1)
    assert Ledger(generator.path).read().records == records


def test_a_game_that_an_earlier_round_counted_is_refused(generator):
    generator.script = {"farm": attempt(game="the same")}
    generator.run()
    with pytest.raises(UsageError, match="the very game that r1-farm counted"):
        generator.run()
    assert "r2-farm" not in generator.saved()


def test_no_round_starts_at_twenty_records(generator):
    write_ledger(generator.path, named(lines_of(2, 2, 2, 2))[:19])
    generator.run()
    with pytest.raises(RoundCapExceeded, match="20 records"):
        generator.run()
    assert generator.calls == ["tower"]


@pytest.mark.parametrize(
    ("spent", "over"),
    [
        ({"cost": Decimal("37.5")}, r"cost 112.50000 > 75"),
        ({"earlier_seconds": 4000}, r"wall_seconds 120\d\d.* > 10800"),
        ({"tokens_out": 300_000}, "tokens_out 900000 > 600000"),
    ],
)
def test_a_total_over_its_cap_stops_the_round_and_keeps_its_records(generator, spent, over):
    generator.script = dict.fromkeys(VARIANTS, replace(attempt(), **spent))
    for _ in range(2):
        with pytest.raises(BatchBudgetExceeded, match=f"after 3 of 5 games: {over}"):
            generator.run()
    assert generator.calls == ["preflight", *VARIANTS[:3]]
    assert len(generator.saved()) == 3
    assert len(generator.run(cost=999, wall_seconds=10**6, tokens_out=10**7)) == 5


def test_the_last_game_can_break_the_budget_and_the_next_round_has_its_own(generator):
    generator.script = {"tower": replace(attempt(), cost=Decimal(76))}
    with pytest.raises(BatchBudgetExceeded, match="after 5 of 5"):
        generator.run()
    generator.script = {}
    assert generator.run()[0].run_id == "r2-candy"


@pytest.mark.parametrize(
    "fault", [attempt("tester_error"), TesterError("environment_error", "No npm.")]
)
def test_a_fault_of_the_machine_is_no_record_and_the_round_resumes(generator, fault):
    generator.script = {"mine": fault}
    with pytest.raises(TesterError):
        generator.run()
    assert generator.saved() == ["r1-candy", "r1-farm"]
    generator.script, generator.calls = {}, []
    assert not any(record.failed for record in generator.run())
    assert generator.calls == ["preflight", "mine", "sushi", "tower"]


def test_a_failed_preflight_makes_no_game(generator):
    generator.script = {"preflight": TesterError("environment_error", "No quota.")}
    with pytest.raises(TesterError, match="No quota"):
        generator.run()
    assert (generator.calls, generator.saved()) == (["preflight"], [])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"variants": ("zoo", *VARIANTS[1:])}, "Unknown variant: zoo.* lacks candy"),
        ({"variants": VARIANTS[1:]}, "5 different variants"),
        ({"variants": ("FARM", *VARIANTS[1:])}, "5 different variants"),
        ({"model": "large"}, "Give large a ledger of its own"),
        ({"cost": "unlimited"}, "needs all three caps.* cost unlimited"),
        ({"wall_seconds": "Unlimited"}, "wall_seconds unlimited"),
        ({"tokens_out": None}, "tokens_out unlimited"),
    ],
)
def test_a_round_that_would_not_count_does_not_start(generator, change, message):
    write_ledger(generator.path, named(lines_of(0)))
    with pytest.raises(UsageError, match=message):
        generator.run(**change)
    assert generator.calls == []


def test_a_short_round_without_variants_is_not_guessed_at(generator):
    write_ledger(generator.path, lines_of(0)[:1])
    with pytest.raises(UsageError, match="no variant for r1-candy"):
        generator.run()


def test_two_rounds_cannot_share_a_ledger(generator):
    with Ledger(generator.path).held(), pytest.raises(UsageError, match="Another round"):
        generator.run()


def test_limits_come_from_the_round_table(tmp_path):
    file = tmp_path / "playwitness.toml"
    file.write_text('[round]\ncost = 0.1\ntokens_out = "unlimited"')
    limits = dict(load_settings(file).round)
    assert limits == {"cost": Decimal("0.1"), "wall_seconds": 10_800, "tokens_out": None}
    file.write_text('[round]\ncost = "none"')
    with pytest.raises(UsageError, match=r'round\.cost: write a number, or "unlimited"'):
        load_settings(file)
