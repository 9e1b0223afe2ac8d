import pytest

from playwitness.decision.merge import merge_rolls, needs_second_roll
from playwitness_contracts.verdict import Verdict
from tests.support.scripted import FALSE_CLAIM, UNFINISHED, WON, Run, changed

RUN = Run()
CRASH = Verdict(outcome="reject", subtype="crash")
ROLLS = {
    "accept": {},
    "missing": {"steps": UNFINISHED},
    "unresolved": {"steps": [("tap",)]},
    "disputed": {"a": ["failed"], "b": []},
    "contradicted": {"a": ["contradicted"]},
    "reject": {"a": ["failed"]},
    "reject later": {"a": ["failed"], "steps": [("wait",), *WON]},
    "reject other step": {"a": ["satisfied", "failed"]},
    "reject other class": {"a": ["failed"], "said": {"failure_class": "broken"}},
    "error": {"actual_seed": 99},
}
CONFLICT = ("inconclusive", "roll_conflict", None)


def roll(kind, roll_id=1):
    if kind == "crash":
        return RUN.failed_floor(CRASH, roll_id=roll_id)
    if kind == "false claim":
        return Run("heritage").roll(FALSE_CLAIM, roll_id=roll_id)
    return RUN.roll(roll_id=roll_id, **ROLLS[kind])


def merged(*kinds):
    return merge_rolls([roll(kind, n) for n, kind in enumerate(kinds, 1)], None)


def result_of(merge):
    return merge.merge_candidate.outcome, merge.merge_candidate.subtype, merge.adopted_roll


def test_a_second_roll_is_played_only_where_it_could_change_the_outcome():
    again = {kind for kind in (*ROLLS, "crash", "false claim") if needs_second_roll(roll(kind))}
    assert again == {"missing", "unresolved", *(kind for kind in ROLLS if "reject" in kind)}


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["accept"], ("accept", None, 1)),
        (["crash"], ("reject", "crash", 1)),
        (["false claim"], ("reject", "business_event_contradiction", 1)),
        (["reject"], ("inconclusive", "not_reproduced", None)),
        (["disputed"], ("inconclusive", "judge_semantic_conflict", 1)),
        (["error"], ("tester_error", "seed_mismatch", None)),
        ([], ("tester_error", "environment_error", None)),
        (["missing", "accept"], ("accept", None, 2)),
        (["unresolved", "accept"], ("accept", None, 2)),
        (["disputed", "accept"], ("inconclusive", "judge_semantic_conflict", 1)),
        (["contradicted", "accept"], CONFLICT),
        (["missing", "missing"], ("inconclusive", "proof_missing", 1)),
        (["unresolved", "missing"], ("inconclusive", "proof_missing", 2)),
        (["missing", "reject"], CONFLICT),
        (["missing", "crash"], ("reject", "crash", 2)),
        (["reject", "reject later"], ("reject", "proof_obligation_failed", 1)),
        (["reject", "accept"], CONFLICT),
        (["reject", "missing"], CONFLICT),
        (["reject", "reject other step"], CONFLICT),
        (["reject", "reject other class"], CONFLICT),
        (["accept", "reject"], CONFLICT),
        (["missing", "error"], ("tester_error", "seed_mismatch", None)),
        (["reject", "error"], ("tester_error", "seed_mismatch", None)),
    ],
)
def test_the_two_roll_table(kinds, expected):
    merge = merged(*kinds)
    assert result_of(merge) == expected
    assert merge.rescued_by_roll == (2 if expected == ("accept", None, 2) else None)
    assert merge.deterministic_contradiction == (kinds == ["false claim"])


def test_rolls_whose_facts_conflict_ask_for_review():
    assert merged("reject", "accept").human_review
    assert merged("contradicted", "accept").human_review
    assert not merged("missing", "reject").human_review


def test_an_error_outranks_an_accepting_roll():
    error = Verdict(outcome="tester_error", subtype="environment_error")
    assert merge_rolls([roll("accept")], error).merge_candidate == error


@pytest.mark.parametrize(
    ("shared", "subtype"),
    [
        ("requested_seed", "seed_mismatch"),
        ("policy_seed", "seed_mismatch"),
        ("judges", "judge_independence_error"),
        ("roll_id", "environment_error"),
    ],
)
def test_rolls_that_share_an_identity_prove_nothing(shared, subtype):
    first = roll("missing")
    second = changed(roll("accept", 2), **{shared: getattr(first, shared)})
    assert result_of(merge_rolls([first, second], None)) == ("tester_error", subtype, None)
