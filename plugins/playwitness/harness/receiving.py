"""A remote worker's side: it plays the bytes that it is sent, and sends the run folder back."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from execnet import Channel
from pydantic import ConfigDict, JsonValue

from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.libraries import Libraries, Library
from playwitness.evidence.seal import read_sealed
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import Judges
from playwitness.intake.checker import Checker
from playwitness.intake.games import Game
from playwitness.intake.settings import NOT_OF_A_CHECK, SETTINGS_FILE
from playwitness_contracts.base import Record
from playwitness_contracts.pins import Pin
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError


class Parcel(Record):
    """What a remote worker needs before its first game."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    batch: str
    games: tuple[str, ...]
    settings: dict[str, JsonValue]
    files: dict[str, bytes]
    """The profiles and plugin files that the settings name, by their paths on the controller."""

    @classmethod
    def of(cls, checker: Checker, games: tuple[str, ...]) -> Self:
        settings = checker.settings
        files = {str(path): path.read_bytes() for path in settings.own_files}
        values = settings.model_dump(mode="json", exclude={"out", "root", "lock", *NOT_OF_A_CHECK})
        return cls(batch=checker.spending.batch, games=games, settings=values, files=files)

    def unpack(self, folder: Path) -> dict[str, Any]:
        """The settings, with their files written into `folder`."""
        here = {}
        for index, (path, data) in enumerate(self.files.items()):
            here[path] = str(copy := folder / f"{index}{Path(path).suffix}")
            copy.write_bytes(data)
        values: dict[str, Any] = {**self.settings, "out": folder}
        moved = {key: [here.get(x, x) for x in values[key]] for key in ("profiles", "plugins")}
        return values | moved


class RemoteChecker(Checker):
    def __init__(self, channel: Channel, parcel: Parcel, folder: Path) -> None:
        (folder / SETTINGS_FILE).touch()  # So that no settings of this machine are found.
        super().__init__([], folder / SETTINGS_FILE, parcel.unpack(folder), needs_keys=False)
        self.spending = replace(self.spending, ledger=self, batch=parcel.batch)
        self._channel = channel
        self._asking = threading.Lock()

    def check(
        self,
        game: Game,
        browser: SealedBrowser,
        clock: VirtualClock,
        judges: Judges,
        on_progress: Callable[[str], None] | None = None,
    ) -> Result:
        kind, body = self._ask(game.id, self.tester_hash(clock, judges))
        if kind == "play":
            request = AcceptanceRequest.model_validate_json(body[0])
            files, missed, hosts = body[1:]
            libraries = Libraries(self._library, hosts)
            snapshot = Snapshot(files, request.entry, self._file, libraries, missed)
            with TemporaryDirectory(dir=self.settings.out) as out:
                run = self.player(browser, clock, judges)(request, snapshot, Path(out))
                sealed = read_sealed(run.run_dir)
            _, body = self._ask("sealed", sealed)
        return Result.model_validate_json(body)

    def post(self, entry: dict[str, Any]) -> dict[str, Any]:
        """The cost ledger is the controller's."""
        balance: dict[str, Any] = self._ask("ledger", entry)[1]
        return balance

    def _file(self, path: str, room: int) -> bytes | None:
        data: bytes | None = self._ask("file", path)[1]
        return data

    def _library(self, url: str) -> Library | None:
        found = self._ask("library", url)[1]
        return Library(Pin.model_validate_json(found[0]), found[1]) if found else None

    def _ask(self, *question: object) -> tuple[str, Any]:
        with self._asking:
            self._channel.send(question)
            kind, body = self._channel.receive()
        if kind == "error":
            raise TesterError(*body)
        return kind, body
