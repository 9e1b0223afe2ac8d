import pytest

from playwitness.proof.emissions import Admitted, admit
from playwitness_contracts.recording import Emission
from playwitness_contracts.request import Adapter
from playwitness_contracts.verdict import TesterError
from tests.support.scripted import built_in

GOAL = "puzzle.goal-reached"
WIN = Adapter(source="bus", name="win", event=GOAL, requires=("/goalId",))


def admitted(name, payload="{}", profile="puzzle", adapters=(), **fields):
    emission = Emission(
        type=name, payload_canonical=payload, virtual_time_ms=0, in_handler=True, **fields
    )
    return admit(emission, built_in().select(profile), built_in(), adapters)


def test_the_profiles_own_event_is_proof_and_keeps_its_text():
    payload = '{"a":1e-7,"b":0.000001,"c":"\\ud83d"}'
    found = admitted(GOAL, payload, message="half \ud83d")
    assert found == Admitted(GOAL, payload, "half \\ud83d", "profile-proof", "native", None)


@pytest.mark.parametrize("profile", ["trpg", "smoke"])
def test_another_profiles_event_is_only_an_observation(profile):
    assert admitted(GOAL, profile=profile).tag == "cross-profile-observation"


INVALID = [
    ("puzzle.goal_reached", "{}", None),
    ("Puzzle.Goal-Reached\ud83d", "{}", None),
    (GOAL, "a function", "the payload is not plain JSON"),
    (GOAL, "[1]", None),
]


@pytest.mark.parametrize(("name", "payload", "problem"), INVALID)
def test_an_invalid_call_is_shown_beside_the_nearest_valid_form(name, payload, problem):
    with pytest.raises(TesterError) as error:
        admitted(name, payload, problem=problem)
    verdict = error.value.verdict
    assert verdict.subtype == "event_contract_error"
    call, valid = verdict.reason.encode().decode().split("The nearest valid form is ")
    assert name[:15] in call
    assert payload in call
    assert valid.startswith(f'window.playwitness?.event("{GOAL}", {{"goalId": ')


@pytest.mark.parametrize(("name", "payload", "problem"), INVALID)
def test_a_witnessed_profile_ignores_invalid_calls(name, payload, problem):
    assert admitted(name, payload, "smoke", problem=problem) is None


def test_a_page_cannot_emit_a_witnessed_event_even_through_an_adapter():
    forged = Adapter(source="bus", name="win", event="screen.changed")
    assert admitted("screen.changed", profile="smoke") is None
    assert admitted("win", profile="smoke", adapters=[forged], channel="bus") is None
    with pytest.raises(TesterError, match="not a type that a game can emit"):
        admitted("screen.changed")


def test_an_adapted_event_carries_its_source_and_the_hash_of_its_message():
    first, second = (
        admitted("win", f'{{"goalId":{n}}}', adapters=[WIN], channel="bus") for n in (1, 2)
    )
    assert (first.type, first.tag, first.evidence_mode) == (GOAL, "profile-proof", "adapted")
    assert first.adapted_from.startswith("bus:win:")
    assert first.adapted_from != second.adapted_from


@pytest.mark.parametrize(
    ("name", "payload", "fields"),
    [
        (GOAL, '{"goalId":1}', {"channel": "console"}),
        ("win", '{"goalId":1}', {"channel": "console"}),
        ("Win", '{"goalId":1}', {"channel": "bus"}),
        ("win", '{"goal":1}', {"channel": "bus"}),
        ("win", "a cycle", {"channel": "bus", "problem": "it refers to itself"}),
    ],
)
def test_a_report_that_no_adapter_matches_exactly_is_ignored(name, payload, fields):
    assert admitted(name, payload, adapters=[WIN], **fields) is None


@pytest.mark.parametrize(
    ("slip", "advice"), [({"event": "puzzle.goal"}, GOAL), ({"requires": ("id",)}, "JSON Pointer")]
)
def test_a_broken_adapter_is_named(slip, advice):
    with pytest.raises(TesterError, match=f'The adapter for "win".*{advice}'):
        admitted("win", '{"goalId":1}', adapters=[WIN.model_copy(update=slip)], channel="bus")
