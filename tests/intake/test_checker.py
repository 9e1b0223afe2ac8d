"""Which earlier run `resume` keeps."""

import shutil

import pytest

from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness_contracts.verdict import TesterError
from tests.support.tally import sealed_run

pytestmark = pytest.mark.xdist_group("resume")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("played")
    return home, sealed_run(home).name


@pytest.fixture
def home(played, tmp_path):
    return shutil.copytree(played[0], tmp_path / "moved")


def kept(home, **changed):
    """The id of the run that is kept, or None if the game would be played."""

    def player(*_):
        raise TesterError("environment_error", "It was played.")

    game = one_game(home / "tally")
    options = {"profile": "tally", "profiles": [home / "tally.toml"], "out": home / "out"}
    checker = Checker([game], None, {**options, "resume": True, **changed})
    result = checker.decide(
        game, checker.tester_hash(checker.settings.clock, checker.judges), player
    )
    return None if result.failure.reason == "It was played." else result.run_dir.name


def test_a_decision_is_kept_when_the_folders_have_moved_and_past_a_tester_error(home, played):
    assert kept(home, resume=False) is None
    assert kept(home, allow_inconclusive=True) == played[1]


@pytest.mark.parametrize(
    "changed",
    [
        {"seed": 2},
        {"brief": "Count"},
        {"profile": "smoke"},
        {"shadow": True},
        {"quantum_ms": 200},
        {"judges": ["pixels", "events"]},
        {"task": "another"},
    ],
    ids=str,
)
def test_other_settings_play_again(home, changed):
    assert kept(home, **changed) is None


@pytest.mark.parametrize("file", ["tally/game.js", "tally.toml", "out/tally/*/decision.json"])
def test_another_game_or_profile_or_damaged_evidence_plays_again(home, file):
    path = next(home.glob(file))
    path.write_text(path.read_text().replace("ount", "0unt"))
    assert kept(home) is None
