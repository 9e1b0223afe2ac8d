import errno
import os
import socket
from pathlib import Path

import pytest

from playwitness.evidence import safe_read
from playwitness.references import consume
from playwitness.references.root import TrustedRoot
from tests.support.references import POLICY, with_record

NOTE = "notes/maze/design.md"
EACH_FILE = {"registry.json": None, "maze.manifest.json": "maze", NOTE: "maze"}
EACH_LEVEL = EACH_FILE | dict.fromkeys(["maze", "notes", "notes/maze"], "maze")


@pytest.fixture(params=["openat", "lstat"])
def platform(request, monkeypatch):
    monkeypatch.setattr(safe_read, "HAS_OPENAT", request.param == "openat")


def bind_socket(path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path.name)


def sparse(path, size=2**40):
    path.touch()
    os.truncate(path, size)


def fail_opening(monkeypatch, number, times):
    """The note cannot be opened so many times. Returns the attempts."""
    attempts, real_open = [], os.open

    def open_or_fail(path, *arguments, **options):
        if str(path).endswith("design.md"):
            attempts.append(path)
            if len(attempts) <= times:
                raise OSError(number, os.strerror(number))
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(os, "open", open_or_fail)
    return attempts


@pytest.mark.parametrize("path", EACH_LEVEL)
def test_whatever_is_missing_is_named(trust, root, refused, path):
    (root / path).rename(root / "aside")
    assert refused(trust) == ("missing", EACH_LEVEL[path], path)


@pytest.mark.usefixtures("platform")
@pytest.mark.parametrize("path", [".", *EACH_LEVEL, "maze/index.html"])
def test_a_link_at_any_level_is_refused_even_to_the_right_bytes(trust, root, refused, path):
    (root / path).symlink_to((root / path).rename(root.with_name("aside")))
    owner = None if path in (".", "registry.json") else "maze"
    assert refused(trust) == ("symlink", owner, path)


def test_a_link_above_the_root_is_the_callers_own(trust, tmp_path):
    (tmp_path / "alias").symlink_to(tmp_path)
    aliased = trust.model_copy(update={"root": tmp_path / "alias" / "root"})
    assert consume(aliased, POLICY) == consume(trust, POLICY)


@pytest.mark.parametrize("make", [os.mkfifo, bind_socket])
@pytest.mark.parametrize("path", [*EACH_LEVEL, "maze/index.html"])
def test_a_pipe_or_socket_is_refused_without_blocking(
    trust, root, refused, monkeypatch, path, make
):
    (root / path).rename(root / "aside")
    monkeypatch.chdir((root / path).parent)  # A socket's address must be short.
    make(root / path)
    assert refused(trust) == ("not_regular", EACH_LEVEL.get(path, "maze"), path)


def test_a_folder_is_not_a_file(trust, root, refused):
    (root / NOTE).unlink()
    (root / NOTE).mkdir()
    assert refused(trust) == ("not_regular", "maze", NOTE)


def test_a_device_is_not_a_file(trust, refused):
    devices = trust.model_copy(update={"root": Path("/dev"), "registry": "null"})
    assert refused(devices) == ("not_regular", None, "null")


@pytest.mark.parametrize(
    ("path", "mib"),
    [("registry.json", 1), ("maze.manifest.json", 1), (NOTE, 16), ("maze/index.html", 128)],
)
def test_a_sparse_file_counts_by_its_logical_size(trust, root, refused, path, mib):
    sparse(root / path, mib * 2**20 + 1)
    assert refused(trust) == ("oversize", EACH_LEVEL.get(path, "maze"), path)


def test_a_file_of_exactly_the_limit_is_read(tmp_path):
    sparse(tmp_path / "full", 2**20)
    assert TrustedRoot(tmp_path).file("full", 2**20) == bytes(2**20)


@pytest.mark.usefixtures("platform")
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda note: note.write_bytes(note.read_bytes()), id="rewritten"),
        pytest.param(lambda note: os.truncate(note, 3), id="truncated"),
        pytest.param(lambda note: note.with_name("copy").replace(note), id="replaced"),
    ],
)
def test_a_change_during_the_read_is_refused_and_not_retried(
    trust, root, refused, monkeypatch, change
):
    note, fdopen, pending = root / NOTE, os.fdopen, [change]
    note.with_name("copy").write_bytes(note.read_bytes())
    os.utime(note, (0, 0))  # A coarse clock might give the rewrite the same time.

    def change_then_read(fd, *arguments, **options):
        if os.path.samestat(os.fstat(fd), note.stat()) and pending:
            pending.pop()(note)
        return fdopen(fd, *arguments, **options)

    monkeypatch.setattr(os, "fdopen", change_then_read)
    assert refused(trust) == ("changed_during_read", "maze", NOTE)


def test_a_name_that_the_file_system_refuses_is_unreadable(trust, refused):
    name = "n" * 300
    assert refused(with_record(trust, "gem", artifact_ref=name)) == ("unreadable", "gem", name)


def test_a_transient_fault_is_retried(trust, monkeypatch):
    attempts = fail_opening(monkeypatch, errno.EIO, times=1)
    assert consume(trust, POLICY).files[f"maze/{NOTE}"] == b"private words"
    assert len(attempts) == 2


@pytest.mark.parametrize(("number", "tries"), [(errno.EIO, 2), (errno.EACCES, 1)])
def test_only_a_transient_fault_is_retried_and_only_once(
    trust, refused, monkeypatch, number, tries
):
    attempts = fail_opening(monkeypatch, number, times=2)
    assert refused(trust) == ("unreadable", "maze", NOTE)
    assert len(attempts) == tries


@pytest.mark.parametrize("field", ["artifact_ref", "consumption_manifest_ref"])
def test_a_records_paths_cannot_leave_the_root(trust, root, refused, field):
    up = with_record(trust, "gem", **{field: "../root/gem"})
    assert refused(up) == ("path_escape", "gem", "../root/gem")
    absolute = with_record(trust, "gem", **{field: str(root / "gem")})
    assert refused(absolute) == ("path_escape", "gem", None)


def test_the_registrys_path_cannot_leave_the_root(trust, refused):
    assert (
        refused(trust.model_copy(update={"registry": "../root/registry.json"}))[0] == "path_escape"
    )
