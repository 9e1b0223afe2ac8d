import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from playwitness.evidence.folder import key_path, seal_run
from playwitness.evidence.history import claim, last_run
from playwitness.evidence.seal import BrokenEvidence
from tests.support import stored

TRY_LOCK = "import sys, filelock; filelock.FileLock(sys.argv[1]).acquire(timeout=0)"


def enter(out, **request):
    evidence = stored.run(**request)
    with claim(out, evidence.playtest.request) as sealed:
        return sealed or seal_run(out, evidence, {})


def test_the_same_key_task_and_artifact_return_the_sealed_run(tmp_path):
    assert enter(tmp_path, idempotency_key="../k") == enter(tmp_path, idempotency_key="../k")


@pytest.mark.parametrize("field", ["idempotency_key", "task_binding_hash", "artifact_hash"])
def test_another_key_task_or_artifact_plays_afresh(tmp_path, field):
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
    with claim(tmp_path, stored.run(idempotency_key="k").playtest.request):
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
