"""Composes each Match-3 game's music, encodes it, and writes its hash and loop into the theme.

Usage: compose_music.py GAME_FOLDER...

A score is written in steps: a note's name starts it, `-` holds it, `.` is a rest, `+` joins a
chord and `|` ends a bar. A part that is shorter than the loop is repeated.
"""

import hashlib
import io
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from scipy import signal

from playwitness_match3.standard.audio.signals import RATE, Samples

MARGIN_MS = 250
"""The file goes on this long at both ends of the loop, so no decoder's delay can open a gap."""
PEAK = 0.7
"""An encoder overshoots a little."""
COMPRESSION_LEVEL = (320 - 64) / (320 - 32)
"""libsndfile's way to ask for 64 kbps."""
RELEASE_SECONDS = 0.08

Instrument = Callable[[float, float], Samples]
"""From a note's frequency and length in seconds to its sound."""


def _times(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE)) / RATE


def _faded(sound: Samples, attack: float, release: float = RELEASE_SECONDS) -> Samples:
    time = np.arange(len(sound)) / RATE
    return np.asarray(sound * np.minimum(1, np.minimum(time / attack, time[::-1] / release)))


def struck(*partials: tuple[float, float, float], damped: bool = False) -> Instrument:
    """Each partial is a multiple of the pitch, a level, and the seconds in which it decays."""

    def play(hz: float, seconds: float) -> Samples:
        time = _times(seconds + RELEASE_SECONDS if damped else 5 * partials[0][2])
        waves = (
            level * np.sin(2 * np.pi * ratio * hz * time) * np.exp(-time / decay)
            for ratio, level, decay in partials
            if ratio * hz < RATE / 2
        )
        return _faded(sum(waves, 0 * time), attack=0.003)

    return play


def plucked(decay: float, dullness: float, *, damped: bool = False) -> Instrument:
    return struck(*((n, n**-dullness, decay / n**0.7) for n in range(1, 10)), damped=damped)


def blown(levels: Sequence[float], attack: float, vibrato: float) -> Instrument:
    def play(hz: float, seconds: float) -> Samples:
        time = _times(seconds + RELEASE_SECONDS)
        waver = vibrato * np.minimum(1, time / 0.5) * np.sin(2 * np.pi * 5 * time)
        angle = 2 * np.pi * hz * np.cumsum(1 + waver) / RATE
        waves = (level * np.sin(n * angle) for n, level in enumerate(levels, 1))
        return _faded(sum(waves, 0 * time), attack, release=max(attack, RELEASE_SECONDS))

    return play


def noise(low_hz: float, high_hz: float, decay: float) -> Instrument:
    band = signal.butter(2, (low_hz, high_hz), "bandpass", fs=RATE, output="sos")
    time = _times(6 * decay)
    hiss = signal.sosfilt(band, np.random.default_rng(1).standard_normal(len(time)))
    burst = _faded(hiss * np.exp(-time / decay), attack=0.002, release=decay)
    return lambda *_: burst / np.abs(burst).max()


def drum(hz: float, _: float) -> Samples:
    """A skin, whose pitch drops as it relaxes."""
    time = _times(0.4)
    angle = 2 * np.pi * hz * np.cumsum(1 + 1.2 * np.exp(-time / 0.018)) / RATE
    return _faded(np.sin(angle) * np.exp(-time / 0.08), attack=0.001)


CELESTA = struck((1, 1, 0.5), (2, 0.25, 0.25), (4, 0.2, 0.1), (6.8, 0.05, 0.04))
MARIMBA = struck((1, 1, 0.16), (3.93, 0.3, 0.04), (9.2, 0.06, 0.015))
STEEL_PAN = struck((1, 1, 0.25), (2.003, 0.7, 0.2), (3.01, 0.3, 0.12), (4.02, 0.12, 0.07))
TOY_PIANO = struck((1, 1, 0.2), (3, 0.3, 0.12), (5, 0.14, 0.07), (7, 0.05, 0.04))
WOODBLOCK = struck((1, 1, 0.03), (1.58, 0.6, 0.02), (2.7, 0.4, 0.012), (4.3, 0.2, 0.008))
ZITHER, HARP = plucked(0.55, 1.25), plucked(0.6, 2)
BASS, UKULELE = plucked(0.45, 2.2, damped=True), plucked(0.14, 1.5, damped=True)
FLUTE = blown((1, 0.25, 0.1), attack=0.07, vibrato=0.006)
HORN = blown((1, 0.6, 0.35, 0.16, 0.07), attack=0.09, vibrato=0.003)
TUBA = blown((1, 0.7, 0.3, 0.1), attack=0.015, vibrato=0)
STRINGS = blown((1, 0.4, 0.22, 0.12, 0.06), attack=0.35, vibrato=0.002)
CYMBAL, SHAKER, CLAP = noise(5000, 10000, 0.02), noise(3500, 8000, 0.03), noise(900, 3000, 0.035)


class Part(NamedTuple):
    instrument: Instrument
    level: float
    pan: float
    """From -1, left, to 1."""
    score: str


class Piece(NamedTuple):
    bars: int
    room_seconds: float
    parts: Sequence[Part]
    swing: float = 0
    """How late each off-beat comes, in beats."""


# fmt: off
PIECES = {
    "gem": Piece(8, 1.6, [  # C minor: a glittering celesta over a steady dance beat.
        Part(CELESTA, 0.5, 0.15, """
            G5 - C6 - Eb6 - D6 C6 | C6 - - Ab5 Eb5 - Ab5 - | G5 - Bb5 - Eb6 - F6 Eb6
            | D6 - - - Bb5 - F5 - | G5 - C6 - Eb6 - G6 - | F6 - Eb6 - C6 - Ab5 -
            | Ab5 - C6 - F6 - Eb6 C6 | D6 - - - Bb5 - G5 -"""),
        Part(HARP, 0.2, -0.45, """
            C4 G4 Eb4 G4 C4 G4 Eb4 G4 | C4 Ab4 Eb4 Ab4 C4 Ab4 Eb4 Ab4
            | Bb3 G4 Eb4 G4 Bb3 G4 Eb4 G4 | Bb3 F4 D4 F4 Bb3 F4 D4 F4
            | C4 G4 Eb4 G4 C4 G4 Eb4 G4 | C4 Ab4 Eb4 Ab4 C4 Ab4 Eb4 Ab4
            | C4 Ab4 F4 Ab4 C4 Ab4 F4 Ab4 | Bb3 G4 D4 G4 Bb3 G4 D4 G4"""),
        Part(BASS, 0.45, 0, """
            C2 C3 | Ab2 Ab2 | Eb2 Eb3 | Bb2 Bb2 | C2 C3 | Ab2 Ab2 | F2 F2 | G2 G2"""),
        Part(drum, 0.5, 0, "A1 A1 A1 A1"),
        Part(CYMBAL, 0.07, 0.4, ". C4 . C4 . C4 . C4"),
    ]),
    "candy": Piece(12, 0.6, [  # F major: a toy piano's swung twelve bars, with oom-pah and claps.
        Part(TOY_PIANO, 0.5, 0.1, """
            A5 G5 A5 C6 . A5 F5 . | G5 A5 G5 F5 D5 . C5 . | A5 G5 A5 C6 . D6 C6 .
            | A5 . F5 . . . . C5 | D5 F5 Bb5 D6 . Bb5 F5 . | G5 . Bb5 . D6 C6 Bb5 .
            | A5 G5 A5 C6 . A5 F5 . | D5 . F5 . A5 . . . | G5 A5 Bb5 . D6 . Bb5 .
            | G5 . E5 G5 C6 . Bb5 . | A5 . C6 A5 F5 . . . | G5 . E5 . C5 D5 E5 G5"""),
        Part(UKULELE, 0.13, -0.4, " | ".join(f". . {chord} . . . {chord} ." for chord in [
            *["A3+C4+F4"] * 4, *["Bb3+D4+F4"] * 2, "A3+C4+F4", "A3+D4+F4",
            "Bb3+D4+G4", "Bb3+E4+G4", "A3+C4+F4", "G3+C4+E4"])),
        Part(TUBA, 0.24, 0, " | ".join(f"{root} . . . {fifth} . . ." for root, fifth in [
            *[("F2", "C3")] * 4, *[("Bb2", "F2")] * 2, ("F2", "C3"), ("D2", "A2"),
            ("G2", "D3"), ("C3", "G2"), ("F2", "A2"), ("C3", "E2")])),
        Part(CLAP, 0.16, 0.3, ". C4 . C4"),
        Part(WOODBLOCK, 0.2, -0.2, "F5 . C5 ."),
    ], swing=1 / 6),
    "porcelain": Piece(8, 2.2, [  # D pentatonic: a bamboo flute, a zither and a temple block.
        Part(FLUTE, 0.26, 0.2, """
            A5 - - B5 A5 - F#5 - | E5 - F#5 E5 D5 - - - | B4 - D5 - E5 - F#5 A5
            | E5 - - - - - . . | F#5 - A5 - B5 - D6 - | B5 - A5 F#5 A5 - - -
            | E5 - F#5 - E5 D5 B4 - | D5 - - - - - . ."""),
        Part(ZITHER, 0.3, -0.35, """
            D3 . A3 . D4 . F#4 E4 | B2 . F#3 . B3 . D4 . | B2 . F#3 . B3 . E4 D4
            | A2 . E3 . A3 B3 E4 . | D3 . A3 . F#4 . A4 . | F#3 . A3 . E4 . F#4 .
            | E3 . B3 . A3 . E4 . | D3 . A3 . D4 E4 F#4 ."""),
        Part(WOODBLOCK, 0.2, 0.45, "D5 A5 A5 A5"),
    ]),
    "fruit": Piece(12, 0.8, [  # G major: a calypso for steel pan, marimba, congas and shaker.
        Part(STEEL_PAN, 0.34, 0.2, """
            D5 . B4 D5 . G5 . . | E5 . C5 E5 . G5 E5 . | F#5 . D5 . A4 . C5 .
            | B4 . D5 B4 G4 . . . | D5 . B4 D5 . G5 B5 . | A5 . G5 E5 . C5 E5 .
            | D5 . F#5 . A5 . F#5 . | G5 . G5 . G5 . . . | B5 . G5 . E5 E5 G5 .
            | G5 . E5 . C5 C5 E5 . | A4 . C5 E5 . A5 G5 . | F#5 . E5 . D5 C5 A4 ."""),
        Part(MARIMBA, 0.2, -0.45, " | ".join(f"{pair} . {pair} {pair} . . {pair} ." for pair in [
            *["B3+G4", "C4+E4", "A3+F#4", "B3+D4"] * 2, "B3+E4", "C4+G4", "C4+E4", "A3+D4"])),
        Part(BASS, 0.45, 0, " | ".join(f"{root} - . {root} {fifth} - {root} ." for root, fifth in [
            *[("G2", "D3"), ("C3", "G2"), ("D3", "A2"), ("G2", "D3")] * 2,
            ("E2", "B2"), ("C3", "G2"), ("A2", "E2"), ("D3", "A2")])),
        Part(drum, 0.3, 0.35, "G2 . D3 . G2 . D3 G3"),
        Part(SHAKER, 0.12, -0.2, "C4 C4 C4 C4"),
    ]),
    "rune": Piece(12, 2.6, [  # D minor: a slow waltz for horn, harp, strings and frame drum.
        Part(HORN, 0.22, 0.15, """
            D4 - - - A4 - | A4 - G4 F4 E4 - | F4 - - - D4 - | E4 - - - C4 - | D4 - F4 - A4 -
            | D5 - - - C5 Bb4 | A4 - - - F4 - | G4 - - - . . | Bb4 - - A4 G4 - | A4 - F4 - D4 -
            | E4 - - F4 E4 - | D4 - - - . ."""),
        Part(HARP, 0.32, -0.4, """
            D3 A4 D5 | A2 C5 E5 | Bb2 F4 D5 | C3 G4 E5 | D3 A4 F5 | Bb2 F4 D5 | F3 A4 C5
            | C3 G4 E5 | G2 Bb4 D5 | D3 A4 F5 | A2 A4 E5 | D3 F4 A4"""),
        Part(STRINGS, 0.07, 0.5, """
            D3+F3 | C3+E3 | D3+F3 | E3+G3 | F3+A3 | F3+Bb3 | F3+A3 | E3+G3 | D3+G3 | D3+F3
            | C3+E3 | D3+A3"""),
        Part(drum, 0.42, 0, "D2 A2 A2"),
    ]),
}
# fmt: on


def frequency(name: str) -> float:
    letter, accidental, octave = re.findall(r"^([A-G])([#b]?)(\d)$", name)[0]
    semitone = "C D EF G A B".index(letter) + {"#": 1, "b": -1, "": 0}[accidental]
    return float(440 * 2 ** (int(octave) - 4 + (semitone - 9) / 12))


def notes(score: str, bars: int, beats_per_bar: int) -> Iterator[tuple[float, float, str]]:
    """Each note's first beat, its length in beats, and its name."""
    written = [bar.split() for bar in score.split("|")]
    for bar in range(bars):
        steps = written[bar % len(written)]
        beats = beats_per_bar / len(steps)
        for index, step in enumerate(steps):
            held = next(n for n, later in enumerate([*steps[index + 1 :], "."], 1) if later != "-")
            for name in step.split("+") if step not in "-." else ():
                yield bar * beats_per_bar + index * beats, held * beats, name


def in_a_room(loop: Samples, seconds: float) -> Samples:
    """The convolution is circular, so the echo of the last bar lies under the first."""
    time = _times(seconds)[:, None]
    echo = np.random.default_rng(2).standard_normal((len(time), 2)) * 0.001 ** (time / seconds)
    echo = signal.sosfilt(signal.butter(1, 3000, fs=RATE, output="sos"), echo, axis=0)
    response = np.fft.rfft(echo / np.linalg.norm(echo, axis=0), len(loop), axis=0)
    wet: Samples = np.fft.irfft(np.fft.rfft(loop, axis=0) * response, len(loop), axis=0)
    return loop + 0.25 * wet


def perform(piece: Piece, beats_per_bar: int, loop_ms: int) -> Samples:
    """A note that rings past the loop's end goes on at its start."""
    loop = np.zeros((loop_ms * RATE // 1000, 2))
    beat = len(loop) / (piece.bars * beats_per_bar)
    for part in piece.parts:
        balance = part.level * np.sqrt([1 - part.pan, 1 + part.pan])
        for start, beats, name in notes(part.score, piece.bars, beats_per_bar):
            sound = part.instrument(frequency(name), beats * beat / RATE)
            lateness, stress = (piece.swing, 0.7) if start % 1 else (0, 1)
            where = (round((start + lateness) * beat) + np.arange(len(sound))) % len(loop)
            loop[where] += stress * np.outer(sound, balance)
    heard = in_a_room(loop, piece.room_seconds)
    return np.asarray(heard * PEAK / np.abs(heard).max())


def encode(samples: Samples) -> bytes:
    file = io.BytesIO()
    quality = {"bitrate_mode": "CONSTANT", "compression_level": COMPRESSION_LEVEL}
    soundfile.write(file, samples, RATE, format="MP3", **quality)
    return file.getvalue()


def compose(game: Path) -> None:
    path = game / "audio-theme.json"
    theme = json.loads(path.read_text("utf-8"))
    piece, bgm = PIECES[theme["theme_id"]], theme["bgm"]
    # Only a multiple of 10 ms is a whole number of samples.
    loop_ms = 10 * round(piece.bars * bgm["beats_per_bar"] * 6000 / bgm["bpm"])
    loop, margin = perform(piece, bgm["beats_per_bar"], loop_ms), MARGIN_MS * RATE // 1000
    music = encode(np.pad(loop, ((margin, margin), (0, 0)), mode="wrap"))
    (game / bgm["url"]).parent.mkdir(parents=True, exist_ok=True)
    (game / bgm["url"]).write_bytes(music)
    digest = hashlib.sha256(music).hexdigest()
    bgm.update(sha256=digest, loop_start_ms=MARGIN_MS, loop_end_ms=MARGIN_MS + loop_ms)
    path.write_text(json.dumps(theme, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    for folder in sys.argv[1:] or sys.exit(__doc__):
        compose(Path(folder))
