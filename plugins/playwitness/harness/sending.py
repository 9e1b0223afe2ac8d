"""The controller's side of a remote worker: it reads the games, and keeps the evidence.

The worker says which game is next. All else is decided here, except the play itself.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Thread
from typing import Any

import pytest
from execnet import Channel, Gateway, HostNotFound, RemoteError

from playwitness.collecting.repro import saved_repro
from playwitness.evidence.folder import Run
from playwitness.evidence.history import adopt_run, claim
from playwitness.evidence.snapshot import Snapshot
from playwitness.harness.fixtures import REMOTE
from playwitness.harness.receiving import Parcel
from playwitness.intake.checker import Checker
from playwitness.intake.games import Game
from playwitness.models.ledger import Ledger
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import TesterError

GREETING = """
from importlib.metadata import version
from playwitness.harness.isolation import isolate
channel.send((version("playwitness"), isolate()))
"""
"""Runs on the worker, before its pytest does."""


class Sender:
    def __init__(self, config: pytest.Config, checker: Checker, games: Sequence[Game]) -> None:
        self._config = config
        self._checker = checker
        self._games = {game.id: game for game in games}

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionstart(self) -> Generator[None]:
        try:
            yield
        except (HostNotFound, EOFError, OSError) as error:
            raise pytest.UsageError(
                f"A worker cannot be reached: {error}. ssh must log in there without a prompt, "
                "and //python= must name a Python that exists there."
            ) from error

    def pytest_xdist_newgateway(self, gateway: Gateway) -> None:
        """xdist next starts this worker with our own arguments, which name paths on this disk."""
        ours = version("playwitness")
        try:
            theirs, arguments = gateway.remote_exec(GREETING).receive()
        except RemoteError:
            theirs, arguments = None, []
        if theirs != ours:
            raise pytest.UsageError(
                f"The worker {gateway.spec.ssh or gateway.id} does not have playwitness {ours}. "
                "Install it there, and name its Python with //python=PATH."
            )
        arguments += [f"-k={keyword}"] if (keyword := self._config.option.keyword) else []
        self._config.invocation_params = replace(self._config.invocation_params, args=arguments)

    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        parcel = Parcel.of(self._checker, tuple(self._games))
        node.workerinput[REMOTE] = (channel, parcel.model_dump_json())
        Thread(target=self._serve, args=(channel,), daemon=True).start()

    def _serve(self, channel: Channel) -> None:
        """When the worker dies, xdist says so, and its game gets a record that way."""
        try:
            for game_id, tester_hash in channel:
                play = partial(self._play, channel)
                result = self._checker.decide(self._games[game_id], tester_hash, play)
                channel.send(("result", result.model_dump_json()))
        except EOFError:
            pass
        except Exception as error:
            if not channel.isclosed():
                channel.close(f"{type(error).__name__}: {error}")

    def _play(
        self, channel: Channel, request: AcceptanceRequest, snapshot: Snapshot, out: Path
    ) -> Run:
        with claim(out, request, snapshot) as sealed:
            if sealed:
                return sealed
            request = request.model_copy(update={"repro": saved_repro(out, request)})
            game = (dict(snapshot.files), list(snapshot.missed), list(snapshot.libraries.hosts))
            channel.send(("play", (request.model_dump_json(), *game)))
            while (message := channel.receive())[0] != "sealed":
                channel.send(_answer(snapshot, self._checker.spending.ledger, *message))
            return adopt_run(out, message[1], snapshot)


def _answer(snapshot: Snapshot, ledger: Ledger, kind: str, name: Any) -> tuple[str, Any]:
    """Of files, a worker gets only what the game itself could have asked for here."""
    if kind == "ledger":
        return "found", ledger.post(name)
    try:
        if kind == "file":
            return "found", snapshot.read(name)
        library = snapshot.libraries.read(name)
        return "found", library and (library.pin.model_dump_json(), library.body)
    except TesterError as error:
        return "error", (error.verdict.subtype, error.verdict.reason)
