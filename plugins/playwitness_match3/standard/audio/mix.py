"""The mix gate: the nine cues over the music, as the kit's own graph renders them offline."""

from collections.abc import Iterator

from playwitness.hookspecs import SideRun
from playwitness_contracts.decision import GateResult
from playwitness_contracts.recording import Moment
from playwitness_match3.standard.audio.cues import Cue, cues_of
from playwitness_match3.standard.audio.readings import Mix, Rehearsal
from playwitness_match3.standard.audio.results import judged
from playwitness_match3.standard.audio.scripts import probe
from playwitness_match3.standard.audio.theme import THEME_FILE, Match3AudioTheme
from playwitness_match3.standard.outcomes import doubt

MIX = "audio-mix"
MAX_FILE_BYTES = 512 * 2**10
WINDOW_MS = 20
SLOT_MS = 900
"""Each cue is first rendered alone, for longer than it lasts. The first slot is the fade-in's."""
NINE = [
    *(Cue(kind, 0, 0) for kind in ("swap", "rollback")),
    *(cue for cue in cues_of(4, None) if cue.kind == "clear"),
    *(Cue(kind, 0, 0) for kind in ("fall", "win", "lose")),
]
MOVE_MS = 1500
"""Then come a winning and a losing move, in which the cues overlap as they do in play."""
MAX_PEAK_DB = -1
MAX_LIMITING_DB = 3
MAX_LIMITED_SHARE = 0.01
OVER_MUSIC_DB = (8, 14)
"""A cue's peak above the music's."""
MIN_FINGERPRINTS = 4


def mix_run(theme: Match3AudioTheme) -> SideRun:
    timed = [(cue, (n + 1) * SLOT_MS) for n, cue in enumerate(NINE)]
    slots = [(at / 1000, (at + SLOT_MS) / 1000) for _, at in timed]
    at = (len(NINE) + 1) * SLOT_MS
    for move in (cues_of(1, "win"), cues_of(0, "lose")):
        timed += [(cue, at + cue.offset_ms) for cue in list(move)[-3:]]
        at += MOVE_MS
    scene = {
        "cues": [{"kind": cue.kind, "pitch": cue.pitch, "at": ms / 1000} for cue, ms in timed],
        "slots": slots,
        "seconds": at / 1000,
        "window_ms": WINDOW_MS,
        "music_url": theme.bgm.url,
        "max_music_bytes": MAX_FILE_BYTES,
    }
    return SideRun((), probe=probe("mix", scene), moments=[Moment(-1, 0, picture=False)])


def mix_gate(rehearsal: Rehearsal) -> GateResult:
    if (mix := rehearsal.mix) is None:
        return doubt(f"The mix could not be rendered. {rehearsal.refusal}")
    if mix.pcm_hashes != mix.pcm_hashes_again:
        return doubt("Two renderings of the same cues differ.")
    above = _above_music(mix)
    figures = (
        f"The mix peaks at {max(mix.before_limiter):.1f} dBFS, and its cues "
        f"{min(above):.1f} to {max(above):.1f} dB above the music."
    )
    return judged(_problems(mix), figures, THEME_FILE)


def _problems(mix: Mix) -> Iterator[str]:
    if (peak := max(mix.before_limiter)) > MAX_PEAK_DB:
        harm = "clips" if peak >= 0 else "leaves no headroom"
        yield (
            f"The mix {harm}: it reaches {peak:+.1f} dBFS before the limiter, and may reach "
            f"{MAX_PEAK_DB}. Lower cue.sfx_gain_db and bgm.gain_db."
        )
    if max(mix.after_limiter) >= 0:
        yield "The mix clips even after the limiter."
    pairs = zip(mix.before_limiter, mix.after_limiter, strict=True)
    limited = sum(before - after > MAX_LIMITING_DB for before, after in pairs)
    if (share := limited / len(mix.after_limiter)) > MAX_LIMITED_SHARE:
        yield f"The limiter takes over {MAX_LIMITING_DB} dB from {share:.1%} of the mix."
    if len(set(mix.pcm_hashes)) < MIN_FINGERPRINTS:
        yield f"The nine cues make fewer than {MIN_FINGERPRINTS} different sounds."
    low, high = OVER_MUSIC_DB
    for cue, above in zip(NINE, _above_music(mix), strict=True):
        if not low <= above <= high:
            yield (
                f"The cue {cue} peaks {above:.1f} dB above the music, not {low} to {high}. "
                "Change cue.sfx_gain_db or bgm.gain_db."
            )
            return


def _above_music(mix: Mix) -> list[float]:
    size = SLOT_MS // WINDOW_MS
    slots = (mix.effects[(n + 1) * size : (n + 2) * size] for n in range(len(NINE)))
    return [max(slot) - max(mix.music) for slot in slots]
