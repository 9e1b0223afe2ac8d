import json
import os

import pytest

from playwitness.evidence.seal import BrokenEvidence, read_sealed, write_sealed
from playwitness_contracts.base import sha256

FILES = {"a.json": b"{}", "frames/b.png": b"picture"}


@pytest.fixture
def folder(tmp_path):
    write_sealed(tmp_path / "run", FILES)
    return tmp_path / "run"


def blamed(folder):
    with pytest.raises(BrokenEvidence) as caught:
        read_sealed(folder)
    return [problem.split()[0] for problem in caught.value.problems]


def test_what_was_written_is_read_back(folder):
    assert read_sealed(folder) == FILES


def test_a_change_to_any_byte_of_the_seal_blames_the_seal_alone(folder):
    seal = (folder / "seal.json").read_bytes()
    for index in range(len(seal)):
        (folder / "seal.json").write_bytes(
            seal[:index] + bytes([seal[index] ^ 1]) + seal[index + 1 :]
        )
        assert blamed(folder) == ["seal.json"]


def test_a_seal_edited_to_match_a_changed_file_is_blamed(folder):
    (folder / "a.json").write_bytes(b"[]")
    seal = (folder / "seal.json").read_text()
    (folder / "seal.json").write_text(seal.replace(sha256(b"{}"), sha256(b"[]")))
    assert blamed(folder) == ["seal.json"]


def test_an_unknown_format_is_refused(folder):
    seal = json.loads((folder / "seal.json").read_text()) | {"format_version": "another-tool"}
    (folder / "seal.json").write_text(json.dumps(seal))
    with pytest.raises(BrokenEvidence, match="format_version"):
        read_sealed(folder)


def test_a_link_is_refused_even_to_the_same_bytes(folder, tmp_path):
    (folder / "a.json").rename(tmp_path / "outside")
    (folder / "a.json").symlink_to(tmp_path / "outside")
    assert blamed(folder) == ["a.json"]


def test_a_pipe_is_refused_without_waiting_on_it(folder):
    (folder / "a.json").unlink()
    os.mkfifo(folder / "a.json")
    assert blamed(folder) == ["a.json"]


def test_a_folder_that_does_not_exist_has_no_seal(tmp_path):
    assert blamed(tmp_path / "nothing") == ["seal.json"]


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(FileExistsError):
        write_sealed(tmp_path / "run", {"a": b"file", "a/b": b"beneath a file"})
    assert list(tmp_path.iterdir()) == []
