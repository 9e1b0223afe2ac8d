"""A pytest run of the built-in test alone, which no project and no game can configure."""

import os
from pathlib import Path

HARNESS = Path(__file__).parent
BUILT_IN_TEST = "playwitness.harness.item"
PLUGINS = ("playwitness.harness.plugin", "xdist.plugin", "allure_pytest.plugin")
LITTERING = ("cacheprovider", "tmpdir")


def isolate() -> list[str]:
    """Returns pytest's arguments. The rest is in the environment, which workers inherit."""
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # xdist refuses to give a remote worker an argument that is a path all by itself.
    places = [f"--config-file={HARNESS / 'isolation.ini'}", f"--rootdir={HARNESS}"]
    places += [f"--confcutdir={HARNESS}"]
    plugins = [*PLUGINS, *(f"no:{plugin}" for plugin in LITTERING)]
    # pytest's own tracebacks are slow to make, and a reject's is never shown.
    return [
        "--pyargs",
        BUILT_IN_TEST,
        "--tb=native",
        *places,
        *(f"-p{plugin}" for plugin in plugins),
    ]
