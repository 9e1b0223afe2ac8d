"""Loads the plugins, ours and the user's alike, and hands out what they contribute."""

import importlib
import inspect
import runpy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import entry_points
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import pluggy

from playwitness import hookspecs
from playwitness.hookspecs import Actor, Gate, Judge
from playwitness.proof.registry import Registry, load_profile
from playwitness_contracts.verdict import TesterError

PROJECT = "playwitness"
BUILT_IN = ("playwitness.actors", "playwitness.judges")
"""The built-in profiles come by entry point, so that the core never names them."""

Named = TypeVar("Named", Actor, Judge)


class Plugins:
    """`extra` names further plugins, as modules or `.py` files; `profiles` are TOML files."""

    def __init__(self, extra: Sequence[str] = (), profiles: Sequence[Path] = ()) -> None:
        self._profiles = tuple(profiles)
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(hookspecs)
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
        return Registry([load_profile(Path(path)) for path in paths])

    def actor(self, name: str) -> Actor:
        actors: list[Actor] = self._contributed("playwitness_actors")
        return _named("actor", name, actors)

    def judge(self, name: str) -> Judge:
        judges: list[Judge] = self._contributed("playwitness_judges")
        return _named("judge", name, judges)

    def gates(self, profile_id: str) -> tuple[Gate, ...]:
        """By name, so that evidence does not depend on the order in which plugins loaded."""
        gates = self._contributed("playwitness_gates", profile_id=profile_id)
        return tuple(sorted(gates, key=lambda gate: gate.name))

    def _register(self, name: str, plugin: object) -> None:
        self._manager.register(plugin, name)
        self._manager.check_pending()
        for hook, _ in inspect.getmembers(plugin, inspect.isroutine):
            marked = self._manager.parse_hookimpl_opts(plugin, hook) is not None
            if hook.startswith(f"{PROJECT}_") and not marked:
                raise TypeError(f"{hook} needs the @hookimpl decorator")

    def _contributed(self, hook: str, **arguments: str) -> list[Any]:
        with _blaming(f"A plugin's {hook}"):
            return list(chain.from_iterable(getattr(self._manager.hook, hook)(**arguments)))


def _load(name: str) -> object:
    if name.endswith(".py"):
        return SimpleNamespace(**runpy.run_path(name))
    return importlib.import_module(name)


def _named(kind: str, name: str, offered: Sequence[Named]) -> Named:
    matches = [each for each in offered if each.name == name]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise TesterError("registry_error", f"Two plugins offer the {kind} {name!r}. Rename one.")
    known = ", ".join(sorted(each.name for each in offered))
    raise TesterError("registry_error", f"There is no {kind} {name!r}. Choose from: {known}.")


@contextmanager
def _blaming(who: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = f"{who} cannot be used: {type(error).__name__}: {error}"
        raise TesterError("registry_error", reason) from error
