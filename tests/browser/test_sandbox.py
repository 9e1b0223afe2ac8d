"""Chromium's sandbox, for an ordinary user. Under root, that user is `nobody`."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from playwitness.browser.locate import BROWSER_VARIABLE, find_browser

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")

PLAYS = """
import json, pathlib, psutil
from playwitness.browser.sealed import SealedBrowser
from playwitness_contracts.verdict import TesterError
from tests.support.pages import SMALL, TAP, page, said
try:
    with SealedBrowser() as browser:
        session = browser.open(page(script="onclick = () => say('hit')"), viewport=SMALL)
        seen = {"said": said(session.act(TAP)), "flag": session.recording().environment.sandboxed}
        seen["renderers"] = [
            pathlib.Path(f"/proc/{each.pid}/status").read_text()
            for each in psutil.Process().children(recursive=True)
            if "--type=renderer" in " ".join(each.cmdline()) and each.num_threads() > 4
        ]
except TesterError as error:
    seen = error.verdict.model_dump()
print(json.dumps(seen))
"""
WITHOUT_A_SANDBOX = """#!/bin/sh
echo "$@" >> "$HOME/launches"
exec {} --disable-namespace-sandbox --disable-setuid-sandbox "$@"
"""


@pytest.fixture
def home():
    """Not `tmp_path`, whose parents are closed to other users."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def played_by_a_user(home, **more):
    python, user = sys.executable, {}
    if os.geteuid() == 0:
        # Root's own interpreter may be under /root. The system's can use the same packages.
        python = "/usr/bin/python{}.{}".format(*sys.version_info)
        user = {"user": 65534, "group": 65534, "extra_groups": []}
    paths = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    env = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "PYTHONPATH": paths, **more}
    if not Path(python).exists():
        pytest.skip(f"An ordinary user has no {python}.")
    done = subprocess.run(
        [python, "-c", PLAYS], env=env, cwd=home, capture_output=True, timeout=180, **user
    )
    if user and b"ModuleNotFoundError" in done.stderr:
        pytest.skip("An ordinary user cannot read this checkout.")
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_an_ordinary_user_plays_in_sandboxed_renderers(home):
    seen = played_by_a_user(home)
    if "could not start its sandbox" in seen.get("reason", ""):
        pytest.skip("This machine cannot start Chromium's sandbox.")
    assert (seen["said"], seen["flag"]) == (["hit"], True)
    assert seen["renderers"]
    for status in seen["renderers"]:
        fields = dict(line.partition(":")[::2] for line in status.splitlines())
        assert (int(fields["Seccomp"]), int(fields["NoNewPrivs"])) == (2, 1)
        assert len(fields["NSpid"].split()) > 1


def test_a_sandbox_that_cannot_start_is_an_error_with_its_fix_and_no_fallback(home):
    browser = home / "browser"
    browser.write_text(WITHOUT_A_SANDBOX.format(find_browser()))
    browser.chmod(0o755)
    seen = played_by_a_user(home, **{BROWSER_VARIABLE: browser})
    assert seen["subtype"] == "environment_chrome_startup"
    assert "Install the package chromium-sandbox" in seen["reason"]
    [launch] = (home / "launches").read_text().splitlines()
    assert "--no-sandbox" not in launch
