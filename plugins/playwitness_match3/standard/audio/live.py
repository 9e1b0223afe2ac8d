"""The live gate: what really reached the loudspeaker, by the audio clock.

Sound that must not be there is a defect whatever the load, since a busy machine makes none.
Sound that is missing is a defect only if the page was never kept waiting.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from playwitness_contracts.decision import GateResult
from playwitness_match3.standard.audio.cues import Cue, due, miscued
from playwitness_match3.standard.audio.plays import MUTE_SECONDS, MUTED_MOVE, RESTORE_SECONDS
from playwitness_match3.standard.audio.readings import Ear, Hearing, Level, Mark, Move, Start
from playwitness_match3.standard.audio.results import judged
from playwitness_match3.standard.outcomes import doubt

SILENT_DB = -60
ONSET_RISE_DB = 12
ONSET_MIN_DB = -45
ONSET_OVER_MUSIC_DB = 3
"""The music's own notes also rise 12 dB over its floor. Only a cue peaks above all of it."""
ONSET_SECONDS = 0.034 + 0.047 + 0.018
"""The tolerance, then the meter's window filling, then its second frame."""
MIN_MOVES_HEARD = 0.9
MAX_STALL_MS = 50
"""Three frames. On an idle machine the page waits for less than one."""


class Heard(NamedTuple):
    move: int
    cue: Cue
    start: Start
    has_onset: bool


class Play(NamedTuple):
    hearing: Hearing
    planned: Sequence[Move]
    seconds: float


def live_gate(plays: Mapping[str, Play], music_peak_db: float) -> GateResult:
    hearings = [play.hearing for play in plays.values()]
    if unwanted := [problem for hearing in hearings for problem in _unwanted(hearing)]:
        return judged(unwanted)
    if why := next(filter(None, map(_doubt, plays.values())), None):
        return doubt(f"The live audit could not tell: {why}")
    missing = [problem for hearing in hearings for problem in _missing(hearing)]
    heard = [] if missing else [onsets(hearing, music_peak_db) for hearing in hearings]
    missing += _unheard(heard)
    if missing and (stall_ms := max(each.stall_ms for each in hearings)) > MAX_STALL_MS:
        busy = f"the machine kept the page waiting for {stall_ms:.0f} ms"
        return doubt(f"The live audit could not tell, as {busy}. {missing[0]}")
    cues = [cue.has_onset for each in heard for cue in each]
    seconds = sum(play.seconds for play in plays.values())
    figures = f"{sum(cues)} of {len(cues)} cues were heard to start, in {seconds:.1f} s of play."
    return judged(missing, figures if cues else "")


def onsets(hearing: Hearing, music_peak_db: float) -> list[Heard]:
    """For each cue that was not muted. The cues must be those that were due."""
    assert hearing.journal
    muted = MUTED_MOVE if _mark(hearing, "muted") else None
    return [
        Heard(move, cue, start, _has_onset(hearing.ears[start.context], start, music_peak_db))
        for (move, cue), start in zip(
            due(hearing.journal.moves), hearing.journal.starts, strict=True
        )
        if move != muted
    ]


def _has_onset(ear: Ear, start: Start, music_peak_db: float) -> bool:
    before = ear.between(start.earliest - 1, start.earliest)
    floor_db = min((frame.rms_db for frame in before), default=0)
    loud = [
        frame.rms_db >= floor_db + ONSET_RISE_DB
        and frame.rms_db > ONSET_MIN_DB
        and frame.peak_db > music_peak_db + ONSET_OVER_MUSIC_DB
        for frame in ear.frames
        if start.earliest < frame.ended <= start.latest + ONSET_SECONDS
    ]
    return any(map(all, pairwise(loud)))


def _unwanted(hearing: Hearing) -> Iterator[str]:
    if any(ear.is_early for ear in hearing.ears):
        idle = hearing.marks[0].ended
        frames = [
            f for ear, end in zip(hearing.ears, idle, strict=False) for f in ear.between(-1, end)
        ]
        peak = _peak(frames)
        what = f"sounds at {peak:.0f} dBFS" if peak > SILENT_DB else "builds an audio graph"
        yield f"The game {what} before the first gesture. Leave all sound to the director."
    for way in hearing.bypasses:
        yield f"The game plays sound through {way}, which the director cannot mute."
    if not hearing.gave_up and (peak := _peak(_while_muted(hearing))) > SILENT_DB:
        yield (
            f"Mute does not silence the game: {peak:.0f} dBFS is still heard "
            f"{MUTE_SECONDS * 1000:.0f} ms after it. Leave all sound to the director."
        )


def _doubt(play: Play) -> str | None:
    hearing = play.hearing
    if hearing.gave_up or not hearing.journal:
        return f"it waited in vain for {hearing.gave_up}. Is the machine overloaded?"
    if hearing.has_unheard:
        return "the page has a video with sound or a frame of another origin, which it cannot hear."
    if _outline(hearing.journal.moves) != _outline(play.planned):
        return "the same taps made other moves than on the virtual clock."
    if _mark(hearing, "muted") and play.planned[MUTED_MOVE].ending:
        return "the level is lost in one move, which is too few to hear both mute and the loss."
    if _mark(hearing, "muted") and not _while_muted(hearing):
        return "the meter reported nothing while the game was muted."
    if hearing.journal.director.load_state != "playing":
        return "the music, which had loaded offline, did not load."
    return None


def _missing(hearing: Hearing) -> Iterator[str]:
    assert hearing.journal
    if problem := miscued(hearing.journal):
        yield problem
    if any(start.context < 0 for start in hearing.journal.starts):
        yield "The cues are played into a context that reaches no loudspeaker."
    for name, after in (("music", "it was decoded"), ("restored", "mute was released")):
        if (mark := _mark(hearing, name)) and _peak(_after(hearing, mark)) <= SILENT_DB:
            yield f"No music is heard within {RESTORE_SECONDS * 1000:.0f} ms after {after}."
    loops = {mark.loops for mark in hearing.marks[1:]}
    if [len(each) for each in loops] != [1] or hearing.journal.director.graph_generation != 1:
        yield "The music is not one source in one graph from start to end."


def _unheard(plays: Sequence[Sequence[Heard]]) -> Iterator[str]:
    moves: dict[tuple[int, int], bool] = {}
    for index, heard in enumerate(plays):
        for each in heard:
            moves[index, each.move] = moves.get((index, each.move), False) or each.has_onset
            if each.cue.kind in ("win", "lose") and not each.has_onset:
                yield f"The cue {each.cue} is not heard over the music."
    if sum(moves.values()) < MIN_MOVES_HEARD * len(moves):
        yield f"Only {sum(moves.values())} of {len(moves)} moves are heard over the music."


def _while_muted(hearing: Hearing) -> list[Level]:
    """Up to the last stop before the button is pressed again. A context made since counts whole."""
    for muted, last in pairwise(hearing.marks):
        if muted.name == "muted":
            silent_from = [time + MUTE_SECONDS for time in muted.began] + [-1.0] * len(last.ended)
            spans = zip(hearing.ears, silent_from, last.ended, strict=False)
            return [frame for ear, began, ended in spans for frame in ear.between(began, ended)]
    return []


def _after(hearing: Hearing, mark: Mark) -> list[Level]:
    spans = zip(hearing.ears, mark.began, strict=False)
    return [frame for ear, began in spans for frame in ear.between(began, began + RESTORE_SECONDS)]


def _mark(hearing: Hearing, name: str) -> Mark | None:
    return next((mark for mark in hearing.marks if mark.name == name), None)


def _peak(frames: Sequence[Level]) -> float:
    return max((frame.peak_db for frame in frames), default=SILENT_DB)


def _outline(moves: Sequence[Move]) -> list[Move]:
    return [move.model_copy(update={"started_at_ms": 0}) for move in moves]
