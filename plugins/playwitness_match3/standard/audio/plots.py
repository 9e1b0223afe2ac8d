"""The audio figures of the evidence page."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from playwitness.hookspecs import Checklist, Figure, Plot
from playwitness_contracts.recording import Recording
from playwitness_match3.standard.audio.cues import due
from playwitness_match3.standard.audio.gates import live_plays, rehearsal_in
from playwitness_match3.standard.audio.mix import MIX
from playwitness_match3.standard.audio.music import Unusable, measure
from playwitness_match3.standard.audio.readings import Hearing
from playwitness_match3.standard.audio.signals import LEVEL_WINDOW, RATE
from playwitness_match3.standard.audio.theme import Match3AudioTheme

FLOOR_DB = -70
"""Silence is drawn here, so that it does not flatten the rest."""
LISTENING = Checklist(
    "Listen to the game",
    (
        "Play for two minutes with the sound on: the music and the cues stay pleasant.",
        "With several themes, a listener who cannot see the games names at least four in five.",
        "Every theme is named by at least one such listener.",
    ),
)


def audio_figures(theme: Match3AudioTheme, played: Mapping[str, Recording]) -> Iterator[Figure]:
    for name, play in live_plays(played).items():
        if play.hearing.ears:
            yield _live_plot(f"Live sound of the {name.removeprefix('audio-')}", play.hearing)
    if MIX in played:
        with suppress(Unusable):  # The music gate says why.
            levels = measure(theme.bgm, rehearsal_in(played).music_file).levels_db.tolist()
            step = LEVEL_WINDOW / RATE
            points = [(n * step, max(db, FLOOR_DB)) for n, db in enumerate(levels * 2)]
            seam = [(len(levels) * step, "seam")]
            yield Plot("The music's loop, twice", "seconds", "dBFS", {"RMS": points}, seam)
    yield LISTENING


def _live_plot(title: str, hearing: Hearing) -> Plot:
    series = {
        f"RMS of context {n}": [(frame.ended, max(frame.rms_db, FLOOR_DB)) for frame in ear.frames]
        for n, ear in enumerate(hearing.ears, 1)
    }
    marks = [
        (m.began[0], m.name) for m in hearing.marks if m.name in ("muted", "restored") and m.began
    ]
    if journal := hearing.journal:
        cues = zip(due(journal.moves), journal.starts, strict=False)
        marks += [(start.earliest, str(cue)) for (_, cue), start in cues]
    return Plot(title, "seconds on the audio clock", "dBFS", series, sorted(marks))
