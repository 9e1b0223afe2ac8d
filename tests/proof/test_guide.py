import json
import re

import pytest

from playwitness.proof.agreements import disagreement
from playwitness.proof.engine import nominate
from playwitness.proof.guide import guide
from tests.support.scripted import built_in, ev, script


def text(name):
    return guide(built_in().select(name))


@pytest.mark.parametrize("genre", ["narrative", "trpg", "puzzle", "sim-business"])
def test_copying_the_example_calls_in_order_meets_every_obligation(genre):
    profile = built_in().select(genre)
    calls = re.findall(r'^window\.playwitness\?\.event\("(.+?)", (.+)\);$', text(genre), re.M)
    events, ledger = script(*(("tap", ev(name, json.loads(body))) for name, body in calls))
    assert {each.status for each in nominate(profile.obligations, events, ledger)} == {"satisfied"}
    assert {disagreement(profile, events, event) for event in events} == {None}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("puzzle", "390x844 with touch"),
        ("puzzle", "`?.` skips its arguments"),
        ("puzzle", "first ending should be reachable in a short session"),
        ("puzzle", "At puzzle.level-completed, show `score`"),
        ("puzzle", "Steps 1 and 2 have the same `sourceLevelVisitId`"),
        ("puzzle", 'Required when game.toml has `interaction = "match3.orthogonal-swap"`'),
        ("puzzle", "synchronously in the handler"),
        ("trpg", "Required when the brief says any of: talent"),
        ("heritage", "3 to 12 times under one `workId`"),
        ("sim-business", "revenue is the sum of that day's increases"),
        ("smoke", "1280x720 with mouse and keyboard"),
    ],
)
def test_the_guide_states_what_the_profile_demands(name, expected):
    assert expected in text(name)


def test_a_witnessed_profile_asks_for_no_calls():
    assert "playwitness?.event" not in text("smoke")
    assert "screen." not in text("play-loop").replace("the screen.", "")
