"""Starting and stopping the service."""

import logging
import socket
from pathlib import Path
from types import FrameType

import uvicorn

from playwitness.harness.wording import printable
from playwitness.intake.errors import UsageError
from playwitness.service.app import build_app
from playwitness.service.desk import Desk
from playwitness.service.guard import Guard
from playwitness.service.jobs import Jobs
from playwitness.service.runner import Runner
from playwitness.service.token import take_token
from playwitness.service.workers import working

LOOPBACK = "127.0.0.1"
DRAIN_SECONDS = 1
"""For requests that are under way at a stop. A client repeats the rest under their keys."""


def run_service(port: int, out: Path | None, config: Path | None, workers: int) -> None:
    """Returns after SIGTERM or Ctrl-C."""
    _log_to_standard_error()
    runner = Runner(config, out)
    token, source = take_token(runner.limits.token_env)
    with runner.store.held(), _listen(port) as listener:
        jobs = Jobs(runner.store, runner.limits.queue)
        app = Guard(build_app(Desk(jobs, runner)), token, runner.limits.upload_bytes)
        with working(jobs, runner, workers):
            url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
            greeting = printable(f"Serving {url} with the token in {source}")
            _Server(app, jobs, greeting).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, app: Guard, jobs: Jobs, greeting: str) -> None:
        config = uvicorn.Config(
            app,
            access_log=False,  # A careless client may put the token in a URL.
            log_level="warning",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        super().__init__(config)
        self._jobs, self._greeting = jobs, greeting

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        print(self._greeting, flush=True)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's own raises the signal again, which would end us before the browsers."""
        self._jobs.stopping = self.should_exit = True


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"Cannot listen on port {port}: {error.strerror}. Change --port."
        ) from error


def _log_to_standard_error() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger(__package__)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
