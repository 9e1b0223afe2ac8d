"""Plays only the side runs that the audio gates ask for, after a win found without any verdict."""

import json
from functools import partial
from types import SimpleNamespace

from playwitness.browser.sampling import Study
from playwitness.browser.stage import Stage
from playwitness.collecting.side_runs import play_side_runs
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import Case
from playwitness_contracts.actions import Tap, Wait
from playwitness_contracts.recording import MOBILE, Moment, Take, VirtualClock
from playwitness_match3.solver import legal_swaps
from playwitness_match3.standard.audio.theme import THEME_FILE
from playwitness_match3.standard.registry import centres
from scripts.sync_kit import GAMES

PEEK = """() => {
  const kit = {};
  window.playwitness_match3 = { register: (name, probe) => (kit[name] = probe) };
  return () => ({ ...kit.producer.read().state, locked: kit.timeline.read().locked });
}"""


def stage_of(browser, folder, seed=1):
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
    return Stage(browser, Snapshot(files, "index.html"), VirtualClock(), seed=seed, viewport=MOBILE)


def win(stage):
    """A recording of the level, played by the longest run on each board."""
    moments = [Moment(-1, 0, False), *(Moment(n, 590, False) for n in range(99))]
    with stage.open(capture=False, study=Study(probe=PEEK, moments=moments)) as session:
        act = partial(session.act, capture=False)
        while True:
            state = json.loads(session.recording().samples[-1].reading)
            if state["locked"]:
                act(Wait())
            elif state["pending_terminal"]:
                return session.recording()
            else:
                kinds = [[piece["kind_token"] for piece in row] for row in state["board"]]
                best = max(legal_swaps(kinds), key=lambda s: sum(len(r.cells) for r in s.new_runs))
                for row, column in best.pair:
                    act(Tap(**centres()[8 * row + column]))


def case_of(stage, roll, side_runs=None, candidates=()):
    take = Take(recording=roll, side_runs=side_runs or {})
    reading = SimpleNamespace(take=take, candidates=candidates)
    return Case(reading, None, stage.pictures, {THEME_FILE: stage.snapshot.read(THEME_FILE)})


def played(stage, case, gates, only=None):
    """The case with all that the gates want, or with those of the runs named in `only`."""
    take = case.reading.take
    wanted = {n: run for n, run in gates.side_runs(case).items() if only is None or n in only}
    if not (new := {name: run for name, run in wanted.items() if name not in take.side_runs}):
        return case
    side_runs = take.side_runs | play_side_runs(stage, new)
    return played(stage, case_of(stage, take.recording, side_runs), gates, only)


def results(gates, case):
    return {result.gate: result for result in gates.check(case, {})}


def theme_with(path, value):
    """The gem game's theme with one field changed."""
    theme = json.loads((GAMES[0] / THEME_FILE).read_bytes())
    table, _, key = path.rpartition(".")
    (theme[table] if table else theme)[key] = value
    return theme


WRONG_THEMES = [
    ("theme_id", "Gem"),
    ("bgm.url", "./assets/audio/../gem.mp3"),
    ("bgm.url", "./assets/audio/gem.mp3?v=2"),
    ("bgm.sha256", "abc"),
    ("bgm.bpm", 121),
    ("bgm.bpm", "104"),
    ("bgm.beats_per_bar", 5),
    ("bgm.loop_start_ms", 30_000),
    ("bgm.gain_db", -5),
    ("cue.root_hz", 100),
    ("cue.scale_semitones", []),
    ("cue.scale_semitones", [0, 4, 4]),
    ("cue.scale_semitones", [0, 12]),
    ("cue.scale_semitones", [0, 2.5]),
    ("cue.tone_waveform", "noise"),
    ("cue.sfx_gain_db", 0),
    ("cue.tail_ms", 451),
    ("cue.volume", 1),
    ("control.default_muted", "no"),
]
