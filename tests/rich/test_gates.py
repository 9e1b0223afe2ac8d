"""Each gate's logic, on the example's sealed run with other events or frames put in."""

import pytest

from playwitness_contracts.verdict import TesterError
from playwitness_rich.gates.playing import PlayGates
from tests.support.rich import Doctored, standing

PASSED = ("passed", None)


@pytest.fixture
def run(cart):
    return Doctored(cart)


def frozen(run):
    frame = run.runs["main"].steps[0].frame
    return run.steps("idle", lambda _, s: s.model_copy(update={"frame": s.frame and frame}))


def test_a_picture_that_stands_still_is_not_live(run):
    assert standing(frozen(run).gates()["E_live"]) == ("defect", "presentation")


def test_a_clock_that_cannot_be_driven_turns_a_defect_into_doubt(run):
    idle = frozen(run).runs["idle"]
    environment = idle.environment.model_copy(update={"uncontrolled_clocks": ("worker",)})
    run.runs["idle"] = idle.model_copy(update={"environment": environment})
    assert standing(run.gates()["E_live"]) == ("undecided", "presentation")


@pytest.mark.parametrize(
    ("obligation", "gate", "system"),
    [
        ("resource_spent", "F_wiring", "resource"),
        ("items_merged", "F_wiring", "merge"),
        ("order_filled", "F_wiring", "order"),
        ("round_won", "Economy", "presentation"),
    ],
)
def test_an_event_that_the_judges_did_not_see_passes_nothing(run, obligation, gate, system):
    assert standing(run.gates(**{obligation: "not shown"})[gate]) == ("undecided", system)


def test_without_a_control_no_input_is_known_to_have_an_effect(run):
    run.take = run.take.model_copy(update={"controls": ()})
    assert standing(run.gates()["G_input"]) == ("undecided", "presentation")


def test_orders_that_pay_but_never_raise_the_income_are_no_progress(run):
    run.events("order-filled", lambda paid: {"incomeAfter": paid["incomeBefore"]})
    assert standing(run.gates()["H_progress"]) == ("defect", "order")


def test_inputs_that_all_give_the_same_events_are_no_control(run):
    for name in ("instead-of-merge", "instead-of-order"):
        run.steps(name, lambda n, _: run.runs["main"].steps[n])
    assert standing(run.gates()["I_control"]) == ("defect", "presentation")


@pytest.mark.parametrize(
    ("event", "edit", "expected"),
    [
        ("item-bought", lambda p: {"balanceAfter": p["balanceBefore"]}, ("defect", "resource")),
        ("items-merged", lambda _: {"sourceIds": ["a", "b"]}, ("defect", "merge")),
        ("order-filled", lambda _: {"itemId": "a"}, ("defect", "order")),
        ("order-filled", lambda _: {"orderId": "a"}, ("defect", "order")),
        ("order-filled", lambda p: {"balanceAfter": p["balanceBefore"]}, ("defect", "order")),
        ("order-filled", lambda _: None, ("undecided", "order")),
        ("order-filled", lambda _: {"itemId": "item-2"}, ("undecided", "order")),
    ],
    ids=["free", "strangers", "no such item", "no such order", "unpaid", "unfilled", "unmerged"],
)
def test_a_break_in_the_chain_names_its_system(run, event, edit, expected):
    assert standing(run.events(event, edit).gates()["Linkage"]) == expected


def test_a_win_by_idle_play_fails_the_economy(run):
    run.events("round-lost", lambda _: {}, runs=["idle"], rename="round-won")
    assert standing(run.gates()["Economy"]) == ("defect", "resource")


def test_a_win_short_of_the_goal_fails_the_economy(run):
    assert standing(run.terms(goal=150).gates()["Economy"]) == ("defect", "resource")


def test_finding_no_win_is_only_doubt_and_gives_the_figures(run):
    income = run.first("round-won")["income"]
    gate = run.lost().terms(goal=150).gates()["Economy"]
    assert standing(gate) == ("undecided", "order")
    assert f"earned {income} of the goal of 150" in gate.reason
    assert gate.details[1].startswith("Orders lost to the end of the play")


def test_too_few_orders_prove_that_no_win_exists(run):
    gate = run.lost().terms(goal=201).gates()["Economy"]
    assert standing(gate) == ("defect", "order")
    assert "more than 200 of the goal of 201: 8 orders come, paying at most 25 each" in gate.reason


def test_figures_that_play_contradicts_prove_nothing(run):
    gate = run.lost().terms(goal=201, orderLimit=1).gates()["Economy"]
    assert standing(gate)[0] == "undecided"
    assert "more orders came than orderLimit" in gate.details[-1]


def unplayed(run, **terms):
    for name in ("item-bought", "items-merged", "order-filled"):
        run.events(name, lambda _: None)
    return run.lost().terms(**terms).gates()["Economy"]


@pytest.mark.parametrize(
    ("goal", "other_income", "expected"),
    [(101, False, "defect"), (100, False, "undecided"), (101, True, "undecided")],
)
def test_orders_that_lose_money_bound_the_income(run, goal, other_income, expected):
    # A bouquet costs 50 and pays 25, so 100 in hand earn 50 + 25 + ... at the very most.
    shops = [{"kind": "bouquet", "cost": 50, "at": {"x": 1, "y": 1}}]
    gate = unplayed(run, goal=goal, balance=100, shops=shops, otherIncome=other_income)
    assert standing(gate)[0] == expected
    assert ('"bouquet" costs 50 to make and pays 25' in gate.reason) == (expected == "defect")


def test_orders_that_no_recipe_makes_blame_the_merge_system(run):
    gate = unplayed(run, recipes=[])
    assert standing(gate) == ("defect", "merge")
    assert "to a kind that no shop or recipe gives" in gate.details[1]


@pytest.mark.parametrize("side", ["after-time", "after-input", "idle"])
def test_an_ending_that_changes_breaks_the_latch(run, side):
    gate = run.append(side, ("round-lost", {"income": 1})).gates()["Latch"]
    assert standing(gate) == ("defect", "resource")


def test_an_order_filled_after_the_end_breaks_the_latch_unless_a_restart_came(run):
    filled = ("order-filled", run.first("order-filled"))
    assert standing(run.append("after-input", filled).gates()["Latch"]) == ("defect", "order")
    restart = ("round-started", run.first("round-started"))
    assert standing(run.append("after-input", restart, filled).gates()["Latch"]) == PASSED


@pytest.mark.parametrize(("old", "new"), [("Earned ", "Earned 9"), ("You win!", "Game over")])
def test_a_result_screen_that_changes_in_silence_breaks_the_latch(run, old, new):
    *_, last = steps = run.runs["after-time"].steps
    text = [
        line.model_copy(update={"text": line.text.replace(old, new)}) for line in last.frame.text
    ]
    last = last.model_copy(update={"frame": last.frame.model_copy(update={"text": tuple(text)})})
    run.steps("after-time", lambda n, step: last if n == len(steps) - 1 else step)
    assert standing(run.gates()["Latch"]) == ("defect", "presentation")


def test_with_no_ending_the_latch_is_not_passed(run):
    for name in ("round-won", "round-lost"):
        run.events(name, lambda _: None, runs=tuple(run.runs))
    assert standing(run.gates()["Latch"])[0] == "undecided"


def test_with_no_round_no_gate_passes(run):
    gates = run.events("round-started", lambda _: None).gates()
    assert {standing(each) for each in gates.values()} == {("undecided", "presentation")}


def test_an_invalid_payload_names_its_field_and_a_valid_form(run):
    with pytest.raises(TesterError, match=r"shops\.0\.at: .*A valid form is") as error:
        run.terms(shops=[{"kind": "seed", "cost": 1}]).gates()
    assert error.value.verdict.subtype == "event_contract_error"


@pytest.mark.parametrize(
    ("file", "function", "in_play", "system"),
    [
        ("game.js", "tryMerge", True, "merge"),
        ("systems/orders.js", "step", True, "order"),
        ("game.js", "drawOrders", True, "presentation"),
        ("game.js", "addBorder", True, None),
        (None, None, False, "presentation"),
    ],
)
def test_a_floor_failure_is_placed_by_its_names(file, function, in_play, system):
    assert PlayGates().system_at(file, function, in_play=in_play) == system
