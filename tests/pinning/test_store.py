import json

import pytest

from playwitness.pinning.pinner import Pinner
from playwitness.pinning.store import CACHE_VARIABLE, PinStore
from playwitness_contracts.base import sha256
from playwitness_contracts.verdict import TesterError
from tests.support.cdn import library

A, B = "https://cdn.test/a.js", "https://cdn.test/b.js"


@pytest.fixture
def lock(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    for url, body in {A: b"a", B: b"b"}.items():
        opened(tmp_path / "lock").keep(library(url, body))
    return tmp_path / "lock"


def opened(lock):
    return PinStore(lock, ["cdn.test"])


def test_a_pin_is_found_by_any_spelling_of_its_url(lock):
    assert opened(lock).libraries().read("http://CDN.test/a.js#top").body == b"a"
    assert opened(lock).libraries().read(f"{A}?other") is None


@pytest.mark.parametrize(
    "edit", [{"sha256": sha256(b"b")}, {"sha256": None}, {"content_type": "text/html"}]
)
def test_an_edited_lock_can_neither_swap_bytes_nor_blame_a_url(lock, edit):
    record = json.loads(lock.read_text())
    record["pins"][0] |= edit
    lock.write_text(json.dumps(record))
    assert (opened(lock).find(A), opened(lock).find(B).body) == (None, b"b")


def test_a_host_that_is_no_longer_listed_is_not_served(lock):
    assert PinStore(lock).find(A) is None


def test_a_damaged_cache_is_not_served_and_pinning_mends_it(lock):
    for file in (lock.parent / "cache/pins").iterdir():
        file.write_bytes(b"damaged")
    assert opened(lock).find(A) is None
    Pinner(opened(lock), lambda url: library(url, b"a")).pin_url(A)
    assert opened(lock).find(A).body == b"a"


def test_other_bytes_than_the_lock_names_need_an_update(lock, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(lock.parent / "empty"))
    [refused] = Pinner(opened(lock), lambda url: library(url, b"new")).pin_url(A)
    assert (refused.is_failure, opened(lock).pins[A].sha256) == (True, sha256(b"a"))
    Pinner(opened(lock), lambda url: library(url, b"new"), update=True).pin_url(A)
    assert opened(lock).find(A).body == b"new"


def test_the_real_bytes_replace_a_stand_in(lock):
    opened(lock).keep(library(A, b"like a", stand_in=True))
    Pinner(opened(lock), lambda url: library(url, b"a"), keep_stand_ins=False).pin_url(A)
    assert opened(lock).find(A).body == b"a"


def test_a_broken_lock_is_a_tester_error(lock):
    lock.write_bytes(b"\xff{")
    with pytest.raises(TesterError, match="cannot be read as a lock file"):
        opened(lock)
