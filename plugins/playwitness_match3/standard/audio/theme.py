"""`audio-theme.json`. The host checks it for itself, by the same ranges as the kit."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from playwitness.proof.mistakes import causes, is_unknown_key, key_advice
from playwitness_contracts.base import Hash, Record, canonical_json
from playwitness_match3.standard.registry import kit_hash

THEME_FILE = "audio-theme.json"

Waveform = Literal["sine", "triangle", "square", "sawtooth"]
LoopPoint = Annotated[float, Field(ge=0, le=32_000)]
Semitone = Annotated[float, Field(ge=0, le=11, multiple_of=1)]
"""To the kit, 2.0 is a whole number too."""


class _Strict(Record):
    model_config = ConfigDict(strict=True)


class Music(_Strict):
    url: Annotated[str, Field(pattern=r"^\./assets/audio/[A-Za-z0-9_-]{1,64}\.mp3$")]
    sha256: Hash
    bpm: Annotated[float, Field(ge=80, le=120)]
    beats_per_bar: Literal[3, 4]
    loop_start_ms: LoopPoint
    loop_end_ms: LoopPoint
    gain_db: Annotated[float, Field(ge=-24, le=-6)]

    @model_validator(mode="after")
    def _loop_has_a_length(self) -> Self:
        if self.loop_start_ms >= self.loop_end_ms:
            raise ValueError("loop_start_ms must be less than loop_end_ms")
        return self


class Voice(_Strict):
    root_hz: Annotated[float, Field(ge=110, le=880)]
    scale_semitones: Annotated[tuple[Semitone, ...], Field(min_length=1)]
    tone_waveform: Waveform
    accent_waveform: Waveform
    sfx_gain_db: Annotated[float, Field(ge=-12, le=-1)]
    tail_ms: Annotated[float, Field(ge=200, le=450)]

    @model_validator(mode="after")
    def _scale_ascends(self) -> Self:
        if list(self.scale_semitones) != sorted(set(self.scale_semitones)):
            raise ValueError("scale_semitones must ascend")
        return self


class Control(_Strict):
    default_muted: bool


class Match3AudioTheme(_Strict):
    theme_id: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,32}$")]
    bgm: Music
    cue: Voice
    control: Control

    @property
    def theme_hash(self) -> str:
        return kit_hash("match3-audio-theme", canonical_json(self).decode())


def read_theme(data: bytes | None) -> Match3AudioTheme | str:
    """The theme, or what is wrong with it."""
    if data is None:
        return f"The game has no {THEME_FILE}."
    try:
        return Match3AudioTheme.model_validate_json(data.decode("utf-8-sig", "replace"))
    except ValidationError as error:
        first = causes(error)[0]
        where = " ".join(filter(None, (THEME_FILE, ".".join(map(str, first["loc"])))))
        if is_unknown_key(first):
            return f"{where} is not a known key. {key_advice(Match3AudioTheme, first['loc'])}"
        return f"{where}: {first['msg'].removeprefix('Value error, ')}."
