"""The built-in profiles, contributed through the same hook as anyone else's."""

from pathlib import Path

import pluggy

hookimpl = pluggy.HookimplMarker("playwitness")


@hookimpl
def playwitness_profiles() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.toml"))
