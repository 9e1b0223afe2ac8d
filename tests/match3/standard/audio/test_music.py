"""The theme, and the music gate on the games' own files and on changed ones."""

import io
import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from playwitness_contracts import verdict
from playwitness_contracts.base import sha256
from playwitness_match3.standard.audio import gate_sets
from playwitness_match3.standard.audio.music import measure, music_gate
from playwitness_match3.standard.audio.signals import RATE
from playwitness_match3.standard.audio.theme import THEME_FILE, read_theme
from scripts.compose_music import PIECES, compose, encode, notes
from scripts.sync_kit import GAMES
from tests.support.defects import defects
from tests.support.listening import WRONG_THEMES, theme_with

GEM = GAMES[0]


def music_of(game):
    bgm = read_theme((game / THEME_FILE).read_bytes()).bgm
    return bgm, (game / bgm.url).read_bytes()


def gate_on(data, **changes):
    return music_gate(music_of(GEM)[0].model_copy(update={"sha256": sha256(data), **changes}), data)


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_each_game_passes_and_measures_as_its_score_was_written(game):
    bgm, data = music_of(game)
    piece, measures = PIECES[game.name], measure(bgm, data)
    starts = {n[0] for p in piece.parts for n in notes(p.score, piece.bars, bgm.beats_per_bar)}
    written_rate = len(starts) * 1000 / (bgm.loop_end_ms - bgm.loop_start_ms)
    assert music_gate(bgm, data).passed
    assert measures.pulse.bpm == pytest.approx(bgm.bpm, abs=0.5)
    assert measures.onset_rate == pytest.approx(written_rate, rel=0.25)
    assert measures.seam_silence_ms < 5  # A soft low note takes that long to cross zero.
    assert measures.seam_jump < 0.05


def test_the_composer_writes_music_that_its_theme_names(tmp_path):
    (tmp_path / THEME_FILE).write_text(json.dumps(theme_with("bgm.bpm", 100)))
    compose(tmp_path)
    result = music_gate(*music_of(tmp_path))
    assert result.passed
    assert result.reason.startswith("100 BPM")


def test_a_wrong_tempo_fails(tmp_path):
    result = music_gate(*music_of(defects("match3-audio")["gem-wrong-tempo"].plant(tmp_path)))
    assert result.reason == "The music's tempo is 104 BPM, but its theme says 90."
    assert (result.defect, result.file) == ("files", "assets/audio/gem.mp3")


def test_a_gap_at_the_seam_fails():
    bgm, data = music_of(GEM)
    samples, _ = soundfile.read(io.BytesIO(data))
    samples[round((bgm.loop_end_ms - 200) * RATE / 1000) :] = 0
    result = gate_on(encode(samples))
    assert result.defect == "files"
    assert int(result.reason.removeprefix("The loop has a gap of ")[:3]) == pytest.approx(
        200, abs=25
    )


def test_clipped_music_fails():
    samples, _ = soundfile.read(io.BytesIO(music_of(GEM)[1]))
    assert gate_on(encode(np.clip(6 * samples, -1, 1))).reason.startswith("The music clips in")


@pytest.mark.parametrize(
    ("data", "changes", "reason"),
    [
        (b"", {}, "is missing or empty"),
        (b"x" * (2**19 + 1), {}, "is over 512 KiB"),
        (b"<html>", {}, "cannot be decoded as an MP3"),
        (encode(np.zeros(RATE)), {}, "is not a stereo MP3 at 44.1 kHz"),
        (encode(np.zeros((RATE, 2))), {}, "ends before its theme's loop_end_ms"),
        (None, {"sha256": "0" * 64}, "which is not its theme's"),
        (None, {"loop_end_ms": 10_250}, "loops after 10 s, and must after 18 to 32 s"),
    ],
    ids=["empty", "large", "text", "mono", "short", "hash", "loop"],
)
def test_a_file_with_no_loop_to_measure_fails(data, changes, reason):
    result = gate_on(music_of(GEM)[1] if data is None else data, **changes)
    assert result.defect == "files"
    assert reason in result.reason


@pytest.mark.parametrize(("path", "value"), WRONG_THEMES)
def test_a_wrong_theme_is_refused_by_its_field(path, value):
    problem = read_theme(json.dumps(theme_with(path, value)).encode())
    assert problem.startswith(f"audio-theme.json {path.partition('.')[0]}")
    assert path.rpartition(".")[2] in problem


def names(**settings):
    request = SimpleNamespace(plugin_settings={"match3": settings})
    return [
        name.removeprefix("match3-audio-") for each in gate_sets(request) for name in each.names
    ]


def test_the_live_gate_is_not_listed_when_it_is_turned_off():
    assert names() == ["logic", "music", "mix", "live"]
    assert names(live_audio=False) == ["logic", "music", "mix"]


def test_a_missing_extra_is_a_tester_error_that_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.raises(verdict.TesterError, match=r"pip install 'playwitness\[audio\]'"):
        names()
