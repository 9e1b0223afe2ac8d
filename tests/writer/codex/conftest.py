import json
import shlex
import sys
from decimal import Decimal

import pytest

from playwitness.writer.codex import Codex
from playwitness_contracts.codex import CodexSettings
from tests.support import codex_server
from tests.support.model_servers import KEY


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "sibling").mkdir()
    (tmp_path / "game").mkdir()
    return tmp_path / "game"


@pytest.fixture
def fake(tmp_path, workspace, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return Fake(tmp_path, workspace)


class Fake:
    def __init__(self, folder, workspace):
        self.folder, self.workspace, self.script = folder, workspace, {}
        self.program = folder / "codex"
        command = shlex.join([sys.executable, "-IS", codex_server.__file__, str(folder)])
        self.program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.program.chmod(0o700)

    def thread(self, *turns, instructions="The rules.", **settings):
        (self.folder / "script.json").write_text(json.dumps({"turns": turns, **self.script}))
        writer = Codex(CodexSettings(program=str(self.program), **settings))
        return writer.thread(self.workspace, instructions)

    def turn(self, *steps, **settings):
        with self.thread(steps, **settings) as thread:
            return thread.turn("Write it.", seconds=60, funds=Decimal(1))

    def heard(self, method):
        return [each["params"] for each in self.log if each.get("method") == method]

    @property
    def answers(self):
        return [each.get("result", "error") for each in self.log if "method" not in each]

    @property
    def log(self):
        return [json.loads(line) for line in (self.folder / "heard.jsonl").read_text().splitlines()]
