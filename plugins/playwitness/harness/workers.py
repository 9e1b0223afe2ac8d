"""How a batch uses xdist's workers."""

from types import ModuleType

import pytest

from playwitness.harness.naming import argument_paths, holds_tests
from playwitness.intake.errors import UsageError

OVERRIDABLE = ("sealed_browser", "virtual_clock", "judges")
RESTARTS = 8
"""How many workers may die in a batch, and one more for every ten games, before it gives up."""


def steal_work(config: pytest.Config, games: int) -> None:
    """One game takes a second and the next a minute, so shares dealt out ahead end unevenly."""
    if not config.getoption("tx", None):
        return
    if config.known_args_namespace.dist == "no":
        config.option.dist = "worksteal"
    if config.option.maxworkerrestart is None:
        config.option.maxworkerrestart = RESTARTS + games // 10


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
