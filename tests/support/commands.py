"""Tiny games, and pytest and `playwitness` run on them as a user would run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.trees import write_tree

PAGE = """<!doctype html><meta name="viewport" content="width=device-width">
<h1 id="h">Closed</h1><button id="b" style="font-size:40px;background:teal">Start</button>
<script>
%s
</script>"""
GOOD = PAGE % (
    'b.onclick = () => { h.textContent = "Open"; document.body.style.background = "gold";'
    ' window.playwitness?.event("door.opened", { wide: true }); };'
)
BROKEN = PAGE % r'throw new Error("[bold]<b>half \ud83d \x1b[2J");'
DEAF = PAGE % ""
FOUR_OUTCOMES = {
    "games/宝石/index.html": GOOD,
    "games/broken.html": BROKEN,
    "games/dist/index.html": DEAF,
    "games/typo/index.html": GOOD,
    "games/typo/game.toml": "profil = 1",
}
DOOR_PROFILE = """id = "door"
viewport = { width = 640, height = 480 }

[[obligations]]
id = "door.opens"
title = "The door opens"
evidence.sequence = [{ event = "door.opened" }]
"""
QUICK = 'profile = "smoke"\nmax_actions = 6\nout = "out"\n'
BIN = Path(sys.executable).parent
DEADLINE_S = 300
"""Only so that a hang ends."""


class Project:
    def __init__(self, folder, files):
        self.folder = write_tree(folder, {"playwitness.toml": QUICK, **files})

    def start(self, program, *arguments, **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        return subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            cwd=self.folder,
            env=inherited | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, program, *arguments, **variables):
        process = self.start(program, *arguments, **variables)
        out, err = process.communicate(timeout=DEADLINE_S)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def records(self):
        lines = (self.folder / "out/results.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def outcomes(self):
        return sorted((record["game"], record["outcome"]) for record in self.records())

    def allure(self, folder="allure"):
        files = (self.folder / folder).glob("*-result.json")
        results = [json.loads(file.read_bytes()) for file in files]
        assert len({result["name"] for result in results}) == len(results)
        return {result["name"]: result for result in results}
