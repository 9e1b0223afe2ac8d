"""The live gate on levels made by hand: onsets, mute, and what a busy machine may change."""

import numpy as np
import pytest

from playwitness_match3.standard.audio.live import Play, live_gate
from playwitness_match3.standard.audio.readings import Hearing

MUSIC_PEAK_DB = -17
CUES = {1.2: "swap", 1.38: "rollback", 3.0: "swap", 3.18: "rollback", 3.36: "lose"}
MUTED, RESTORED = 1.0, 2.0
BOX = {"x": 0, "y": 0, "width": 44, "height": 44}


def hearing(*, lag=0.0, cue_db=-6, silent=(MUTED + 0.04, RESTORED), skipped=(), **changes):
    def level(began, ended):
        if silent[0] <= began and ended <= silent[1]:
            return began, ended, -120, -120
        is_cue = any(0 < ended - at - lag < 0.12 for at in CUES if CUES[at] not in skipped)
        return (began, ended, cue_db - 6, cue_db) if is_cue else (began, ended, -40, MUSIC_PEAK_DB)

    stops = [("idle", 0, 0), ("music", 0.2, 0.9), ("muted", MUTED, 1.1), ("settled", 1.7, 1.9)]
    stops += [("restored", RESTORED, 2.5), ("settled", 3.5, 3.7)]
    move = {"pair": [[0, 0], [0, 1]], "rounds": 0, "kinds": [], "started_at_ms": 0}
    receipts = [{"cue_kind": kind, "pitch_semitones": 0} for kind in CUES.values()]
    director = {"theme_hash": "", "muted": False, "load_state": "playing", "graph_generation": 1}
    journal = {
        **{"canvas": BOX, "moves_left": 0, "is_moving": False, "game_state": ""},
        "button": {"box": BOX, "label": "Mute", "pressed": "false"},
        "director": {**director, "receipts": receipts},
        "moves": [{**move, "ending": ending} for ending in (None, "lose")],
        "starts": [{"context": 0, "earliest": at, "latest": at, "page_ms": 0} for at in CUES],
    }
    frames = [level(end - 0.0464, end) for end in np.arange(0, 3.8, 0.0174).tolist()]
    reading = {
        **{"stall_ms": 5, "gave_up": None, "bypasses": [], "has_unheard": False},
        "marks": [{"name": n, "began": [a], "ended": [b], "loops": ["bgm-1"]} for n, a, b in stops],
        "journal": journal,
        "ears": [{"frames": frames, "is_early": False}],
    }
    return Hearing.model_validate(reading | changes)


def gate(**changes):
    return live_gate({"loss": Play(hearing(**changes), hearing().journal.moves, 4)}, MUSIC_PEAK_DB)


@pytest.mark.parametrize("stall_ms", [5, 5000])
def test_what_was_heard_passes_however_busy_the_machine(stall_ms):
    result = gate(lag=0.03, stall_ms=stall_ms)
    assert result.passed
    assert result.reason.startswith("3 of 3 cues")


MISSING = {
    "The cue lose is not heard": {"skipped": ["lose"]},
    "The cue lose is not heard over": {"lag": 0.15, "skipped": ["rollback"]},
    "The cue lose is not heard over the music": {"cue_db": MUSIC_PEAK_DB},
    "No music is heard within 500 ms after mute was released": {"silent": (1.04, 2.9)},
}


@pytest.mark.parametrize("reason", MISSING)
def test_missing_sound_is_a_defect_only_on_a_calm_machine(reason):
    calm, busy = gate(**MISSING[reason]), gate(**MISSING[reason], stall_ms=80)
    assert calm.defect == "play"
    assert calm.reason.startswith(reason)
    assert (busy.passed, busy.defect, busy.is_doubt) == (False, None, True)


@pytest.mark.parametrize(
    "changes", [{"gave_up": "the move"}, {"has_unheard": True}, {"journal": None}], ids=str
)
def test_a_play_that_was_not_heard_whole_is_a_doubt(changes):
    result = gate(**changes)
    assert (result.passed, result.defect, result.is_doubt) == (False, None, True)


def test_mute_has_100_ms_to_take_effect():
    assert gate(silent=(MUTED + 0.095, RESTORED)).passed
    assert gate(silent=(MUTED + 0.13, RESTORED)).reason.startswith("Mute does not silence")


def test_sound_that_passes_no_context_is_a_defect():
    result = gate(bypasses=["an audio element"])
    assert result.defect == "play"
    assert "through an audio element" in result.reason
