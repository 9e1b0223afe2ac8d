import hashlib
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from playwitness.evidence.safe_read import Folder
from playwitness.evidence.snapshot import take_snapshot
from playwitness.references import Consumed, confirm, consume, formats
from playwitness.references.refusals import Code
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.references import ReferenceAssetVerificationReceipt, ReferenceTrust
from tests.support.references import (
    POLICY,
    entry,
    trust_of,
    trusted_root,
    with_manifest,
    with_record,
)

FILES = {
    "gem/gem/index.html": b"gem",
    "gem/gem/js/宝.js": b"js",
    "maze/notes/maze/design.md": b"private words",
}


def with_policy(trust, **fields):
    policy = trust.policies[POLICY].model_copy(update=fields)
    return trust.model_copy(update={"policies": {POLICY: policy}})


@pytest.fixture
def looks(monkeypatch):
    """Every name that the reader looks at."""
    seen, look = [], Folder.look
    monkeypatch.setattr(Folder, "look", lambda self, name: seen.append(name) or look(self, name))
    return seen


def test_a_writer_gets_the_listed_files_only_and_from_memory(trust, root):
    consumed = consume(trust, POLICY)
    shutil.rmtree(root)
    assert consumed.files == FILES
    assert [receipt.record_id for receipt in consumed.receipts] == ["gem", "maze"]


def test_a_receipt_holds_each_hash_and_no_path(trust, root):
    parts = [b"gem/index.html", b"gem", "gem/js/宝.js".encode(), b"js"]
    framed = b"".join(len(part).to_bytes(8, "big") + part for part in parts)
    hashes = {
        "registry": sha256((root / "registry.json").read_bytes()),
        "artifact": take_snapshot(root / "gem").artifact_hash,
        "manifest": sha256((root / "gem.manifest.json").read_bytes()),
    }
    assert consume(trust, POLICY).receipts[0].model_dump() == {
        "record_id": "gem",
        "role": "generation_exemplar",
        "consumer_ref": "writer",
        "trusted_root_id": "references",
        "verifier_version": 1,
        "policy_id": POLICY,
        "policy_version": 1,
        "policy_hash": content_hash(trust.policies[POLICY]),
        "registry_version": 2,
        **{f"{side}_{of}_hash": hashes[of] for of in hashes for side in ("expected", "observed")},
        "snapshot_hash": hashlib.sha256(
            b"reference-asset-consumption-snapshot\n" + framed
        ).hexdigest(),
    }


def test_without_a_policy_nothing_is_consumed_or_read(trust, looks):
    assert consume(trust, None) == consume(ReferenceTrust(), None) == Consumed({}, ())
    assert confirm(trust, None, ()) == ()
    assert looks == []


def test_an_unknown_disabled_or_unselected_policy_is_refused(trust, refused):
    missing = ("policy_missing", None, None)
    assert refused(trust, "other") == refused(trust, "") == refused(trust, "\ud800") == missing
    assert refused(with_policy(trust, enabled=False)) == missing
    assert refused(ReferenceTrust()) == missing
    assert refused(trust, None, record_ids=["gem"]) == missing
    assert refused(trust, None, consumer_ref="writer") == missing


@pytest.mark.parametrize(
    "change",
    [{"root": None}, {"registry_hash": None}, {"trusted_root_id": None}, {"verifier_version": 2}],
)
def test_incomplete_settings_or_another_verifiers_trust_nothing(trust, refused, change):
    assert refused(trust.model_copy(update=change))[0] == "policy_missing"


@pytest.mark.parametrize(
    "declared", [{}, {"record_ids": []}, {"record_ids": ["maze", "gem"], "consumer_ref": "writer"}]
)
def test_a_policy_applies_in_full_whether_or_not_the_request_declares_it(
    trust, root, refused, declared
):
    assert consume(trust, POLICY, **declared).files == FILES
    (root / "notes/maze/design.md").unlink()
    assert refused(trust, **declared)[0] == "missing"


@pytest.mark.parametrize(
    "declared",
    [{"record_ids": ["gem"]}, {"record_ids": ["gem", "maze", "more"]}, {"consumer_ref": "judge"}],
)
def test_a_request_that_conflicts_with_the_policy_is_refused(trust, refused, declared):
    assert refused(trust, **declared)[0] == "declaration_mismatch"


def test_the_working_directory_never_chooses_the_root(trust, refused, tmp_path, monkeypatch):
    before = consume(trust, POLICY)
    trusted_root(tmp_path / "decoy", {"gem/index.html": "decoy", "maze/index.html": "decoy"})
    monkeypatch.chdir(tmp_path / "decoy")
    assert consume(trust, POLICY) == before
    monkeypatch.chdir(tmp_path)
    assert refused(trust.model_copy(update={"root": Path("root")}))[0] == "policy_missing"


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("registry.json", ("registry_untrusted", None, "registry.json")),
        ("maze/index.html", ("artifact_hash_mismatch", "maze", "maze")),
        ("maze/added.js", ("artifact_hash_mismatch", "maze", "maze")),
        ("maze.manifest.json", ("manifest_hash_mismatch", "maze", "maze.manifest.json")),
        ("notes/maze/design.md", ("entry_hash_mismatch", "maze", "notes/maze/design.md")),
    ],
)
def test_changed_bytes_fail_both_verifications_and_are_not_mended(
    trust, root, refused, changed, expected
):
    receipts = consume(trust, POLICY).receipts
    (root / changed).write_bytes(b"private wordz")
    assert refused(trust) == refused(trust, verify=confirm, receipts=receipts) == expected
    assert (root / changed).read_bytes() == b"private wordz"


def test_an_entry_with_the_right_hash_and_the_wrong_size_is_refused(trust, refused):
    lying = with_manifest(trust, "gem", [entry("gem/index.html", b"gem", size=1)])
    assert refused(lying) == ("entry_hash_mismatch", "gem", "gem/index.html")


def test_a_failure_in_the_middle_of_the_list_fails_every_record(root, refused):
    trust = trust_of(trusted_root(root, {f"{name}/index.html": name for name in "abc"}))
    (root / "b/index.html").write_text("changed")
    assert refused(trust) == ("artifact_hash_mismatch", "b", "b")


@pytest.mark.parametrize(
    "change",
    [
        {"lifecycle": "inactive"},
        {"lifecycle": "retired"},
        {"role": "harness_fixture"},
        {"record_id": "renamed"},
    ],
)
def test_a_pinned_record_must_be_active_in_its_role_before_any_is_read(
    trust, refused, looks, change
):
    assert refused(with_record(trust, "maze", **change)) == ("registry_invalid", "maze", None)
    assert set(looks) == {"root", "registry.json"}


def test_inactive_records_and_labels_cause_no_disk_access(trust, looks):
    trust = with_record(trust, "maze", lifecycle="inactive", artifact_hash=None)
    trust = with_record(trust, "gem", asset_ref="maze/index.html", design_ref="notes")
    only_gem = with_policy(trust, records=trust.policies[POLICY].records[:1])
    assert list(consume(only_gem, POLICY).files) == ["gem/gem/index.html", "gem/gem/js/宝.js"]
    assert not {"maze", "maze.manifest.json", "notes"} & set(looks)


def test_the_records_of_a_run_share_one_limit(trust, refused, monkeypatch):
    assert formats.MAX_RUN_BYTES == 128 * 2**20
    total = sum(map(len, FILES.values()))
    monkeypatch.setattr(formats, "MAX_RUN_BYTES", total)
    assert consume(trust, POLICY).files == FILES
    monkeypatch.setattr(formats, "MAX_RUN_BYTES", total - 1)
    assert refused(trust) == ("oversize", "maze", "maze.manifest.json")


def test_confirming_returns_its_own_equal_receipts_wherever_the_root_is(trust, root):
    receipts = consume(trust, POLICY).receipts
    moved = trust.model_copy(update={"root": root.rename(root.with_name("moved"))})
    own = confirm(moved, POLICY, receipts)
    assert own == receipts
    assert own[0] is not receipts[0]


def test_a_receipt_with_any_field_tampered_with_is_refused(trust, refused):
    gem, maze = consume(trust, POLICY).receipts
    for field in ReferenceAssetVerificationReceipt.model_fields:
        value = getattr(maze, field)
        other = value + 1 if isinstance(value, int) else "0" * 64
        forged = maze.model_copy(update={field: "harness_fixture" if field == "role" else other})
        found = refused(trust, verify=confirm, receipts=(gem, forged))
        assert found == ("declaration_mismatch", "maze", None), field


def test_dropped_added_or_reordered_receipts_are_refused(trust, refused):
    gem, maze = consume(trust, POLICY).receipts
    for receipts in (), (gem,), (maze, gem), (gem, maze, maze):
        assert refused(trust, verify=confirm, receipts=receipts)[0] == "declaration_mismatch"
    assert refused(trust, None, confirm, receipts=(gem, maze))[0] == "declaration_mismatch"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, playwitness.references; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "numpy", "playwright", "httpx", "pytest"} & set(loaded)


def test_the_manual_explains_every_code():
    manual = (Path(__file__).parents[2] / "docs" / "references.md").read_text("utf-8")
    assert [code for code in get_args(Code) if f"`{code}`" not in manual] == []
