"""How a batch uses xdist's workers."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import pytest
from xdist.scheduler import WorkStealingScheduling

from playwitness.harness.naming import argument_paths, holds_tests
from playwitness.intake.errors import UsageError

OVERRIDABLE = ("sealed_browser", "virtual_clock", "judges")
WORKERS_PER_GAME = 3
"""How many workers may die on one game before it is recorded as a tester error."""
RESTARTS = 8
"""How many workers in a row may die while starting, before the batch gives up."""


def steal_work(config: pytest.Config, games: int, is_undecided: Callable[[str], bool]) -> None:
    """One game takes a second and the next a minute, so shares dealt out ahead end unevenly."""
    if not config.getoption("tx", None):
        return
    if config.known_args_namespace.dist == "no":
        config.option.dist = "worksteal"
    if config.option.maxworkerrestart is None:
        config.option.maxworkerrestart = RESTARTS + games * WORKERS_PER_GAME
    config.pluginmanager.register(_Deaths(config, is_undecided))


class _Deaths:
    """A worker's death costs its game nothing, unless it keeps happening."""

    def __init__(self, config: pytest.Config, is_undecided: Callable[[str], bool]) -> None:
        self._is_undecided = is_undecided
        self._restarts = int(config.option.maxworkerrestart)
        self._deaths = 0
        self._on_test = Counter[str]()
        self._ready: set[object] = set()
        self._stillborn = 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> object:
        return (
            _Scheduling(config, log, self._may_retry) if config.option.dist == "worksteal" else None
        )

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, node: object) -> None:
        self._ready.add(node)
        self._stillborn = 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object, error: object) -> None:
        self._deaths += error is not None
        self._stillborn += error is not None and node not in self._ready
        if self._stillborn > RESTARTS:
            reason = f"{self._stillborn} workers in a row died while starting: {error}"
            pytest.exit(reason, pytest.ExitCode.INTERNAL_ERROR)

    def _may_retry(self, nodeid: str) -> bool:
        self._on_test[nodeid] += 1
        is_replaced = self._deaths <= self._restarts
        return (
            is_replaced and self._on_test[nodeid] < WORKERS_PER_GAME and self._is_undecided(nodeid)
        )


class _Scheduling(WorkStealingScheduling):  # type: ignore[misc]
    """A test that is tried again is never reported as crashed, so each game shows once."""

    def __init__(self, config: pytest.Config, log: Any, may_retry: Callable[[str], bool]) -> None:
        super().__init__(config, log)
        self._may_retry = may_retry

    def remove_node(self, node: Any) -> str | None:
        crashed: str | None = super().remove_node(node)
        if crashed and self._may_retry(crashed):
            self.mark_test_pending(crashed)
            return None
        return crashed

    def check_schedule(self) -> None:
        with suppress(OSError):  # The worker that was sent to has died, as xdist will hear next.
            super().check_schedule()


def has_remote_workers(config: pytest.Config) -> bool:
    specs = (spec.rpartition("*")[2] for spec in config.getoption("tx", None) or ())
    return any(not spec.startswith("popen") or "//chdir=" in spec for spec in specs)


def refuse_what_cannot_travel(config: pytest.Config) -> None:
    """Left behind in silence, a test would seem to pass, and an override to have applied."""
    advice = "Remote workers run only the built-in test. Use -n, or --game-shard on each machine."
    for path in argument_paths(config.args, config.invocation_params.dir):
        if holds_tests(path):
            raise UsageError(f"{path} holds tests of your own. {advice}")
    for name, plugin in config.pluginmanager.list_name_plugin():
        is_conftest = isinstance(plugin, ModuleType) and name.endswith("conftest.py")
        if is_conftest and (own := [each for each in OVERRIDABLE if hasattr(plugin, each)]):
            raise UsageError(f"{name} overrides the fixture {own[0]}. {advice}")
