from itertools import product

import pytest

from playwitness.decision.consensus import reach_consensus
from playwitness_contracts.judging import ObligationRow
from tests.support.scripted import UNFINISHED, Run, answer, changed, slots

STATUSES = ("satisfied", "failed", "missing", "contradicted")
CONFLICT = ("inconclusive", "judge_semantic_conflict")
AGREED = {
    "satisfied": ("accept", None),
    "failed": ("reject", "proof_obligation_failed"),
    "missing": ("inconclusive", "proof_missing"),
    "contradicted": ("inconclusive", "evidence_contradiction"),
}
PACKAGE = Run().package()
ACCEPT = answer(PACKAGE)
ROWS = ACCEPT.obligations


def consensus(a, b, package=PACKAGE, **fields):
    return reach_consensus(package, *slots(package, a, b, **fields))


def result_of(found):
    return found.verdict.outcome, found.verdict.subtype


def said(*statuses, **fields):
    return answer(PACKAGE, statuses, **fields)


@pytest.mark.parametrize("built_in", [False, True])
@pytest.mark.parametrize(("a", "b"), list(product(STATUSES, repeat=2)))
def test_all_sixteen_status_pairs(a, b, built_in):
    found = consensus(said(a), said(b), built_in=built_in)
    unread = built_in and {a, b} == {"satisfied", "missing"}
    status = a if a == b else "missing" if unread else "disputed"
    assert [row.status for row in found.obligations] == [status, *["satisfied"] * 3]
    assert result_of(found) == AGREED.get(status, CONFLICT)
    assert bool(found.conflicts) == (status == "disputed")


OFF_BRIEF = said(decision="reject", failure_class="off_brief")
SELF_ERROR, UNSURE = said(decision="tester_error"), said(decision="inconclusive")
SLOT_ERROR = ("tester_error", "judge_slot_error")
LIE = said("contradicted", decision="reject")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (ACCEPT, said(summary="other words"), AGREED["satisfied"]),
        (ACCEPT, said(problems=["the score is cut off"]), AGREED["missing"]),
        (ACCEPT, said(contradictions=["a loss screen"]), AGREED["contradicted"]),
        (ACCEPT, said(failure_class="hollow"), AGREED["contradicted"]),
        (said("missing", decision="accept"), said("missing", decision="accept"), AGREED["missing"]),
        (ACCEPT, OFF_BRIEF, CONFLICT),
        (ACCEPT, UNSURE, CONFLICT),
        (UNSURE, UNSURE, AGREED["missing"]),
        (OFF_BRIEF, OFF_BRIEF, ("reject", "off_brief")),
        (LIE, LIE, ("reject", "business_event_contradiction")),
        (said("failed"), said("failed", failure_class="broken"), CONFLICT),
        (said("failed"), said("satisfied", "failed"), CONFLICT),
        (said("failed"), said("failed", "missing"), CONFLICT),
        (said("failed"), said("failed", decision="inconclusive"), CONFLICT),
        (said(decision="reject"), said(decision="reject"), AGREED["contradicted"]),
        (ACCEPT, SELF_ERROR, SLOT_ERROR),
        (said("failed"), SELF_ERROR, SLOT_ERROR),
        (ACCEPT, None, SLOT_ERROR),
    ],
)
def test_the_overall_table_is_symmetric(a, b, expected):
    assert result_of(consensus(a, b)) == result_of(consensus(b, a)) == expected


def test_a_signature_and_a_result_hash_follow_facts_and_not_wording():
    plain = consensus(said("failed"), said("failed", summary="\ud83d"))
    other = consensus(*[said("satisfied", "failed")] * 2)
    assert plain.result_hashes[0] == plain.result_hashes[1] != other.result_hashes[0]
    assert plain.failure_class == "hollow"
    assert plain.failure_signature not in (None, other.failure_signature)


def citing(**fields):
    row = changed(ROWS[0], sequence_refs=(changed(ROWS[0].sequence_refs[0], **fields),))
    return said(obligations=(row, *ROWS[1:]))


def test_equal_statuses_with_different_references_are_drift():
    found = consensus(ACCEPT, citing(event_ref=2))
    assert result_of(found) == ("tester_error", "judge_reference_drift")


@pytest.mark.parametrize(
    "both",
    [
        citing(event_ref=99),
        citing(action_ref="a2"),
        citing(post_frame_ref="f2"),
        citing(step_id="goal"),
        said(obligations=(changed(ROWS[0], sequence_refs=ROWS[1].sequence_refs), *ROWS[1:])),
        said(obligations=(changed(ROWS[0], sequence_refs=()), *ROWS[1:])),
        said(obligations=(changed(ROWS[0], status="missing"), *ROWS[1:])),
        said(obligations=ROWS[1:]),
        said(obligations=(*ROWS, ROWS[0])),
        said(obligations=(*ROWS, changed(ROWS[0], obligation_id="puzzle.invented"))),
    ],
)
def test_rows_must_copy_exactly_their_own_candidates_even_when_both_judges_agree(both):
    assert result_of(consensus(both, both)) == SLOT_ERROR


@pytest.mark.parametrize("status", ["satisfied", "failed"])
def test_judges_cannot_supply_evidence_that_is_missing(status):
    package = Run().package(UNFINISHED)
    both = answer(package, [status] * 4)
    assert result_of(consensus(both, both, package)) == SLOT_ERROR


def test_row_order_and_optional_obligations_do_not_matter():
    optional = ObligationRow(obligation_id="puzzle.match3-valid-swap", status="failed")
    found = consensus(ACCEPT, said(obligations=(optional, *reversed(ROWS))))
    assert found == consensus(ACCEPT, ACCEPT)


@pytest.mark.parametrize("shared", ["slot", "session_id", "policy_seed", "judge"])
def test_any_shared_identity_is_an_error(shared):
    a, b = slots(PACKAGE, ACCEPT, ACCEPT, built_in=True)
    found = reach_consensus(PACKAGE, a, changed(b, **{shared: getattr(a, shared)}))
    assert result_of(found) == ("tester_error", "judge_independence_error")
    assert list(found.independence_checks.values()).count(False) == 1


@pytest.mark.parametrize(
    "drift", [{"text_reference_scope": ("action-9",)}, {"profile": Run("trpg").profile}]
)
def test_both_judges_must_have_read_this_very_package(drift):
    found = reach_consensus(PACKAGE, *slots(changed(PACKAGE, **drift), ACCEPT, ACCEPT))
    assert result_of(found) == ("tester_error", "judge_independence_error")


def test_a_slot_with_an_error_fails_even_if_it_also_answered():
    a, b = slots(PACKAGE, ACCEPT, ACCEPT)
    found = reach_consensus(PACKAGE, a, changed(b, error="timed out"))
    assert (result_of(found), found.verdict.reason) == (
        SLOT_ERROR,
        "judge-b gave no answer: timed out.",
    )
