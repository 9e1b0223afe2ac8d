"""The music gate: the file's limits, and how its loop measures when decoded."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import soundfile

from playwitness_contracts.base import sha256
from playwitness_contracts.decision import GateResult
from playwitness_match3.standard.audio import signals
from playwitness_match3.standard.audio.mix import MAX_FILE_BYTES
from playwitness_match3.standard.audio.results import judged
from playwitness_match3.standard.audio.signals import RATE, Samples
from playwitness_match3.standard.audio.theme import Music

MAX_KBPS = 96
MAX_DECODED_BYTES = 12 * 2**20
LOOP_SECONDS = (18, 32)
MAX_BPM_ERROR = 4
MIN_CONFIDENCE = 0.55
ONSETS_PER_SECOND = (1.5, 8)
CENTROID_HZ = (250, 5000)
MAX_FLATNESS = 0.75
MIN_AUDIBLE_SHARE = 0.85
MAX_SEAM_SILENCE_MS = 100
MAX_SEAM_JUMP = 0.2
MAX_CLIPPED_SHARE = 0.001
"""An encoder's overshoot takes a few samples of loud music to full scale."""


class Unusable(Exception):
    """The file holds no loop that could be measured."""


@dataclass(frozen=True)
class Measures:
    kbps: int
    pulse: signals.Pulse
    onset_rate: float
    centroid_hz: float
    flatness: float
    levels_db: Samples
    """At the theme's gain."""
    seam_silence_ms: float
    seam_jump: float
    clipped_share: float

    def __str__(self) -> str:
        return (
            f"{self.pulse.bpm:.0f} BPM at confidence {self.pulse.confidence:.2f}, "
            f"{self.onset_rate:.1f} onsets/s, centroid {self.centroid_hz:.0f} Hz, "
            f"flatness {self.flatness:.2f}, {self.kbps} kbps; the seam has "
            f"{self.seam_silence_ms:.0f} ms of silence and a jump of {self.seam_jump:.2f}."
        )


def music_gate(bgm: Music, data: bytes) -> GateResult:
    file = bgm.url.removeprefix("./")
    try:
        measures = measure(bgm, data)
    except Unusable as error:
        return judged([f"{file} {error}."], "", file)
    return judged(_problems(bgm, measures), str(measures), file)


@lru_cache(maxsize=2)  # A verdict asks several times: for the live audit, the gate and the plot.
def measure(bgm: Music, data: bytes) -> Measures:
    whole = _decoded(bgm, data)
    loop = whole[round(bgm.loop_start_ms * RATE / 1000) : round(bgm.loop_end_ms * RATE / 1000)]
    heard = loop * 10 ** (bgm.gain_db / 20)
    spectra = signals.spectrogram(loop.mean(axis=1))
    strength = signals.onset_strength(spectra)
    return Measures(
        kbps=len(data) * 8 * RATE // len(whole) // 1000,
        pulse=signals.pulse(strength),
        onset_rate=len(signals.onsets(strength)) * RATE / len(loop),
        centroid_hz=signals.centroid_hz(spectra),
        flatness=signals.flatness(spectra),
        levels_db=signals.levels_db(heard.mean(axis=1)),
        seam_silence_ms=signals.seam_silence_ms(heard),
        seam_jump=signals.seam_jump(loop),
        clipped_share=float(np.mean(np.abs(loop) >= 1)),
    )


def _decoded(bgm: Music, data: bytes) -> Samples:
    if not 0 < len(data) <= MAX_FILE_BYTES:
        raise Unusable("is over 512 KiB" if data else "is missing or empty")
    if sha256(data) != bgm.sha256:
        raise Unusable(f"has the sha256 {sha256(data)}, which is not its theme's")
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if (file.format, file.channels, file.samplerate) != ("MP3", 2, RATE):
                raise Unusable("is not a stereo MP3 at 44.1 kHz")
            samples: Samples = file.read(MAX_DECODED_BYTES // 8 + 1, "float32")
    except soundfile.LibsndfileError as error:
        raise Unusable("cannot be decoded as an MP3") from error
    if samples.nbytes > MAX_DECODED_BYTES:
        raise Unusable("is over 12 MiB when decoded")
    if bgm.loop_end_ms > len(samples) * 1000 / RATE:
        raise Unusable("ends before its theme's loop_end_ms")
    if not _within(seconds := (bgm.loop_end_ms - bgm.loop_start_ms) / 1000, LOOP_SECONDS):
        raise Unusable(f"loops after {seconds:g} s, and must after {_span(LOOP_SECONDS)} s")
    return samples


def _problems(bgm: Music, it: Measures) -> Iterator[str]:
    bpm, confidence = it.pulse
    if it.kbps > MAX_KBPS:
        yield f"The music takes {it.kbps} kbps, and may take {MAX_KBPS}."
    if it.clipped_share > MAX_CLIPPED_SHARE:
        yield f"The music clips in {it.clipped_share:.1%} of its samples. Encode it softer."
    if it.seam_silence_ms > MAX_SEAM_SILENCE_MS:
        yield f"The loop has a gap of {it.seam_silence_ms:.0f} ms at its seam."
    if it.seam_jump > MAX_SEAM_JUMP:
        yield f"The loop jumps by {it.seam_jump:.2f} at its seam, which clicks."
    if (share := signals.audible_share(it.levels_db)) < MIN_AUDIBLE_SHARE:
        yield f"The music is audible for only {share:.0%} of its quietest ten seconds."
    if confidence < MIN_CONFIDENCE:
        yield f"The music has no steady beat: confidence {confidence:.2f}, under {MIN_CONFIDENCE}."
    elif abs(bpm - bgm.bpm) > MAX_BPM_ERROR:
        yield f"The music's tempo is {bpm:.0f} BPM, but its theme says {bgm.bpm:g}."
    if not _within(it.onset_rate, ONSETS_PER_SECOND):
        yield f"The music has {it.onset_rate:.1f} onsets a second, not {_span(ONSETS_PER_SECOND)}."
    if not _within(it.centroid_hz, CENTROID_HZ):
        yield f"The music's spectrum centres on {it.centroid_hz:.0f} Hz, not {_span(CENTROID_HZ)}."
    if it.flatness > MAX_FLATNESS:
        yield f"The music is close to noise: flatness {it.flatness:.2f}, over {MAX_FLATNESS}."


def _within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]


def _span(limits: tuple[float, float]) -> str:
    return "{} to {}".format(*limits)
