from unittest.mock import Mock

import pytest

from playwitness.batch.preflight import preflight
from playwitness.intake.errors import UsageError
from playwitness_contracts.verdict import TesterError


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        (["inconclusive"], "known good game .* ended in inconclusive"),
        (["tester_error"], "known good game .* ended in tester_error"),
        (["accept", "accept"], "known bad game .* ended in accept"),
        (["accept", "tester_error"], "known bad game .* ended in tester_error"),
    ],
)
def test_both_ways_must_hold(monkeypatch, tmp_path, outcomes, message):
    results = [Mock(outcome=outcome, accepted=outcome == "accept") for outcome in outcomes]
    monkeypatch.setattr("playwitness.intake.checker.Checker.check", Mock(side_effect=results))
    with pytest.raises(TesterError, match=message):
        preflight(None, None, {"out": tmp_path})


def test_the_callers_own_game_is_played_under_the_callers_profile(monkeypatch, tmp_path):
    played = []

    def check(checker, game, *_):
        played.append((game.id, checker.settings.profile))
        return Mock(accepted=game.id == "mine")

    monkeypatch.setattr("playwitness.intake.checker.Checker.check", check)
    (tmp_path / "mine.html").touch()
    preflight(None, None, {"profile": "puzzle"}, good=tmp_path / "mine.html")
    assert played == [("mine", "puzzle"), ("known-bad", "smoke")]


def test_the_writers_checks_come_before_any_game(tmp_path):
    no_quota = Mock(side_effect=TesterError("environment_error", "No quota."))
    with pytest.raises(TesterError, match="No quota"):
        preflight(None, None, {"out": tmp_path}, checks=[no_quota])


def test_an_output_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="Cannot write to"):
        preflight(None, None, {"out": tmp_path / "file" / "out"})
