"""The logic gate: the theme, each cue once and in step with its phase, and the mute button."""

from collections.abc import Iterator, Mapping, Sequence

from playwitness_contracts.decision import GateResult
from playwitness_contracts.recording import Recording
from playwitness_match3.standard.audio.cues import due, miscued
from playwitness_match3.standard.audio.plays import LOSS, PRESSES, first_level, journals
from playwitness_match3.standard.audio.readings import Journal
from playwitness_match3.standard.audio.results import judged
from playwitness_match3.standard.audio.theme import THEME_FILE, Match3AudioTheme
from playwitness_match3.standard.outcomes import doubt

MAX_LAG_MS = 50
"""Between a phase and its cue."""
MIN_BUTTON_PX = 44
NO_DIRECTOR = "The game does not start the kit's producer, timeline and audio director as it loads."


def logic_gate(theme: Match3AudioTheme, plays: Mapping[str, Recording]) -> GateResult:
    read = {name: [each for each in journals(run) if each] for name, run in plays.items()}
    if any(len(read[name]) < len(run.samples) for name, run in plays.items()):
        return judged([NO_DIRECTOR])
    ends = [each[-1] for each in read.values()]
    if any(end.is_moving for end in ends):
        return doubt("A play ended during a move, so not all of its cues were due.")
    problems = [problem for end in ends for problem in _cue_problems(theme, end)]
    problems += _mute_problems(theme, read[LOSS][:-1]) if LOSS in read else ()
    if not problems and (unplayed := _unplayed(ends)):
        return doubt(f"No play had {unplayed}, so its cues are unproven.")
    moves, cues = (sum(len(getattr(end, name)) for end in ends) for name in ("moves", "starts"))
    figures = (
        f"{cues} cues in {moves} moves, with the music withheld; theme {theme.theme_hash[:12]}."
    )
    return judged(problems, figures)


def _cue_problems(theme: Match3AudioTheme, end: Journal) -> Iterator[str]:
    if end.director.theme_hash != theme.theme_hash:
        yield f"The director was given another theme than {THEME_FILE}."
    if problem := miscued(end) or _out_of_step(end):
        yield f"{problem} Pass each frame's transitions to the director's consume, as they are."


def _out_of_step(journal: Journal) -> str | None:
    for (index, cue), start in zip(due(journal.moves), journal.starts, strict=True):
        lag_ms = start.page_ms - journal.moves[index].started_at_ms - cue.offset_ms
        if abs(lag_ms) > MAX_LAG_MS:
            when = f"{abs(lag_ms):.0f} ms {'after' if lag_ms > 0 else 'before'}"
            return f"In move {index + 1}, the cue {cue} sounds {when} its phase is shown."
    return None


def _mute_problems(theme: Match3AudioTheme, states: Sequence[Journal]) -> Iterator[str]:
    boot = states[0]
    if min(boot.button.box.width, boot.button.box.height) < MIN_BUTTON_PX or not boot.button.label:
        yield f"The mute button must be at least {MIN_BUTTON_PX} px and have an aria-label."
    for count, (after, state) in enumerate(zip(("loading", *PRESSES), states, strict=True)):
        muted = theme.control.default_muted != bool(count % 2)
        if (state.director.muted, state.button.pressed) != (muted, str(muted).lower()):
            yield f"After {after}, the mute button is not {'pressed' if muted else 'released'}."
            return
        if state.game_state != boot.game_state:
            yield f"The game's state changed with {after} on the mute button."
            return


def _unplayed(ends: Sequence[Journal]) -> str | None:
    moves = [move for end in ends for move in first_level(end)]
    played = {
        "a win": any(move.ending == "win" for move in moves),
        "an invalid swap": any(move.rounds == 0 for move in moves),
        "a loss by invalid swaps": any(move.ending == "lose" for move in moves),
        "a cascade": any(move.rounds > 1 for move in moves),
    }
    return next((what for what, happened in played.items() if not happened), None)
