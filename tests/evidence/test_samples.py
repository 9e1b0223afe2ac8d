"""Runs sealed in each format, which every later release must open and verify. Never remake them."""

import json
import shutil
from pathlib import Path

import pytest

from playwitness.evidence.folder import open_run
from playwitness.evidence.seal import FORMAT_VERSION
from playwitness.plugins import Plugins
from playwitness.verification import verify

HERE = Path(__file__).parent
SAMPLES = sorted(HERE.glob("run-folder-*/*.tar.xz"))


def test_todays_format_has_a_sample_of_every_outcome():
    names = [path.name for path in SAMPLES if path.parent.name == FORMAT_VERSION]
    assert {name.replace(".", "-").split("-")[0] for name in names} == {
        *("accept", "reject", "inconclusive", "tester")
    }


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_sample_opens_and_verifies(sample, tmp_path):
    shutil.unpack_archive(sample, tmp_path, filter="data")
    assert verify(tmp_path, Plugins()) == ()
    assert sample.name.startswith(open_run(tmp_path).playtest.outcome.replace("_", "-"))


def test_a_later_format_is_named_and_not_taken_for_damage(tmp_path):
    (tmp_path / "seal.json").write_text(json.dumps({"format_version": "run-folder-99", "more": 1}))
    [problem] = verify(tmp_path, Plugins())
    assert "format run-folder-99" in problem
    assert "upgrade playwitness" in problem
