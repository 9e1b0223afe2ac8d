"""Measures of a loop of sound. Each takes samples at `RATE`, and treats them as endless."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal, stats

Samples = NDArray[np.floating]

RATE = 44100
FFT_SIZE = 1024
HOP = 441
STEPS_PER_SECOND = RATE // HOP
QUIET_DB = -55
"""What is softer counts as silence."""
TEMPOS = np.arange(68, 135, 0.1)
"""Around the 80-120 BPM that a theme may have. Under an octave, so no pulse is in it twice."""
BEATS_COMPARED = np.arange(1, 5)
"""A syncopation repeats after one of these lags. Only the beat repeats after all of them."""
COMPRESSION = 300
"""Before the logarithm: partials down to about 50 dB below the peak count towards an onset."""
MIN_ONSET_RISE = 2.0
"""A steady tone's spectrum ripples by far less."""
MIN_ONSET_SHARE = 0.14
"""Of the strongest onset. Held notes that beat against each other rise by less."""
MIN_ONSET_STEPS = 6
"""Attacks within 60 ms are heard as one."""
LEVEL_WINDOW = RATE // 10
LEVEL_WINDOWS = 100
SEAM_REACH = RATE // 20
"""A decoder's delay moves a gap by up to 50 ms."""


class Pulse(NamedTuple):
    bpm: float
    confidence: float
    """How well the onsets match themselves one to four beats later: 1 for a metronome."""


def spectrogram(mono: Samples) -> Samples:
    """Magnitudes by step and frequency, for the signal scaled to a peak of 1."""
    wrapped = np.pad(mono / (np.abs(mono).max() or 1), FFT_SIZE // 2, mode="wrap")
    plain = {"detrend": False, "scaling": "spectrum", "mode": "magnitude"}
    _, _, magnitudes = signal.spectrogram(wrapped, RATE, "hann", FFT_SIZE, FFT_SIZE - HOP, **plain)
    return np.asarray(magnitudes.T[: round(len(mono) / HOP)])


def onset_strength(spectra: Samples) -> Samples:
    """How much louder each step is than the one before, summed over frequencies."""
    loudness = np.log1p(COMPRESSION * spectra)
    # Vibrato and noise move energy between neighbouring frequencies without starting a note.
    before = ndimage.maximum_filter1d(np.roll(loudness, 1, axis=0), 3, axis=1)
    return np.asarray(np.maximum(loudness - before, 0).sum(axis=1))


def onsets(strength: Samples) -> Samples:
    """The seconds at which notes start."""
    rise = max(MIN_ONSET_RISE, MIN_ONSET_SHARE * float(strength.max()))
    peaks, _ = signal.find_peaks(np.tile(strength, 3), prominence=rise, distance=MIN_ONSET_STEPS)
    steps = peaks[peaks // len(strength) == 1] - len(strength)
    return np.asarray(steps / STEPS_PER_SECOND)


def pulse(strength: Samples) -> Pulse:
    # Smoothed, because a beat is no whole number of steps.
    wave = ndimage.gaussian_filter1d(strength - strength.mean(), 2, mode="wrap")
    likeness = signal.correlate(np.tile(wave, 2), wave, mode="valid") / (wave @ wave or 1)
    lags = np.outer(60 * STEPS_PER_SECOND / TEMPOS, BEATS_COMPARED)
    scores = np.interp(lags, np.arange(len(likeness)), likeness).mean(axis=1)
    return Pulse(float(TEMPOS[scores.argmax()]), float(scores.max()))


def centroid_hz(spectra: Samples) -> float:
    total = spectra.sum(axis=0)
    return float(np.fft.rfftfreq(FFT_SIZE, 1 / RATE) @ total / (total.sum() or 1))


def flatness(spectra: Samples) -> float:
    """Near 0 for a tone, and about 0.85 for white noise."""
    floored = spectra + 1e-10
    return float(np.mean(stats.gmean(floored, axis=1) / floored.mean(axis=1)))


def levels_db(mono: Samples) -> Samples:
    """The RMS of each 100 ms, in dBFS."""
    windows = mono[: len(mono) // LEVEL_WINDOW * LEVEL_WINDOW].reshape(-1, LEVEL_WINDOW)
    return np.asarray(10 * np.log10(np.mean(windows**2, axis=1) + 1e-12))


def audible_share(levels: Samples) -> float:
    """The share of windows that are not silent, in the worst ten seconds."""
    audible = (levels > QUIET_DB).astype(float)
    return float(ndimage.uniform_filter1d(audible, LEVEL_WINDOWS, mode="wrap").min())


def seam_silence_ms(stereo: Samples) -> float:
    """The longest silence at either seam of three loops."""
    quiet = np.tile(np.abs(stereo).max(axis=1) < 10 ** (QUIET_DB / 20), 3)
    starts, ends = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2).T
    seams = np.array([[1], [2]]) * len(stereo)
    touches = ((starts <= seams + SEAM_REACH) & (ends >= seams - SEAM_REACH)).any(axis=0)
    return float((ends - starts)[touches].max(initial=0) * 1000 / RATE)


def seam_jump(stereo: Samples) -> float:
    """The step from the last sample to the first, which is heard as a click."""
    return float(np.abs(stereo[0] - stereo[-1]).max())
