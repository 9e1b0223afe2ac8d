"""The gates on real plays of the gem game, and of its defects."""

from types import SimpleNamespace

import pytest

from playwitness.browser.live import play_live
from playwitness_match3.standard.audio import plays
from playwitness_match3.standard.audio.gates import LiveGate, OfflineGates, music_peak_db
from playwitness_match3.standard.audio.live import Play, live_gate
from playwitness_match3.standard.audio.mix import MIX
from playwitness_match3.standard.audio.plots import audio_figures
from playwitness_match3.standard.audio.readings import Hearing
from playwitness_match3.standard.audio.theme import THEME_FILE, read_theme
from scripts.sync_kit import GAMES
from tests.support.defects import defects
from tests.support.listening import case_of, played, results, stage_of, win

pytestmark = pytest.mark.xdist_group("match3-audio")
DEFECTS = defects("match3-audio")
OFFLINE = OfflineGates()
LIVE = LiveGate([OFFLINE])


@pytest.fixture(scope="module")
def gem(chromium):
    return stage_of(chromium, GAMES[0])


@pytest.fixture(scope="module")
def good(gem):
    return played(gem, case_of(gem, win(gem)), OFFLINE)


@pytest.fixture
def planted(chromium, tmp_path):
    return lambda name: stage_of(chromium, DEFECTS[name].plant(tmp_path))


def again(stage, good, name):
    """The good game's case, with this side run played on the stage."""
    take = good.reading.take
    others = {key: run for key, run in take.side_runs.items() if key != name}
    return played(stage, case_of(stage, take.recording, others), OFFLINE, only=[name])


def live_result(stage, good, count, with_mute):
    """Of the first moves of the win, which is all that these tests need to hear."""
    runs = good.reading.take.side_runs
    boot, end = plays.journals(runs[plays.WIN])
    run = play_live(stage, plays.live_play(boot, end.moves[:count], with_mute))
    hearing = Hearing.model_validate_json(run.samples[-1].reading)
    result = live_gate({"win": Play(hearing, end.moves[:count], 0)}, music_peak_db(runs))
    if result.is_doubt and ("waiting" in result.reason or "overloaded" in result.reason):
        pytest.skip(result.reason)
    return result


def test_a_good_game_passes_and_then_asks_for_the_live_audit(good):
    found = results(OFFLINE, good)
    assert [result.passed for result in found.values()] == [True] * 3
    assert found["match3-audio-logic"].reason.startswith("47 cues in 17 moves")
    assert {name: run.live for name, run in LIVE.side_runs(good).items()} == {
        "audio-win-live": True,
        "audio-loss-live": True,
    }


def test_cues_all_at_once_fail_the_logic_and_spare_the_live_audit(good, planted):
    case = again(planted("gem-cues-at-once"), good, plays.WIN)
    result = results(OFFLINE, case)["match3-audio-logic"]
    assert result.defect == "play"
    assert "the cue fall sounds 1" in result.reason
    assert "ms before its phase is shown" in result.reason
    assert LIVE.side_runs(case) == {}
    (live,) = results(LIVE, case).values()
    assert (live.passed, live.defect) == (False, None)
    assert live.reason == "The live audit was not played, as match3-audio-logic did not pass."


def test_a_roll_without_its_proof_is_spared_the_live_audit(gem, good):
    take, missing = good.reading.take, [SimpleNamespace(status="missing")]
    assert LIVE.side_runs(case_of(gem, take.recording, take.side_runs, missing)) == {}


def test_clipping_fails_the_mix(good, planted):
    result = results(OFFLINE, again(planted("gem-clips"), good, MIX))["match3-audio-mix"]
    assert (result.defect, result.file) == ("files", THEME_FILE)
    assert result.reason.startswith("The mix clips: it reaches +")


def test_live_the_same_taps_make_the_same_moves_and_are_heard_unless_muted(gem, good):
    result = live_result(gem, good, 2, with_mute=True)
    assert result.passed, result.reason


def test_sound_before_the_first_gesture_fails_live(good, planted):
    result = live_result(planted("gem-sounds-unasked"), good, 0, with_mute=False)
    assert result.defect == "play"
    assert "before the first gesture" in result.reason


def test_a_mute_that_does_not_silence_fails_live(good, planted):
    result = live_result(planted("gem-hums-through-mute"), good, 1, with_mute=True)
    assert result.defect == "play"
    assert result.reason.startswith("Mute does not silence the game: -34 dBFS")


def test_the_figures_show_the_loop_and_leave_listening_to_a_person(good):
    theme = read_theme(good.files[THEME_FILE])
    plot, checklist = audio_figures(theme, good.reading.take.side_runs)
    assert plot.marks == [(pytest.approx(18.4), "seam")]
    assert all(-45 < db < -20 for _, db in plot.series["RMS"])
    assert len(checklist.items) == 3
