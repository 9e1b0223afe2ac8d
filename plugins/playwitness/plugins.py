"""Loads the plugins, ours and the user's alike, and hands out what they contribute."""

import importlib
import inspect
import runpy
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import entry_points
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pluggy

from playwitness import hookspecs
from playwitness.hookspecs import (
    Actor,
    Case,
    CompoundMoves,
    Figure,
    Gate,
    GateSet,
    Judge,
    ModelJudge,
    Witness,
    hookimpl,
)
from playwitness.proof.registry import Registry, load_profiles
from playwitness.proof.required import resolve
from playwitness_contracts.base import Record
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import Finding, TesterError

if TYPE_CHECKING:
    from playwitness.actors.scout import Trial
    from playwitness.assessment import Assessor
    from playwitness.evidence.folder import Evidence
    from playwitness.evidence.snapshot import Snapshot
    from playwitness.judges.panel import Panel
    from playwitness.vision.pictures import Pictures

PROJECT = "playwitness"
BUILT_IN = ("playwitness.actors", "playwitness.judges")
"""The built-in profiles come by entry point, so that the core never names them."""

DEFAULT_ACTOR = AcceptanceRequest.model_fields["actor"].default


class Plugins:
    """`extra` names further plugins, as modules or `.py` files; `profiles` are TOML files."""

    def __init__(
        self, extra: Sequence[str] = (), profiles: Sequence[Path] = (), models: Collection[str] = ()
    ) -> None:
        self._profiles = tuple(profiles)
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(hookspecs)
        if models:
            self._register("models", _Models(models))
        for point in entry_points(group=PROJECT):
            with _blaming(f"The plugin {point.value}"):
                self._register(point.value, point.load())
        for name in (*BUILT_IN, *extra):
            if not self._manager.has_plugin(name):
                with _blaming(f"The plugin {name}"):
                    self._register(name, _load(name))

    @cached_property
    def registry(self) -> Registry:
        paths = [*self._contributed("playwitness_profiles"), *self._profiles]
        return Registry(load_profiles(map(Path, paths)))

    @property
    def tables(self) -> dict[str, type[Record]]:
        """The records that the tables of `plugin_settings` must fit."""
        with _blaming("A plugin's playwitness_settings"):
            offered = self._manager.hook.playwitness_settings()
        return {name: shape for each in offered for name, shape in each.items()}

    def actor(self, name: str) -> Actor:
        actors: list[Actor] = self._contributed("playwitness_actors")
        return _named("actor", name, actors)

    def player(self, request: AcceptanceRequest) -> Actor:
        """An actor that the caller named prevails over any solver."""
        solver: Actor | None = None
        if request.solver == "enforce" and request.actor == DEFAULT_ACTOR:
            with _blaming("A plugin's playwitness_solver"):
                solver = self._manager.hook.playwitness_solver(request=request)
        first = solver or self.actor(request.actor)
        from playwitness.actors.model import ModelActor, Takeover

        if isinstance(first, ModelActor):
            first = ModelActor(first.name, self.compound_moves(request))
        if request.fallback_actor is None:
            return first
        return Takeover(first, request.fallback_actor, self.compound_moves(request))

    def compound_moves(self, request: AcceptanceRequest) -> CompoundMoves | None:
        """For a model actor. They are a plugin's solver at work, so they too need `enforce`."""
        moves: CompoundMoves | None = None
        if request.solver == "enforce":
            with _blaming("A plugin's playwitness_compound_moves"):
                moves = self._manager.hook.playwitness_compound_moves(request=request)
        return moves

    def guess(self, trial: Trial) -> str | None:
        from playwitness.actors.scout import Broke

        # The game may fail while a plugin tries it out, which is no fault of the plugin's.
        with _blaming("A plugin's playwitness_guess", but_for=(Broke,)):
            profile_id: str | None = self._manager.hook.playwitness_guess(trial=trial)
        return profile_id

    def judge(self, name: str) -> Judge | ModelJudge:
        judges: list[Judge | ModelJudge] = self._contributed("playwitness_judges")
        return _named("judge", name, judges)

    def gates(self, profile_id: str, interaction_id: str | None = None) -> tuple[Gate, ...]:
        """By name, so that evidence does not depend on the order in which plugins loaded."""
        gates = self._contributed(
            "playwitness_gates", profile_id=profile_id, interaction_id=interaction_id
        )
        return tuple(sorted(gates, key=lambda gate: gate.name))

    def gate_sets(self, request: AcceptanceRequest) -> tuple[GateSet, ...]:
        sets = self._contributed("playwitness_gate_sets", request=request)
        return tuple(sorted(sets, key=lambda each: tuple(each.names)))

    def witnesses(self, profile_id: str) -> tuple[Witness, ...]:
        return tuple(self._contributed("playwitness_witnesses", profile_id=profile_id))

    def assessor(
        self,
        run_id: str,
        request: AcceptanceRequest,
        registry: Registry,
        panel: Panel,
        pictures: Pictures,
        snapshot: Snapshot,
    ) -> Assessor:
        """With the gates and witnesses that the request's profile is due."""
        from playwitness.assessment import Assessor
        from playwitness.gating import Gating

        resolution = resolve(request, registry)
        profile_id = resolution.proof_profile_id
        gates, witnesses = (
            self.gates(profile_id, request.interaction_id),
            self.witnesses(profile_id),
        )
        gating = Gating(request, self.gate_sets(request), snapshot, self.findings)
        return Assessor(
            run_id, request, registry, resolution, panel, gates, pictures, witnesses, gating
        )

    def feedback(self, evidence: Evidence) -> list[str]:
        return self._contributed("playwitness_feedback", evidence=evidence)

    def findings(self, case: Case) -> list[Finding]:
        return self._contributed("playwitness_findings", case=case)

    def figures(self, evidence: Evidence) -> list[Figure]:
        return self._contributed("playwitness_figures", evidence=evidence)

    def audit(self, evidence: Evidence) -> dict[str, str]:
        if evidence.playtest.request.solver == "off":
            return {}
        with _blaming("A plugin's playwitness_audit"):
            offered = self._manager.hook.playwitness_audit(evidence=evidence)
        return {Path(name).name: text for files in offered for name, text in files.items()}

    def _register(self, name: str, plugin: object) -> None:
        self._manager.register(plugin, name)
        self._manager.check_pending()
        for hook, _ in inspect.getmembers(plugin, inspect.isroutine):
            marked = self._manager.parse_hookimpl_opts(plugin, hook) is not None
            if hook.startswith(f"{PROJECT}_") and not marked:
                raise TypeError(f"{hook} needs the @hookimpl decorator")

    def _contributed(self, hook: str, **arguments: object) -> list[Any]:
        with _blaming(f"A plugin's {hook}"):
            return list(chain.from_iterable(getattr(self._manager.hook, hook)(**arguments)))


class _Models:
    """Each model in the settings can be the actor or a judge, under its name there."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    @hookimpl
    def playwitness_actors(self) -> list[Actor]:
        from playwitness.actors.model import ModelActor

        return [ModelActor(name) for name in self._names]

    @hookimpl
    def playwitness_judges(self) -> list[ModelJudge]:
        return [ModelJudge(name) for name in self._names]


def _load(name: str) -> object:
    if name.endswith(".py"):
        return SimpleNamespace(**runpy.run_path(name))
    return importlib.import_module(name)


def _named[Named: (Actor, Judge | ModelJudge)](
    kind: str, name: str, offered: Sequence[Named]
) -> Named:
    matches = [each for each in offered if each.name == name]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise TesterError("registry_error", f"Two plugins offer the {kind} {name!r}. Rename one.")
    known = ", ".join(sorted(each.name for each in offered))
    raise TesterError("registry_error", f"There is no {kind} {name!r}. Choose from: {known}.")


@contextmanager
def _blaming(who: str, but_for: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    try:
        yield
    except TesterError:  # Such as the browser's failure under a plugin's guess.
        raise
    except but_for:
        raise
    except Exception as error:
        reason = f"{who} cannot be used: {type(error).__name__}: {error}"
        raise TesterError("registry_error", reason) from error
