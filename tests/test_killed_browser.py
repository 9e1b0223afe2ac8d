"""Whatever part of the browser is killed, a game keeps the verdict and frames of a quiet run."""

import os
import signal
import tempfile
from contextlib import suppress

import psutil
import pytest

from playwitness.browser import starting
from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.folder import open_run
from playwitness.evidence.snapshot import Snapshot
from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness.verification import verify
from playwitness_contracts.verdict import TesterError
from tests.support import tally
from tests.support.processes import is_alive, of_kind, until
from tests.support.trees import write_tree

pytestmark = pytest.mark.xdist_group("killed-browser")


class Bench:
    """A game, and a browser whose processes can be told from those of other tests."""

    def __init__(self, home, browser):
        files = {"index.html": tally.PAGE, "game.js": tally.SCRIPT, "game.toml": tally.MANIFEST}
        self.game = one_game(write_tree(home / "tally", files))
        profiles = [write_tree(home, {"tally.toml": tally.PROFILE}) / "tally.toml"]
        settings = {"profile": "tally", "profiles": profiles, "out": home / "out"}
        self.checker, self.browser = Checker([self.game], None, settings), browser
        self.temporary = home / "tmp"
        self.seen = set()
        self._others = set(psutil.Process().children())

    def kill(self, kind, sign=signal.SIGKILL):
        drivers = set(psutil.Process().children()) - self._others
        ours = [each for top in drivers for each in (top, *top.children(recursive=True))]
        self.seen.update(ours)
        victims = of_kind(kind, ours)
        assert victims
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                victim.send_signal(sign)

    def check(self, on_progress=None):
        clock, judges = self.checker.settings.clock, self.checker.judges
        return self.checker.check(self.game, self.browser, clock, judges, on_progress)

    def check_killing(self, kind, sign=signal.SIGKILL, times=1):
        left = [kind] * times

        def on_progress(doing):
            if left and doing.startswith("playing"):
                self.kill(left.pop(), sign)

        result = self.check(on_progress)
        assert not left
        return result


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    home = tmp_path_factory.mktemp("killed")
    (home / "tmp").mkdir()
    with pytest.MonkeyPatch.context() as patch, SealedBrowser() as browser:
        patch.setattr(tempfile, "tempdir", str(home / "tmp"))
        yield Bench(home, browser)


@pytest.fixture(scope="module")
def quiet(bench):
    return played(bench.check())


def played(result):
    takes = open_run(result.run_dir).takes
    return result.outcome, [[take.recording.frames for take in roll] for roll in takes]


@pytest.mark.parametrize(
    ("kind", "sign"),
    [
        ("renderer", signal.SIGKILL),
        ("node", signal.SIGKILL),
        *(
            pytest.param(kind, sign, marks=pytest.mark.long)
            for kind, sign in [
                ("browser", signal.SIGKILL),
                ("gpu", signal.SIGKILL),
                ("renderer", signal.SIGTERM),
                ("browser", signal.SIGHUP),
                ("node", signal.SIGTERM),
            ]
        ),
    ],
)
def test_a_kill_changes_no_verdict_and_no_frame(bench, quiet, kind, sign):
    harms = bench.browser.vitals.harms()
    result = bench.check_killing(kind, sign)
    assert quiet[0] == "accept"
    assert played(result) == quiet
    assert bench.browser.vitals.harms() > harms


def test_renderers_that_are_killed_every_time_are_not_the_games_crash(bench, monkeypatch):
    monkeypatch.setattr("playwitness.acceptance.BROWSERS", 1)
    result = bench.check_killing("renderer")
    assert (result.outcome, result.subtype) == ("tester_error", "environment_error")
    assert "The browser was killed" in result.failure.reason
    assert verify(result.run_dir, bench.checker.plugins) == ()


def test_a_killed_driver_is_replaced_and_leaves_no_process_or_profile(bench):
    page, before = Snapshot({"index.html": b"<p>Hello"}, "index.html"), dict(os.environ)
    bench.browser.play(page, ())
    assert list(bench.temporary.glob("*/*profile*"))
    bench.kill("node")
    with pytest.raises(TesterError, match="The browser failed"):
        bench.browser.play(page, ())
    assert bench.browser.play(page, ()).boot_frame.text[0].text == "Hello"
    bench.browser.close()
    until(lambda: not any(map(is_alive, bench.seen)))
    assert list(bench.temporary.iterdir()) == []
    assert os.environ == before


def test_a_full_temporary_folder_is_named_and_never_blamed_on_the_game(bench, monkeypatch):
    result = bench.check(lambda _: monkeypatch.setattr(starting, "MIN_TEMPORARY_BYTES", 2**60))
    assert (result.outcome, result.subtype) == ("tester_error", "environment_chrome_startup")
    assert f"{bench.temporary} has less than" in result.failure.reason
