import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

from playwitness.evidence.folder import key_path, seal_run
from playwitness.evidence.history import claim, last_run
from playwitness.evidence.libraries import Libraries
from playwitness.evidence.seal import BrokenEvidence
from playwitness.evidence.snapshot import take_snapshot
from tests.support import stored
from tests.support.cdn import library
from tests.support.trees import write_tree

URL = "https://cdn.test/a.js"
TRY_LOCK = "import sys, filelock; filelock.FileLock(sys.argv[1]).acquire(timeout=0)"


def enter(out, **request):
    evidence = stored.run(**request)
    with claim(out, evidence.playtest.request, evidence.snapshot) as sealed:
        return sealed or seal_run(out, evidence, {})


def play_page(folder, *paths, pins=()):
    """A lone page that asks for `paths`, and for one outside script."""
    libraries = Libraries({each.pin.url: each for each in pins}.get)
    snapshot = take_snapshot(folder / "page.html", libraries=libraries)
    request = stored.run(idempotency_key="k").playtest.request
    with claim(folder / "out", request, snapshot) as sealed:
        if sealed:
            return sealed.run_dir
        assert list(snapshot.files) == ["page.html"]
        for path in paths:
            snapshot.read(path)
        libraries.read(URL)
        evidence = stored.run(idempotency_key="k", artifact_hash=snapshot.artifact_hash)
        request = evidence.playtest.request.model_copy(update={"entry": "page.html"})
        playtest = evidence.playtest.model_copy(update={"request": request})
        evidence = replace(evidence, playtest=playtest, snapshot=snapshot)
        return seal_run(folder / "out", evidence, {}).run_dir


@pytest.mark.parametrize("changed", ["page.html", "a.js", "missing.js"])
def test_a_lone_page_has_its_sealed_run_until_what_it_asked_for_changes(tmp_path, changed):
    write_tree(tmp_path, {"page.html": "page", "a.js": "a"})
    first = play_page(tmp_path, "a.js", "missing.js")
    write_tree(tmp_path, {"unrelated.js": "other"})
    assert play_page(tmp_path) == first
    write_tree(tmp_path, {changed: "new"})
    second = play_page(tmp_path, "a.js", "missing.js")
    assert second != first
    assert play_page(tmp_path) == second


def test_each_state_of_a_pin_has_its_own_run(tmp_path):
    write_tree(tmp_path, {"page.html": "page"})
    states = [(), [library(URL, b"1")], [library(URL, b"2")], [library(URL, None)]]
    runs = [play_page(tmp_path, pins=pins) for pins in states]
    assert len(set(runs)) == 4
    assert [play_page(tmp_path, pins=pins) for pins in states] == runs


def test_a_run_that_kept_no_game_is_not_reused(tmp_path):
    seal_run(tmp_path, stored.run(idempotency_key="k", viewports=()), {})
    assert enter(tmp_path, idempotency_key="k").playtest.rolls


def test_the_same_key_task_and_artifact_return_the_sealed_run(tmp_path):
    assert enter(tmp_path, idempotency_key="../k") == enter(tmp_path, idempotency_key="../k")


@pytest.mark.parametrize("field", ["idempotency_key", "task_binding_hash"])
def test_another_key_or_task_plays_afresh(tmp_path, field):
    first = enter(tmp_path, idempotency_key="k")
    assert enter(tmp_path, **{"idempotency_key": "k", field: "1" * 64}).run_dir != first.run_dir
    assert enter(tmp_path, idempotency_key="k") == first


def test_without_a_key_every_run_plays_afresh(tmp_path):
    assert enter(tmp_path).run_dir != enter(tmp_path).run_dir


def test_threads_with_one_key_share_one_run(tmp_path):
    start = Barrier(4)

    def together(_):
        start.wait()
        return enter(tmp_path, idempotency_key="k").run_dir

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(together, range(4))) == set((tmp_path / "gem").iterdir())
    assert len(list((tmp_path / "gem").iterdir())) == 1


def test_another_process_cannot_take_a_held_key(tmp_path):
    command = [sys.executable, "-c", TRY_LOCK, key_path(tmp_path, "k").with_suffix(".lock")]
    evidence = stored.run(idempotency_key="k")
    with claim(tmp_path, evidence.playtest.request, evidence.snapshot):
        assert b"Timeout" in subprocess.run(command, capture_output=True).stderr
    assert subprocess.run(command).returncode == 0


def test_a_deleted_run_plays_afresh(tmp_path):
    first = enter(tmp_path, idempotency_key="k")
    shutil.rmtree(first.run_dir)
    assert enter(tmp_path, idempotency_key="k").run_dir != first.run_dir


def test_a_changed_run_is_never_returned(tmp_path):
    decision = enter(tmp_path, idempotency_key="k").run_dir / "decision.json"
    decision.write_text(decision.read_text().replace('"reject"', '"accept"'))
    with pytest.raises(BrokenEvidence, match=r"decision\.json was changed"):
        enter(tmp_path, idempotency_key="k")


def test_the_last_run_is_the_latest_sealed_one_of_that_game(tmp_path):
    assert last_run(tmp_path, "gem") is None
    enter(tmp_path)
    latest = enter(tmp_path).run_dir
    enter(tmp_path, game_id="other")
    (tmp_path / "gem" / "9999").mkdir()
    assert last_run(tmp_path, "gem") == latest
