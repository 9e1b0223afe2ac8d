import errno
import os
import subprocess
import sys

import pytest

from playwitness.evidence.disk import STAGING, append_whole, held_folder, replace_file, sweep
from playwitness.evidence.seal import read_sealed, write_sealed

KILLED_WHILE_SEALING = """import os, pathlib, sys
from playwitness.evidence.seal import write_sealed
os.fsync = lambda _: os._exit(9)
write_sealed(pathlib.Path(sys.argv[1]), {"a.json": b"1"})
"""


def full(_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_kill_while_sealing_leaves_no_run_and_the_next_seal_sweeps_up(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_SEALING, tmp_path / "run"], check=False)
    assert [path.name.startswith(STAGING) for path in tmp_path.iterdir()] == [True]
    write_sealed(tmp_path / "run", {"a.json": b"2"})
    assert list(tmp_path.iterdir()) == [tmp_path / "run"]
    assert read_sealed(tmp_path / "run") == {"a.json": b"2"}


def test_every_byte_is_on_the_disk_before_a_run_has_its_name(tmp_path, monkeypatch):
    run, flushed = tmp_path / "game/run", {}
    monkeypatch.setattr(os, "fsync", lambda fd: flushed.update({os.fstat(fd).st_ino: run.exists()}))
    write_sealed(run, {"a.json": b"1", "frames/b.png": b"2"})
    assert [flushed[path.stat().st_ino] for path in (run, *run.rglob("*"))] == [False] * 5
    assert flushed[run.parent.stat().st_ino]


def test_a_folder_that_was_never_locked_is_swept_only_when_it_is_old(tmp_path):
    (folder := tmp_path / f"{STAGING}new").mkdir()
    sweep(tmp_path, STAGING)
    assert folder.exists()
    os.utime(folder, (0, 0))
    sweep(tmp_path, STAGING)
    assert not folder.exists()


def test_a_sweep_spares_a_folder_in_use_and_what_a_link_leads_to(tmp_path):
    (tmp_path / "mine").mkdir()
    os.utime(tmp_path / "mine", (0, 0))
    (tmp_path / f"{STAGING}link").symlink_to(tmp_path / "mine")
    with held_folder(tmp_path, STAGING) as folder:
        sweep(tmp_path, STAGING)
        assert folder.is_dir()
    assert not folder.exists()
    assert list((tmp_path / "mine").iterdir()) == []


@pytest.mark.parametrize("write", [append_whole, replace_file])
def test_a_write_that_does_not_fit_leaves_the_file_as_it_was(tmp_path, monkeypatch, write):
    (file := tmp_path / "records").write_bytes(b"kept\n")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write(file, b"new\n")
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"kept\n", [file])
