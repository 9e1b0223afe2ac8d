import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness.references import consume
from playwitness.references.formats import encode_manifest, parse_manifest
from playwitness.references.refusals import Refusal
from tests.support.references import POLICY, entry, with_manifest, with_record, with_registry

MIB = 2**20
# The last two sort one way by UTF-8 bytes and the other way by UTF-16 units.
NAMES = st.text('aZ-" e\u0301宝\uff5e😀', min_size=1, max_size=3)
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(
    lambda parts: unicodedata.normalize("NFC", "/".join(parts))
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.dictionaries(PATHS, st.binary(max_size=4), min_size=1, max_size=5))
def test_a_manifest_has_one_spelling_whatever_the_order_of_its_files(files):
    entries = [entry(path, files[path]) for path in sorted(files)]
    plain = {"record_id": "gem", "schema_version": 1, "entries": entries}
    expected = json.dumps(plain, sort_keys=True, ensure_ascii=False, separators=(",", ":")).encode()
    assert encode_manifest("gem", files) == expected
    assert encode_manifest("gem", dict(reversed(files.items()))) == expected
    assert [each.model_dump() for each in parse_manifest(expected, "m", "gem")] == entries


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'{"entries"', b'\xef\xbb\xbf{"entries"'),
        (b":1}", b":1}\n"),
        (b":1}", b": 1}"),
        (b":1}", b":2}"),
        (b":1}", b':1,"private words":1}'),
        (b":1}", b':1,"schema_version":1}'),
        (b',"schema_version":1', b""),
        (b'"record_id":"gem","schema_version":1', b'"schema_version":1,"record_id":"gem"'),
        (b'"record_id":"gem"', b'"record_id":"maze"'),
        ("宝".encode(), b"\\u5b9d"),
        ("宝".encode(), b"\\ud800"),
        ("宝".encode(), b"\xff"),
        (b'"size":3', b'"size":"3"'),
        (b'"size":3', b'"size":"private words"'),
    ],
)
def test_a_manifest_that_is_not_canonical_or_not_its_own_is_invalid(trust, root, refused, old, new):
    manifest = (root / "gem.manifest.json").read_bytes().replace(old, new)
    found = refused(with_manifest(trust, "gem", manifest))
    assert found == ("registry_invalid", "gem", "gem.manifest.json")


@pytest.mark.parametrize(
    "paths",
    [
        *([path] for path in ("", ".", "./a", "a/", "a//b", "a/../b", "a\\b", "ab:c", "a\0")),
        ["a/" * 65 + "b"],
        ["e\u0301", "\xe9"],
        ["a", "a"],
        ["a", "Z"],
        ["😀", "\uff5e"],
    ],
)
def test_a_bad_repeated_or_unsorted_path_is_invalid(trust, refused, paths):
    assert refused(with_manifest(trust, "gem", list(map(entry, paths))))[0] == "path_invalid"


@pytest.mark.parametrize("path", ["..", "../a", "a/../../b", "/a", "C:/a", "\\\\a\\b"])
def test_an_entry_outside_the_root_is_an_escape(trust, refused, path):
    assert refused(with_manifest(trust, "gem", [entry(path)]))[:2] == ("path_escape", "gem")


@pytest.mark.parametrize(
    ("sizes", "code"),
    [
        ([0] * 512, "missing"),
        ([0] * 513, "oversize"),
        ([16 * MIB + 1], "oversize"),
        ([16 * MIB] * 4, "missing"),
        ([16 * MIB] * 4 + [1], "oversize"),
        ([], "registry_invalid"),
    ],
)
def test_limits_are_applied_before_any_entry_is_looked_for(trust, refused, sizes, code):
    entries = [entry(f"{n:03}", size=size) for n, size in enumerate(sizes)]
    assert refused(with_manifest(trust, "gem", entries))[:2] == (code, "gem")


@pytest.mark.parametrize(
    "change",
    [
        {"record_id": "gem"},
        {"artifact_hash": None},
        {"lifecycle": "retired", "consumption_manifest_ref": None},
        {"role": "private words"},
        {"private words": 1},
    ],
)
def test_a_registry_with_a_bad_record_is_invalid(trust, refused, change):
    assert refused(with_record(trust, "maze", **change)) == (
        "registry_invalid",
        None,
        "registry.json",
    )


@pytest.mark.parametrize("data", [b"", b"private words", b"[]", b"[" * 5000])
def test_a_registry_that_is_no_registry_is_invalid(trust, refused, data):
    assert refused(with_registry(trust, data))[0] == "registry_invalid"


def test_a_refusal_says_which_field_is_wrong(trust):
    with pytest.raises(Refusal, match=r"'registry\.json': records\.1\.lifecycle: Input should be"):
        consume(with_record(trust, "maze", lifecycle="gone"), POLICY)


def test_a_registry_saved_on_windows_is_read(trust, root):
    saved = b"\xef\xbb\xbf" + (root / "registry.json").read_bytes().replace(b",", b",\r\n")
    assert len(consume(with_registry(trust, saved), POLICY).receipts) == 2
