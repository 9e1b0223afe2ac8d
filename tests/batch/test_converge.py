from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness.batch.converge import converge, decide_n5
from playwitness.batch.ledger import History
from playwitness.intake.errors import UsageError
from playwitness_contracts.money import total_cost
from playwitness_contracts.rounds import FAIL_SYSTEMS
from tests.support.ledgers import rounds_of

P, R, M, D = FAIL_SYSTEMS


def changed(records, **fields):
    return [record.model_copy(update=fields) for record in records]


def history(*rounds, **fields):
    return History(tuple(r for each in rounds_of(*rounds) for r in changed(each, **fields)))


@pytest.mark.parametrize(
    ("rounds", "strong", "name", "reason"),
    [
        ([0] * 5, False, "refused", "There are 5 rounds"),
        ([], False, "refused", "No round has its 5 records"),
        ([0], False, "needs_confirmation", "Repeat it unchanged"),
        ([[P]], True, "needs_confirmation", "1 of 5"),
        ([[P] * 5, 0], False, "go", "0 of 5"),
        ([2, 1, 3, 1], False, "keep_watch", "watch candy"),
        ([[P, P, M]], True, "r1_template", "presentation has 2"),
        ([[P, P], [R, M]], False, "r1_template", "Of all 4 failures"),
        ([[P, M]], False, "r1_template", "presentation has 1 and merge has 1"),
        ([[R, None]], True, "r2_scaffold", "Scaffold resource."),
        ([0, [M, M, P]], False, "r2_scaffold", "Scaffold merge."),
        ([[D, D]], False, "r2_scaffold", "Scaffold order."),
        ([[M, D]], False, "r2_scaffold", "Scaffold merge and order."),
        ([[R, M, D]], True, "r3_ceiling", "Change the model"),
        ([[R, M, D]], False, "r3_conditional", "No-go"),
        ([[P, None, None]], False, "r3_conditional", "no system has half"),
    ],
)
def test_the_first_matching_row_wins(rounds, strong, name, reason):
    decided = decide_n5(rounds_of(*rounds), strong)
    assert decided.exit == name
    assert reason in decided.reasons[0]


@pytest.mark.parametrize("flaw", [{"decision": "fix"}, {"finished": False}, {"pass_gate": False}])
def test_any_one_flaw_fails_a_game(flaw):
    first, (one, *rest) = rounds_of(0, 0)
    assert decide_n5([first, changed([one], **flaw) + rest], False).exit == "keep_watch"


def test_only_a_fallback_with_rounds_left_is_provisional():
    cases = ([2, 2, 2], [2, 2, 2, 2], [2, 1], [1])
    decided = [decide_n5(rounds_of(*case), False) for case in cases]
    assert [each.provisional for each in decided] == [True, False, False, False]
    assert "Provisional, with 3 of 4 rounds used" in decided[0].reasons[1]


def test_a_short_round_is_not_counted_and_is_reported():
    first, second = rounds_of(0, [M])
    decided = decide_n5([first, second[:4]], False)
    assert decided.exit == "needs_confirmation"
    assert decided.reasons[1:] == ("Round 2 has 4 of 5 records (1 failed) and is not counted.",)


def test_a_round_of_six_is_no_round():
    with pytest.raises(ValueError, match="at most 5"):
        decide_n5([rounds_of(0)[0] * 2], False)


def test_reasons_report_coverage_and_flags_and_figures_describe():
    first, second = rounds_of([M, None, None], 0)
    first = changed(first, infra_flags=("step_cap_tripped",), cost=Decimal("0.1"), repairs=2)
    decided = decide_n5([first, changed(second, fail_system=P)], False)
    assert decided.reasons[1:] == (
        "Attribution coverage: 1 of 3 failures name a system (33%).",
        "infra_flags, which never decide: step_cap_tripped (5).",
    )
    assert decided.figures.model_dump() == {
        **{"games": 10, "pass_rate": 0.7, "cost": Decimal("0.5"), "median_repairs": 2},
        "failures_by_round": {"r1": 3, "r2": 0},
        "failures_by_system": {"merge": 1, "unattributed": 2},
    }


def test_cost_is_summed_exactly_and_rounded_once():
    assert total_cost([Decimal("0.015625")]) == Decimal("0.01563")
    assert total_cost([Decimal("0.000004")] * 2) == Decimal("0.00001")


@pytest.mark.parametrize(
    ("theirs", "name", "reason"),
    [
        ([0, 1], "r3_ceiling", "passes (keep_watch)"),
        ([0], "r3_conditional", "Repeat it unchanged"),
        ([3], "r3_conditional", "Suspect the brief or the gates"),
    ],
)
def test_a_stronger_model_is_held_to_the_same_table(theirs, name, reason):
    decided = converge(history(3), history(*theirs, model="large"))
    assert decided.exit == name
    assert reason in decided.reasons[-1]


@pytest.mark.parametrize(
    ("fields", "message"),
    [({}, "Both ledgers are of small"), ({"model": "large", "variant": "zoo"}, "same variants")],
)
def test_an_unfair_comparison_is_refused(fields, message):
    with pytest.raises(UsageError, match=message):
        converge(history(3), history(0, 0, **fields))


FAILURES = st.lists(st.sampled_from([*FAIL_SYSTEMS, None]), max_size=5)


@settings(max_examples=60)
@given(st.lists(FAILURES, min_size=1, max_size=5), st.booleans(), st.integers(0, 4))
def test_a_go_needs_a_good_last_round_and_nothing_descriptive_moves_it(failures, strong, short):
    rounds = rounds_of(*failures)
    name = decide_n5(rounds, strong).exit
    assert (name in ("go", "keep_watch")) == (2 <= len(rounds) <= 4 and len(failures[-1]) <= 1)
    noisy = [changed(each[::-1], cost=Decimal(9), repairs=9, infra_flags=("x",)) for each in rounds]
    assert decide_n5([*noisy, rounds_of(0)[0][:short]], strong).exit == name
