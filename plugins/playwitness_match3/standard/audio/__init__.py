"""The audio gates of `match3-standard`. They need the `audio` extra, which loads only here."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from playwitness_contracts.verdict import TesterError
from playwitness_match3.settings import TABLE, Match3Settings

if TYPE_CHECKING:
    from playwitness.evidence.folder import Evidence
    from playwitness.hookspecs import Figure, GateSet
    from playwitness_contracts.request import AcceptanceRequest


def gate_sets(request: AcceptanceRequest, earlier: Sequence[GateSet] = ()) -> list[GateSet]:
    """The live audit is played only if the other audio gates pass, and the `earlier` sets too."""
    try:
        import_module("scipy")
        import_module("soundfile")
    except ImportError as error:
        raise TesterError(
            "environment_error",
            f"The audio gates need to decode and analyse music ({error}). "
            "Install what they need with: pip install 'playwitness[audio]'",
        ) from error
    from playwitness_match3.standard.audio.gates import LiveGate, OfflineGates

    offline = OfflineGates()
    if not Match3Settings.model_validate(request.plugin_settings.get(TABLE, {})).live_audio:
        return [offline]
    return [offline, LiveGate((offline, *earlier))]


def figures(evidence: Evidence) -> list[Figure]:
    from playwitness.review.rolls import deciding_roll
    from playwitness_match3.standard.audio.plots import audio_figures
    from playwitness_match3.standard.audio.theme import THEME_FILE, read_theme

    if not ((played := deciding_roll(evidence)) and evidence.snapshot):
        return []
    path = PurePosixPath(evidence.playtest.request.home, THEME_FILE).as_posix()
    theme = read_theme(evidence.snapshot.read(path))
    return [] if isinstance(theme, str) else list(audio_figures(theme, played[1].side_runs))
