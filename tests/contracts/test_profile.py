import pytest
from jsonpointer import set_pointer
from pydantic import ValidationError

from playwitness_contracts.profile import Profile
from tests.support.scripted import built_in

SWAP = "puzzle.match3-valid-swap"
RULE = {"id": "r", "interaction_profile_id": "other", "require_obligation_ids": [SWAP]}
PROMOTED = "/interaction_optional_rules/0/require_obligation_ids"
STEP = "/obligations/0/evidence/sequence/0"
SERIES = "/obligations/0/evidence/ordered_series"


@pytest.mark.parametrize(
    ("genre", "pointer", "value", "message"),
    [
        ("puzzle", "/obligations", [], "at least 1 item"),
        ("smoke", "/obligations/0/default_required", False, "required by default"),
        ("puzzle", "/obligations/1/id", "puzzle.legal-move", "more than once"),
        ("puzzle", "/obligations/0/evidence/sequence", [], "either a sequence or"),
        ("puzzle", "/obligations/2/evidence/sequence/1/step_id", "goal", "same step_id"),
        ("puzzle", "/obligations/2/evidence/same_value/0/step_ids/1", "goal", "distinct steps"),
        ("puzzle", "/obligations/2/evidence/same_value/0/step_ids/1", "none", "distinct steps"),
        ("puzzle", "/obligations/2/evidence/same_value/0/path", "/visit", "names no field"),
        ("puzzle", f"{STEP}/allowed_action_types", [], "at least 1 item"),
        ("puzzle", f"{STEP}/post_screenshot_required", False, "should be True"),
        ("puzzle", f"{STEP}/event/type", "puzzle.moved", "not among the events"),
        ("puzzle", f"{STEP}/event/type", "screen.changed", "must start with 'puzzle.'"),
        ("puzzle", f"{STEP}/event/predicates/0/op", "gt", "takes exactly path and value"),
        ("puzzle", f"{STEP}/event/predicates/0/after_path", "/a~2", "JSON Pointer"),
        ("puzzle", "/obligations/3/evidence/sequence/0/attribution", "handler", "allow wait"),
        ("puzzle", "/obligations/3/evidence/sequence/0/event/predicates/0/value", True, "number"),
        ("puzzle", "/events/0/fields/0/example", 2**60, "example"),
        ("puzzle", PROMOTED, [], "at least 1 item"),
        ("puzzle", PROMOTED, [SWAP, SWAP], "more than once"),
        ("puzzle", PROMOTED, ["puzzle.legal-move"], "not an optional obligation"),
        ("puzzle", PROMOTED, ["trpg.talent-selected"], "not an optional obligation"),
        ("puzzle", "/interaction_optional_rules/-", RULE, "more than once"),
        (
            "puzzle",
            "/brief_optional_rules/-",
            {"id": "r", "phrases": ["swap"], "require_obligation_ids": [SWAP]},
            "more than once",
        ),
        ("trpg", "/brief_optional_rules/0/phrases/0", "_", "phrases"),
        ("heritage", f"{SERIES}/allowed_action_types", ["wait"], "'tap', 'key' or 'drag'"),
        ("heritage", f"{SERIES}/min_items", 2, "greater than or equal to 3"),
        ("heritage", f"{SERIES}/max_items", 13, "less than or equal to 12"),
        ("sim-business", "/agreements/0/value_path", None, "need a value_path"),
    ],
)
def test_an_unsound_profile_is_refused(genre, pointer, value, message):
    data = set_pointer(built_in().select(genre).model_dump(mode="json"), pointer, value)
    with pytest.raises(ValidationError, match=message):
        Profile.model_validate(data)


@pytest.mark.parametrize(
    ("genre", "required", "shown"),
    [
        ("narrative", 3, set()),
        ("trpg", 3, {"floorAfter", "levelAfter"}),
        ("heritage", 2, {"score"}),
        ("puzzle", 4, {"score"}),
        ("sim-business", 5, {"revenueAfter", "revenue", "ordersServed"}),
    ],
)
def test_each_genre_has_its_obligations_shown_values_and_one_closing_event(genre, required, shown):
    profile = built_in().select(genre)
    assert sum(each.default_required for each in profile.obligations) == required
    assert {
        field.name for event in profile.events for field in event.fields if field.shown
    } == shown
    assert sum(event.closing for event in profile.events) == 1
    assert profile.viewport.model_dump() == {"width": 390, "height": 844, "touch": True}
