import shutil

import pytest

from playwitness.evidence.folder import open_run, seal_run
from playwitness.replay import replay
from playwitness_contracts.verdict import TesterError
from tests.support import stored, tally

pytestmark = pytest.mark.xdist_group("replay")


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    home = tmp_path_factory.mktemp("accepted")
    run_dir = tally.sealed_run(home)
    shutil.rmtree(home / "tally")
    return run_dir


@pytest.fixture(scope="module")
def rejected(tmp_path_factory):
    return tally.sealed_run(tmp_path_factory.mktemp("rejected"), tally.CRASHING)


def forged(run_dir, tmp_path, **recording):
    copy = shutil.copytree(run_dir, tmp_path / "copy")
    stored.forge(copy, "takes.json", lambda takes: takes[0][0]["recording"].update(recording))
    return copy


@pytest.mark.parametrize("skip_paint", [None, False])
def test_a_run_replays_without_the_original_game(accepted, chromium, skip_paint):
    again = replay(accepted, chromium, skip_paint=skip_paint)
    assert (again.same, again.differing, again.faults) == (True, (), ())
    assert again.frames == len(open_run(accepted).takes[0][0].recording.steps) + 1


def test_frames_that_this_seed_does_not_give_are_named(accepted, chromium, tmp_path):
    again = replay(forged(accepted, tmp_path, requested_seed=99), chromium)
    assert not again.same
    assert again.differing[0].startswith("roll 1 at 320x240: action-1 looks different (frames/")


def test_a_crash_recurs(rejected, chromium):
    again = replay(rejected, chromium)
    assert again.same
    assert [(fault.file, fault.line) for fault in again.faults] == [("game.js", 3)]


def test_a_fault_that_was_struck_out_is_reported(rejected, chromium, tmp_path):
    (difference,) = replay(forged(rejected, tmp_path, faults=[]), chromium).differing
    assert "a new fault: exception during action-1" in difference


def test_a_fault_that_does_not_recur_is_reported(accepted, chromium, tmp_path):
    run_dir = forged(accepted, tmp_path, faults=[{"kind": "hang", "message": "stuck"}])
    assert replay(run_dir, chromium).differing == (
        "roll 1 at 320x240: a fault did not recur: hang during loading: stuck",
    )


def test_a_run_that_ended_before_play_is_not_called_the_same(tmp_path, chromium):
    run = seal_run(tmp_path, stored.run("tester_error", "registry_error", viewports=()), {})
    with pytest.raises(TesterError, match="nothing to replay"):
        replay(run.run_dir, chromium)
