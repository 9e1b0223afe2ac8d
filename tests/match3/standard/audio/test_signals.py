"""The measures, against signals whose answers are known."""

import numpy as np
import pytest

from playwitness_match3.standard.audio import signals
from playwitness_match3.standard.audio.signals import RATE

TIME = np.arange(6 * RATE) / RATE
TONE = 0.5 * np.sin(2 * np.pi * 440 * TIME)
NOISE = 0.2 * np.random.default_rng(1).standard_normal(len(TIME))


def plucks(starts, seconds, levels=(1,)):
    loop, time = np.zeros(round(seconds * RATE)), TIME[: RATE // 4]
    for n, start in enumerate(starts):
        note = np.sin(2 * np.pi * (330 + 110 * (n % 3)) * time) * np.exp(-time / 0.03)
        loop[(round(start * RATE) + np.arange(len(note))) % len(loop)] += (
            levels[n % len(levels)] * note
        )
    return loop


def strength(mono):
    return signals.onset_strength(signals.spectrogram(mono))


def stereo(mono):
    return np.column_stack([mono, mono])


@pytest.mark.parametrize("bpm", [80, 88, 104, 120])
@pytest.mark.parametrize("levels", [(1,), (1, 0.4), (1, 0, 0.3, 0.5)], ids=len)
def test_the_tempo_is_found_through_notes_between_the_beats(bpm, levels):
    beat = 60 / bpm
    starts = np.arange(12 * len(levels)) * beat / len(levels)
    pulse = signals.pulse(strength(plucks(starts, 12 * beat, levels)))
    assert pulse.bpm == pytest.approx(bpm, abs=0.5)
    assert pulse.confidence > 0.9


def test_notes_at_random_and_noise_have_no_beat():
    scattered = plucks(np.random.default_rng(2).uniform(0, 12, 40), 12)
    assert signals.pulse(strength(scattered)).confidence < 0.3
    assert signals.pulse(strength(NOISE)).confidence < 0.3


def test_each_onset_is_found_once_within_20_ms_even_across_the_seam():
    starts = [0.02, 0.4, 0.55, 1.3, 2.0, 2.12, 3.7, 3.93]
    found = signals.onsets(strength(plucks(starts, 4, levels=(1, 0.5, 0.7))))
    assert found == pytest.approx(starts, abs=0.02)


@pytest.mark.parametrize("mono", [TONE, 0 * TONE], ids=["tone", "silence"])
def test_what_never_changes_has_no_onset(mono):
    assert len(signals.onsets(strength(mono))) == 0


def test_a_tone_and_white_noise_have_their_centroids_and_flatness():
    tone, noise = signals.spectrogram(TONE), signals.spectrogram(NOISE)
    assert signals.centroid_hz(tone) == pytest.approx(440, abs=15)
    assert signals.centroid_hz(noise) == pytest.approx(RATE / 4, rel=0.01)
    assert signals.flatness(tone) < 0.01
    assert signals.flatness(noise) == pytest.approx(0.845, abs=0.01)  # That of Rayleigh magnitudes.


def test_the_audible_share_is_that_of_the_worst_ten_seconds():
    levels = signals.levels_db(np.concatenate([np.zeros(RATE), TONE, TONE, TONE, np.zeros(RATE)]))
    assert levels[50] == pytest.approx(-9.03, abs=0.01)
    assert signals.audible_share(levels) == pytest.approx(0.8)


@pytest.mark.parametrize(("before_ms", "after_ms"), [(0, 0), (60, 0), (0, 150), (70, 60)])
def test_silence_on_both_sides_of_the_seam_adds_up(before_ms, after_ms):
    loop = np.pad(TONE, (after_ms * RATE // 1000, before_ms * RATE // 1000))
    assert signals.seam_silence_ms(stereo(loop)) == pytest.approx(before_ms + after_ms, abs=0.1)


def test_a_rest_elsewhere_is_no_gap_at_the_seam():
    assert signals.seam_silence_ms(stereo(np.concatenate([TONE, np.zeros(RATE), TONE]))) < 0.1


def test_a_loop_cut_at_a_crest_jumps_by_its_amplitude():
    assert signals.seam_jump(stereo(TONE)) < 0.04
    assert signals.seam_jump(stereo(TONE[: -RATE // 440 // 4])) == pytest.approx(0.5, abs=0.01)
