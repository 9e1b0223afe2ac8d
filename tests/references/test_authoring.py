import json

import pytest

from playwitness.references import consume
from tests.support.invoking import invoke
from tests.support.references import trust_of, with_record
from tests.support.trees import write_tree


@pytest.fixture
def root(tmp_path):
    files = {"gem/index.html": "gem", "gem/a.js": "js", "gem/.env": "key", "design.md": "idea"}
    return write_tree(tmp_path / '范 "例"', files)


def approve(root, *options, game="gem", name="gem"):
    return invoke("reference", root, root / game, "--id", name, *options)


def registry(root):
    return json.loads((root / "registry.json").read_bytes())


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_the_printed_settings_give_a_writer_the_game_without_its_dotfiles(root):
    done = approve(root, name="gem.v1")
    assert done.returncode == 0
    assert done.stderr == "Approved gem.v1. A writer may see:\n  gem/a.js\n  gem/index.html\n"
    files = consume(trust_of(done.stdout), "gem.v1").files
    assert files == {"gem.v1/gem/a.js": b"js", "gem.v1/gem/index.html": b"gem"}


def test_named_files_are_all_that_a_writer_sees(root, monkeypatch):
    monkeypatch.chdir(root / "gem")
    done = approve(root, "--file", "./a.js", "--file", "../design.md", "--role", "harness_fixture")
    consumed = consume(trust_of(done.stdout), "gem")
    assert consumed.files == {"gem/design.md": b"idea", "gem/gem/a.js": b"js"}
    assert consumed.receipts[0].role == "harness_fixture"


def test_approving_the_same_bytes_again_changes_nothing(root):
    first, before = approve(root), contents(root)
    assert approve(root).stdout == first.stdout
    assert contents(root) == before


def test_an_update_keeps_the_role_labels_and_other_records(root, refused):
    approve(root, name="other")
    old = trust_of(approve(root, "--role", "game_content_gold").stdout)
    old = with_record(old, "gem", design_ref="design.md")
    other = registry(root)["records"][0]
    (root / "gem/a.js").write_text("new")
    new = trust_of(approve(root).stdout)
    first, gem = registry(root)["records"]
    assert (first, gem["role"], gem["design_ref"]) == (other, "game_content_gold", "design.md")
    assert consume(new, "gem").receipts[0].registry_version == 3
    assert refused(old, "gem")[0] == "registry_untrusted"


def test_a_retired_record_is_never_overwritten(root):
    with_record(trust_of(approve(root).stdout), "gem", lifecycle="retired")
    before, done = contents(root), approve(root)
    assert (done.returncode, contents(root)) == (2, before)
    assert "it is retired" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([".", "--id", "gem"], "is not beneath the root"),
        (["..", "--id", "gem"], "is not beneath the root"),
        (["gem", "--id", "gem", "--file", "../x"], "is not beneath the root"),
        (["gem", "--id", "gem", "--file", "gem/x"], "'gem/x': it does not exist"),
        (["gem", "--id", "gem", "--file", "registry.json"], "this command rewrites"),
        (["gem", "--id", "../gem"], "use letters, digits"),
        (["gem", "--id", "gem", "--role", "gold"], "'game_content_gold'"),
        (["gem/index.html", "--id", "gem"], "it is not a folder"),
        (["empty", "--id", "gem"], "the folder has no files"),
        (["link", "--id", "gem"], "it is a link"),
        (["decomposed", "--id", "gem"], "NFC"),
    ],
)
def test_a_mistake_is_a_usage_error_and_writes_nothing(root, monkeypatch, options, message):
    write_tree(root, {"empty/.keep": "", "decomposed/e\u0301.js": ""})
    (root / "link").symlink_to("gem")
    monkeypatch.chdir(root)
    before, done = contents(root), invoke("reference", ".", *options)
    assert (done.returncode, done.stdout, contents(root)) == (2, "", before)
    assert message in done.stderr


def test_a_link_in_the_manifests_place_is_not_written_through(root):
    (root / "gem.manifest.json").symlink_to("design.md")
    assert len(consume(trust_of(approve(root).stdout), "gem").files) == 2
    assert (root / "design.md").read_text() == "idea"
