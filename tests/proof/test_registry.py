import json
import re
from pathlib import Path

import pytest

from playwitness.proof.emissions import admit
from playwitness.proof.guide import guide
from playwitness.proof.registry import Registry, load_profile
from playwitness_contracts.base import canonical_json
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import Emission
from playwitness_contracts.verdict import TesterError
from tests.support.scripted import Run, built_in, changed, ev

MANUAL = (Path(__file__).parents[2] / "docs/profiles.md").read_text(encoding="utf-8")
RACING = re.findall(r"```toml\n(.*?)```", MANUAL, re.S)[0]
SHORTEST = """
id = "darts"
[[obligations]]
id = "darts.hit"
title = "A dart scores"
[[obligations.evidence.sequence]]
event.type = "darts.hit"
event.predicates = [{ path = "/points", op = "gt", value = 0 }]
"""


@pytest.fixture
def load(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "own.toml").write_bytes(text.encode(encoding))
        return load_profile(tmp_path / "own.toml")

    return written


def test_the_manuals_own_genre_runs_from_one_file_to_a_verdict(load):
    run = Run("racing", Registry([*built_in().profiles, load(RACING)]))
    lap = ev("racing.lap-completed", {"raceId": 1, "lap": 1})
    finish = ev("racing.race-finished", {"raceId": 1, "laps": 1})
    decision = run.decide(run.roll([("key", lap), ("wait", finish)]))
    assert (decision.outcome, decision.genre, decision.first_play.loop_closed) == (
        "accept",
        "racing",
        2,
    )
    assert run.decide(run.roll([("wait", lap, finish)])).outcome == "inconclusive"
    assert "`laps` is the count of the earlier events racing.lap-completed" in guide(run.profile)


def test_a_profile_need_not_declare_its_events(load):
    darts = load(SHORTEST)
    hit = Emission(type="darts.hit", payload_canonical="{}", virtual_time_ms=0, in_handler=True)
    assert admit(hit, darts, Registry([darts]), ()).tag == "profile-proof"
    assert 'event("darts.hit", {"points": 1})' in guide(darts)


def test_a_file_saved_on_windows_reads_the_same(load):
    assert load(RACING.replace("\n", "\r\n"), "utf-8-sig") == load(RACING)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title", "titel", "unknown key obligations[0].titel (Did you mean title?)"),
        ("predicates", "predicate", "sequence[0].event.predicate (Did you mean predicates?)"),
        ("value", "zzz", "predicates[0].zzz (The keys are: op, path, value, before_path, "),
        ('"gt"', '"greater"', "predicates[0].op: Input should be 'exists', 'equals'"),
        ('"/points"', '"points"', "path: write a JSON Pointer, such as /score, not 'points'"),
        ('title = "A dart scores"', "", "obligations[0].title is missing"),
        ("value = 0", "value = nan", "predicates[0].value"),
        ('id = "darts"', "id = darts", "not valid TOML: Invalid value (at line 2"),
        ('id = "darts"', 'id = "golf"', "event 'darts.hit' must start with 'golf.'"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(load, old, new, message):
    with pytest.raises(TesterError, match=r"own\.toml") as error:
        load(SHORTEST.replace(old, new))
    assert error.value.verdict.subtype == "registry_error"
    assert message in str(error.value)
    assert "at least 1 item" not in str(error.value)


def test_an_unreadable_file_is_a_registry_error(load, tmp_path):
    with pytest.raises(TesterError, match="Save it as UTF-8"):
        load(SHORTEST, "utf-16")
    with pytest.raises(TesterError, match=r"absent\.toml: it cannot be read"):
        load_profile(tmp_path / "absent.toml")


def test_the_version_follows_content_and_survives_being_stored():
    first, *rest = built_in().profiles
    stored = [Profile(**json.loads(canonical_json(each))) for each in (*rest, first)]
    assert Registry(stored).version == built_in().version
    assert Registry([changed(first, description="new"), *rest]).version != built_in().version


def test_a_name_selects_exactly_one_profile():
    puzzle = built_in().select("puzzle")
    assert puzzle is built_in().select("puzzle.match-board")
    with pytest.raises(TesterError, match=r"'puzle'\. Choose from: .*puzzle\.match-board") as error:
        built_in().select("puzle")
    assert error.value.verdict.subtype == "profile_contract_error"
    twin = changed(puzzle, id="puzzle.twin", interaction_optional_rules=())
    with pytest.raises(TesterError, match="Several profiles have the genre"):
        Registry([puzzle, twin]).select("puzzle")


def test_ids_and_interactions_do_not_clash_across_profiles():
    puzzle = built_in().select("puzzle")
    rules = (changed(puzzle.interaction_optional_rules[0], id="another"),)
    clashes = {
        "Two profiles": puzzle,
        "Two rules": changed(puzzle, id="twin"),
        "Two genres": changed(puzzle, id="twin", genre="twin", interaction_optional_rules=rules),
    }
    for message, other in clashes.items():
        with pytest.raises(TesterError, match=message) as error:
            Registry([puzzle, other])
        assert error.value.verdict.subtype == "registry_error"


def test_the_manuals_gate_blocks_a_skipped_lap(load):
    plugin = {}
    exec(re.findall(r"```python\n(.*?)```", MANUAL, re.S)[0], plugin)
    run = Run("racing", Registry([load(RACING)]))
    (gate,) = plugin["playwitness_gates"](run.profile.id)
    laps = [("key", ev("racing.lap-completed", {"lap": n})) for n in (1, 3)]
    assert gate.check(run.package(laps[:1]), None) is None
    assert gate.check(run.package(laps), None) == "A lap was skipped."
