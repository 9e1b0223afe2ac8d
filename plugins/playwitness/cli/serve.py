"""`playwitness serve`."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from playwitness.cli.options import Config, Out, Workers
from playwitness.intake.errors import UsageError

DEFAULT_PORT = 8723
EXTRA = ("fastapi", "psutil", "python_multipart", "uvicorn")


def serve(
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port on 127.0.0.1; 0 for any.")
    ] = DEFAULT_PORT,
    out: Out = None,
    config: Config = None,
    workers: Workers = None,
) -> None:
    """Take check, create and modify jobs over HTTP, on this machine only."""
    if missing := [name for name in EXTRA if not find_spec(name)]:
        raise UsageError(f"serve needs {', '.join(missing)}. Run: pip install 'playwitness[serve]'")
    from playwitness.service.server import run_service

    run_service(port, out, config, workers or 1)
