import pytest

from playwitness.proof.engine import nominate
from playwitness_contracts.obligations import Obligation
from tests.support.scripted import GOAL, LEVEL, MOVE, WON, Run, changed, ev, late, script, timed

A, B = ev("g.a", {"id": 1}), ev("g.b", {"id": 1})


def obligation(*steps, **evidence):
    return Obligation(id="o", title="It happens", evidence={"sequence": steps, **evidence})


def candidate(wanted, *steps):
    return nominate([wanted], *script(*steps))[0]


PAIR = obligation(
    {"event": "g.a"}, {"event": "g.b"}, same_value=[{"path": "/id", "step_ids": ["a", "b"]}]
)
CHANGED = {"op": "changed", "before_path": "/x", "after_path": "/y"}
INCREASED = {**CHANGED, "op": "increased"}


def on(op, value=None, path="/x"):
    return {"path": path, "op": op, "value": value}


@pytest.mark.parametrize(
    ("predicate", "payload", "matches"),
    [
        (on("exists"), {"x": 0}, True),
        (on("exists"), {"x": None}, False),
        (on("exists"), {"y": 1}, False),
        (on("equals", 1), {"x": 1.0}, True),
        (on("equals", 1), {"x": True}, False),
        (on("equals", True), {"x": 1}, False),
        (on("equals", 1), {"x": "1"}, False),
        (on("equals", {"k": [1]}), {"x": {"k": [True]}}, False),
        (on("equals", 1e-7), {"x": 1e-7}, True),
        (on("equals", 1e-7), {"x": 1e-6}, False),
        (on("one_of", [0, "a"]), {"x": "a"}, True),
        (on("one_of", [0, "a"]), {"x": False}, False),
        (on("gt", 0), {"x": 1e-7}, True),
        (on("gt", 0), {"x": 0}, False),
        (on("gt", 0), {"x": True}, False),
        (on("gt", 0), {"x": "5"}, False),
        (on("gte", 0), {"x": 0}, True),
        (on("lt", 0), {"x": 0}, False),
        (on("lt", 0), {"x": -1}, True),
        (on("lte", 0), {"x": 0}, True),
        (on("lte", 0), {}, False),
        (on("equals", 7, "/a~1b/1"), {"a/b": [6, 7]}, True),
        (on("exists", path="/x/0"), {"x": "text"}, False),
        (on("exists", path="/x/-"), {"x": [1]}, False),
        (on("exists", path="/x/1"), {"x": [1]}, False),
        (CHANGED, {"x": [[1]], "y": [[2]]}, True),
        (CHANGED, {"x": [1], "y": [True]}, True),
        (CHANGED, {"x": {"a": 1, "b": 2}, "y": {"b": 2.0, "a": 1}}, False),
        (CHANGED, {"y": 1}, False),
        (INCREASED, {"x": 1, "y": 2}, True),
        (INCREASED, {"x": 2, "y": 2}, False),
        (INCREASED, {"x": False, "y": True}, False),
        (INCREASED, {"x": "1", "y": "2"}, False),
    ],
)
def test_predicates_compare_strictly_by_json_value(predicate, payload, matches):
    wanted = obligation({"event": {"type": "g.a", "predicates": [predicate]}})
    found = candidate(wanted, ("tap", ev("g.a", payload)))
    assert found.status == ("satisfied" if matches else "missing")


def test_a_won_puzzle_cites_an_action_a_frame_and_an_event_for_every_step():
    events, ledger = script(*WON)
    found = nominate(Run().required, events, ledger)
    assert [each.event_refs for each in found] == [(1,), (3,), (3, 4), (4,)]
    assert [ref.step_id for ref in found[2].sequence_refs] == ["goal", "level"]
    assert found[2].action_refs == ("action-3", "action-4")
    assert found[2].post_frame_refs == (ledger[2].post_frame_ref, ledger[3].post_frame_ref)


def test_flat_references_are_deduplicated():
    found = candidate(PAIR, ("tap", A, B))
    assert (found.action_refs, len(found.post_frame_refs)) == (("action-1",), 1)
    assert found.event_refs == (1, 2)


def test_the_smallest_complete_match_wins_over_the_earliest_ending():
    other = [ev("g.a", {"id": 2}), ev("g.b", {"id": 2})]
    assert candidate(PAIR, ("tap", ev("g.a", {"id": 0}), A, *other, B, B)).event_refs == (2, 5)


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        ([A], "b: no g.b event came"),
        ([B, A], "b: g.b came, but not after g.a with the same id"),
        ([A, ev("g.b", {"id": 2})], "with the same id"),
        ([A, ev("g.b", {"id": "1"})], "with the same id"),
        ([A, ev("g.b", {"id": True})], "with the same id"),
        ([A, ev("g.b")], "with the same id"),
        ([ev("g.a"), ev("g.b")], "without a usable id"),
        ([ev("g.a", {"id": None}), ev("g.b", {"id": None})], "without a usable id"),
        ([ev("g.a", {"id": [1]}), ev("g.b", {"id": [1]})], "without a usable id"),
        ([A, ev("g.b", {"id": 1}, tag="cross-profile-observation")], "no g.b event came"),
    ],
)
def test_a_broken_sequence_is_missing_and_says_why(events, reason):
    found = candidate(PAIR, ("tap", *events))
    assert (found.status, found.sequence_refs) == ("missing", ())
    assert reason in found.reason


def test_one_event_cannot_serve_two_steps():
    twice = obligation({"event": "g.a"}, {"event": "g.a", "step_id": "again"})
    assert candidate(twice, ("tap", A)).status == "missing"
    assert candidate(twice, ("tap", A, A)).event_refs == (1, 2)


INPUT, WAITS = {}, {"allowed_action_types": ["tap", "wait"]}
KEY, HANDLER = {"allowed_action_types": ["key"]}, {"attribution": "handler"}
AFTER_START = late(A, "action-1", input_starts_game=True)


@pytest.mark.parametrize(
    ("step", "steps", "action"),
    [
        (INPUT, [("drag", A)], "action-1"),
        (INPUT, [("wait", A)], None),
        (INPUT, [("move", A)], None),
        (INPUT, [("tap", timed(A)), ("tap",)], None),
        (INPUT, [("tap",), ("wait", late(A, "action-1"))], "action-1"),
        (INPUT, [("tap",), ("wait", late(A, "action-9"))], None),
        (INPUT, [("tap",), ("wait", AFTER_START)], None),
        (INPUT, [("tap", ev("g.a", input_starts_game=True))], "action-1"),
        (INPUT, [("tap",), ("tap", ev("g.a", input_id="action-1"))], None),
        (WAITS, [("tap",), ("wait", AFTER_START)], "action-1"),
        (WAITS, [("tap",), ("wait", A)], "action-2"),
        (WAITS, [("key", timed(A))], "action-1"),
        (WAITS, [("key", A)], None),
        (KEY, [("tap", A)], None),
        (KEY, [("text", A)], "action-1"),
        (HANDLER, [("tap", A)], "action-1"),
        (HANDLER, [("tap", late(A, "action-1"))], None),
    ],
)
def test_a_step_takes_only_events_under_an_allowed_action(step, steps, action):
    found = candidate(obligation({"event": "g.a", **step}), *steps)
    assert found.action_refs == ((action,) if action else ())


def test_a_late_result_cites_the_input_and_the_first_frame_after_the_event():
    events, ledger = script(("tap",), ("wait", late(A, "action-1")), ("wait",))
    (found,) = nominate([obligation({"event": "g.a"})], events, ledger)
    assert (found.action_refs, found.post_frame_refs) == (
        ("action-1",),
        (ledger[1].post_frame_ref,),
    )


@pytest.mark.parametrize(
    "damage", [{"post_frame_ref": ""}, {"post_event_seq": 0}, {"action_id": "action-9"}]
)
def test_an_event_needs_its_action_its_interval_and_a_screenshot(damage):
    events, (entry,) = script(("tap", A))
    (found,) = nominate([obligation({"event": "g.a"})], events, [changed(entry, **damage)])
    assert found.status == "missing"


def test_an_honest_failure_contradicts_nothing_and_a_later_success_counts():
    idle = ev("puzzle.move-applied", {"boardBefore": ["\ud83d"], "boardAfter": ["\ud83d"]})
    failed = nominate(Run().required, *script(("tap", idle)))[0]
    assert failed.status == "missing"
    assert "boardAfter differs from boardBefore" in failed.reason
    assert '["\\ud83d"]' in failed.reason
    found = nominate(Run().required, *script(("tap", idle), ("tap", MOVE, GOAL, LEVEL)))
    assert [each.status for each in found] == ["satisfied"] * 4


def test_a_long_sequence_that_cannot_end_is_not_searched_exponentially():
    """Trying every choice of 11 events among 200 would never finish."""
    steps = [{"event": "g.a", "step_id": f"s{n}"} for n in range(11)]
    tie = {"path": "/id", "step_ids": ["s0", "s5", "b"]}
    wanted = obligation(*steps, {"event": "g.b"}, same_value=[tie])
    assert candidate(wanted, ("tap", *[A] * 200, ev("g.b", {"id": 2}))).status == "missing"
