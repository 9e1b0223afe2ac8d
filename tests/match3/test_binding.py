"""`puzzle` with the interaction `match3.orthogonal-swap`."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from playwitness.evidence.folder import open_run
from playwitness.plugins import Plugins
from playwitness_contracts.base import canonical_json
from playwitness_match3.moves import Play
from playwitness_match3.reports import misreport
from playwitness_match3.sight import Sight
from tests.support.checking import check_with
from tests.support.gems import changed

pytestmark = pytest.mark.xdist_group("match3-binding")

SHORT = ("const GOAL = 30;", "const GOAL = 10;")
CORNER = [{"row": 0, "column": n} for n in range(3)]
CORNER_RUN = {"runs": [{"cells": CORNER}], "matchedCells": CORNER, "matchedCount": 3}


@pytest.fixture(scope="module")
def won(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("won")
    result = check_with(chromium, changed(folder, SHORT, manifest=True), out=folder / "out")
    evidence = open_run(result.run_dir)
    moves = Play.of_recording(Sight(evidence.pictures), evidence.takes[0][0].recording).moves
    return SimpleNamespace(result=result, evidence=evidence, moves=moves)


def objection(won, events, moves=None):
    roll = won.result.playtest.rolls[0]
    package = SimpleNamespace(events=events, obligations=roll.proof_obligations)
    return misreport(package, moves or won.moves)


def test_a_level_is_played_to_its_end_with_one_illegal_pair(won):
    assert won.result.outcome == "accept", won.result.failure.reason
    assert won.result.obligations[-1].id == "puzzle.match3-valid-swap"
    assert [move.was_refused for move in won.moves].count(True) == 1
    assert [gate.gate for gate in won.result.playtest.rolls[0].gates] == ["match3-specialty"]


@pytest.mark.parametrize(
    ("index", "fields", "message"),
    [
        (1, {"pair": CORNER[:2]}, "another pair"),
        (1, {"pair": "a1-a2"}, "another pair"),
        (2, {"moveId": "other"}, "the same moveId"),
        (2, {"matchedCount": 99}, "matchedCount their number"),
        (2, {"runs": [3]}, "the cells of the runs"),
        (2, CORNER_RUN, "not of the run on the screen"),
    ],
)
def test_a_report_must_be_of_the_swap_on_the_screen(won, index, fields, message):
    events = list(won.result.playtest.rolls[0].events)
    payload = canonical_json(events[index].payload | fields).decode()
    events[index] = events[index].model_copy(update={"payload_canonical": payload})
    assert message in objection(won, events)


def test_reports_must_come_in_order_from_the_second_tap_of_a_legal_swap(won):
    first, second, *rest = events = won.result.playtest.rolls[0].events

    def moved(action, **more):
        return [first.model_copy(update={"action_id": f"action-{action + 1}", **more})]

    assert objection(won, events) is None
    assert "must emit move-applied" in objection(won, [second, first, *rest])
    assert "more than select" in objection(won, [*moved(won.moves[0].start), *events])
    assert "must emit nothing" in objection(won, [*events, *moved(won.moves[1].commit)])
    late = moved(won.moves[0].commit, attribution="control")
    assert "from the handler" in objection(won, [*late, second, *rest])
    assert "was a guess" in objection(won, events, won.moves[1:])


def test_a_game_that_misreports_is_not_accepted(chromium, tmp_path):
    lie = ("matchedCount: matched.length", "matchedCount: matched.length + 1")
    result = check_with(chromium, changed(tmp_path, SHORT, lie, manifest=True), out=tmp_path / "o")
    assert (result.outcome, result.subtype) == ("inconclusive", "match3_specialty_gate_failed")


@pytest.mark.parametrize(
    ("solver", "player", "is_audited"),
    [("off", "explorer", False), ("shadow", "explorer", True), ("enforce", "match3-level", True)],
)
def test_the_mode_decides_who_plays_and_whether_there_is_an_audit(won, solver, player, is_audited):
    playtest, plugins = won.evidence.playtest, Plugins()
    request = playtest.request.model_copy(update={"solver": solver})
    evidence = replace(won.evidence, playtest=playtest.model_copy(update={"request": request}))
    assert plugins.player(request).name == player
    modes = [json.loads(text)["solver"] for text in plugins.audit(evidence).values()]
    assert modes == [solver] * is_audited
