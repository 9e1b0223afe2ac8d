"""A real `playwitness serve` on a port of its own, and the zips that are sent to it."""

import io
import json
import re
import signal
import warnings
import zipfile

import httpx
import psutil

from tests.support import tally
from tests.support.commands import DEADLINE_S, Project

TOKEN = "sentinel-token-of-the-service"
GAME = {"index.html": tally.PAGE, "game.js": tally.SCRIPT, "game.toml": tally.MANIFEST}
SETTINGS = 'profiles = ["tally.toml"]\nprofile = "tally"\nout = "out"\n'


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    """From a dictionary, or from pairs where a name repeats or is a `ZipInfo`."""
    data = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(data, "w", method) as archive:
        for name, content in entries.items() if isinstance(entries, dict) else entries:
            archive.writestr(name, content)
    return data.getvalue()


class Service(Project):
    def __init__(self, folder, settings="", files=None):
        own = {"playwitness.toml": SETTINGS + settings, "tally.toml": tally.PROFILE}
        super().__init__(folder, own | (files or {}))
        self.log = ""

    def up(self, *arguments):
        variables = {"PLAYWITNESS_TOKEN": TOKEN, "A_COPY": f"Bearer {TOKEN}"}
        self.process = self.start("playwitness", "serve", "--port", 0, *arguments, **variables)
        self.log += (greeting := self.process.stdout.readline())
        assert greeting, self.process.stderr.read()
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+) ", greeting)[1])
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}",
            headers={"Authorization": f"Bearer {TOKEN}"},
            timeout=DEADLINE_S,
            trust_env=False,
        )
        return self

    def down(self, how=signal.SIGTERM):
        """Gives the processes that it had started."""
        started = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(how)
        self.log += "".join(self.process.communicate(timeout=DEADLINE_S))
        self.http.close()
        return started

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.down()

    def check(self, key, data=None, name="tally.zip", **fields):
        files = {"game": (name, zipped(GAME) if data is None else data)}
        return self.http.post("/checks", headers={"Idempotency-Key": key}, files=files, data=fields)

    def order(self, key, path, **fields):
        body = json.dumps(fields)
        return self.http.post(f"/projects/{path}", headers={"Idempotency-Key": key}, content=body)

    def job(self, submitted, wait=DEADLINE_S):
        assert submitted.is_success, submitted.text
        return self.http.get(submitted.headers["Location"], params={"wait": wait}).json()

    def events(self, submitted):
        with self.http.stream("GET", f"{submitted.headers['Location']}/events") as stream:
            for line in stream.iter_lines():
                if line.startswith("data: "):
                    yield json.loads(line.removeprefix("data: "))

    def decisions(self, game):
        return list((self.folder / "out" / game).glob("[!.]*/decision.json"))

    def files_with_the_token(self):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return [path for path in files if TOKEN.encode() in path.read_bytes()]
