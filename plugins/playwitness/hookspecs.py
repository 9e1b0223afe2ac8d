"""What a plugin can contribute. The built-in profiles, actor and judges come the same way.

A plugin is a module or object with `@hookimpl` functions, named in the `playwitness` entry-point
group or in the `plugins` setting. No hook sets an outcome.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import pluggy

if TYPE_CHECKING:
    from playwitness.actors.scout import Plan, Scout
    from playwitness.vision.pictures import Pictures
    from playwitness_contracts.judging import JudgePackage, JudgeResult

hookspec = pluggy.HookspecMarker("playwitness")
hookimpl = pluggy.HookimplMarker("playwitness")


class Actor(Protocol):
    """Chooses what to play. Nothing that it sees or says is evidence."""

    name: str

    def plan(self, scout: Scout) -> Plan:
        """Try what it likes in throwaway pages, then hand over the actions of the sealed roll."""


class Judge(Protocol):
    """Confirms or refuses each nominated obligation. It never sees the other judge."""

    name: str

    def judge(self, package: JudgePackage, pictures: Pictures, seed: int) -> JudgeResult: ...


class Gate(Protocol):
    """A further condition for accepting. `verify` runs it again, so it may read only evidence."""

    name: str

    def check(self, package: JudgePackage, pictures: Pictures) -> str | None:
        """Return why this roll must not be accepted, or None."""


@hookspec
def playwitness_profiles() -> Iterable[Path]:  # type: ignore[empty-body]
    """Return profile TOML files. Called once, when the registry is built."""


@hookspec
def playwitness_actors() -> Iterable[Actor]:  # type: ignore[empty-body]
    """Return actors that `--actor` can name. Called when a run picks its actor."""


@hookspec
def playwitness_judges() -> Iterable[Judge]:  # type: ignore[empty-body]
    """Return judges that `--judge` can name. Called when a run picks its judges."""


@hookspec
def playwitness_gates(profile_id: str) -> Iterable[Gate]:  # type: ignore[empty-body]
    """Return the gates for this profile. Called for each roll that passes the floor gates."""
