import hashlib
import os

import pytest

from playwitness.evidence import safe_read
from playwitness.evidence.layout import mark_output
from playwitness.evidence.snapshot import MAX_BYTES, MAX_DEPTH, Snapshot, take_snapshot
from playwitness_contracts.verdict import TesterError
from tests.support.trees import write_tree


@pytest.fixture(autouse=True, params=["openat", "lstat"])
def platform(request, monkeypatch):
    monkeypatch.setattr(safe_read, "HAS_OPENAT", request.param == "openat")


@pytest.fixture
def folder(tmp_path):
    write_tree(tmp_path, {"private/notes.txt": "private", "private/main.js": "private"})
    return write_tree(tmp_path / "game", {"index.html": "page", "js/main.js": "script"})


def refusal(function, *arguments):
    with pytest.raises(TesterError) as raised:
        function(*arguments)
    assert raised.value.verdict.subtype == "artifact_unreadable"
    return str(raised.value)


def on_opening(monkeypatch, name, change):
    """Make a change in the gap between the reader's look at a name and its use of it."""
    look = safe_read.Folder.look
    pending = [change]

    def look_then_change(self, looked_at):
        seen = look(self, looked_at)
        looks.append(looked_at)
        # The first look only tells files from folders.
        if looks.count(name) == 2 and pending:
            pending.pop()()
        return seen

    looks = []
    monkeypatch.setattr(safe_read.Folder, "look", look_then_change)


def test_hash_covers_the_label_and_each_length_prefixed_file_in_byte_order():
    parts = [b"Z.js", b"1", b"a.js", b"", "宝.js".encode(), b"22"]
    expected = b"artifact-snapshot" + b"".join(len(p).to_bytes(8, "big") + p for p in parts)
    snapshot = Snapshot({"宝.js": b"22", "a.js": b"", "Z.js": b"1"}, "a.js")
    assert snapshot.artifact_hash == hashlib.sha256(expected).hexdigest()


def test_a_byte_moved_from_content_to_name_changes_the_hash():
    assert Snapshot({"a": b"bc"}, "a").artifact_hash != Snapshot({"ab": b"c"}, "a").artifact_hash


def test_a_folder_is_read_once_and_later_edits_are_not_served(folder):
    snapshot = take_snapshot(folder)
    write_tree(folder, {"js/main.js": "edited", "late.js": "late"})
    assert snapshot.read("js/main.js") == b"script"
    assert snapshot.read("late.js") is None
    assert snapshot.files == {"index.html": b"page", "js/main.js": b"script"}


def test_hidden_files_packages_and_our_output_do_not_change_the_hash(folder):
    before = take_snapshot(folder).artifact_hash
    write_tree(folder, {".env": "x", ".git/HEAD": "x", "node_modules/a/a.js": "x", "out/a.png": ""})
    mark_output(folder / "out")
    assert take_snapshot(folder).artifact_hash == before


def test_a_package_joins_the_snapshot_when_the_game_asks_for_it(folder):
    write_tree(folder, {"node_modules/a/a.js": "a", "node_modules/b/b.js": "b"})
    snapshot = take_snapshot(folder)
    assert snapshot.read("node_modules/a/a.js") == b"a"
    assert set(snapshot.files) == {"index.html", "js/main.js", "node_modules/a/a.js"}


def test_an_index_in_any_letter_case_is_the_entry(tmp_path):
    game = write_tree(tmp_path / "我的 游戏", {"Index.HTM": "page", "about.html": ""})
    assert take_snapshot(game).entry == "Index.HTM"


def test_a_lone_page_holds_only_the_web_assets_that_it_asks_for(folder):
    snapshot = take_snapshot(folder / "index.html")
    assert set(snapshot.files) == {"index.html"}
    assert snapshot.read("js/main.js") == b"script"
    write_tree(folder, {"js/main.js": "edited"})
    assert snapshot.read("js/main.js") == b"script"


@pytest.mark.parametrize(
    "path",
    ["taxes.pdf", ".hidden.js", "../private/main.js", "js/../../private/main.js", "a\0.js", "js"],
)
def test_a_lone_page_cannot_read_private_files(folder, path):
    write_tree(folder, {"taxes.pdf": "private", ".hidden.js": "private"})
    assert take_snapshot(folder / "index.html").read(path) is None


def test_a_missing_file_stays_missing(folder):
    snapshot = take_snapshot(folder / "index.html")
    assert snapshot.read("late.js") is None
    write_tree(folder, {"late.js": "late"})
    assert snapshot.read("late.js") is None


def test_a_root_lets_a_game_reach_assets_beside_it(folder, tmp_path):
    write_tree(tmp_path, {"shared/lib.js": "lib"})
    snapshot = take_snapshot(folder, tmp_path)
    assert (snapshot.entry, snapshot.read("shared/lib.js")) == ("game/index.html", b"lib")
    assert "not beneath the root" in refusal(take_snapshot, folder, tmp_path / "shared")


@pytest.mark.parametrize("target", ["private", "private/notes.txt", "nowhere"])
def test_a_link_is_refused_by_name(folder, tmp_path, target):
    (folder / "js/link").symlink_to(tmp_path / target)
    assert "js/link: it is a link" in refusal(take_snapshot, folder)


def test_a_game_that_is_itself_a_link_is_refused(folder, tmp_path):
    (tmp_path / "alias").symlink_to(folder)
    assert "alias: it is a link" in refusal(take_snapshot, tmp_path / "alias")


@pytest.mark.parametrize(
    ("swapped", "target"), [("js/main.js", "private/main.js"), ("js", "private")]
)
def test_a_swap_for_a_link_mid_read_is_refused(folder, tmp_path, monkeypatch, swapped, target):
    def swap():
        (folder / swapped).rename(tmp_path / "moved")
        (folder / swapped).symlink_to(tmp_path / target)

    on_opening(monkeypatch, (folder / swapped).name, swap)
    assert swapped in refusal(take_snapshot, folder)


def test_a_swap_for_another_file_mid_read_is_refused(folder, tmp_path, monkeypatch):
    other = tmp_path / "private/main.js"
    on_opening(monkeypatch, "main.js", lambda: other.replace(folder / "js/main.js"))
    assert "was replaced" in refusal(take_snapshot, folder)


@pytest.mark.parametrize("content", ["pa", "PAGE", "page and more"])
def test_a_file_truncated_or_rewritten_mid_read_is_refused(folder, monkeypatch, content):
    fdopen = os.fdopen
    os.utime(folder / "index.html", (1, 1))

    def rewrite_then_read(*arguments, **options):
        (folder / "index.html").write_text(content)
        return fdopen(*arguments, **options)

    monkeypatch.setattr(os, "fdopen", rewrite_then_read)
    assert "index.html: it changed while" in refusal(take_snapshot, folder)


def test_a_root_replaced_during_the_run_is_refused(folder, tmp_path):
    snapshot = take_snapshot(folder / "index.html")
    folder.rename(tmp_path / "moved")
    (tmp_path / "private").rename(folder)
    assert "replaced during the run" in refusal(snapshot.read, "main.js")


def test_a_sparse_file_counts_at_its_logical_size(folder):
    with (folder / "z.bin").open("wb") as file:
        file.truncate(MAX_BYTES - 1)
    assert "z.bin: it takes the game past 128 MiB" in refusal(take_snapshot, folder)


def test_a_pipe_is_refused_without_blocking(folder):
    os.mkfifo(folder / "pipe")
    assert "pipe: it is not a regular file" in refusal(take_snapshot, folder)


def test_a_name_that_is_not_utf8_is_refused_in_printable_words(folder):
    (folder / os.fsdecode(b"\xb1\xa6.js")).touch()
    assert r"\xb1\xa6.js: its name is not UTF-8" in refusal(take_snapshot, folder)


def test_endless_nesting_is_refused(folder):
    write_tree(folder, {"d/" * (MAX_DEPTH + 1) + "a.js": ""})
    assert "folders deep" in refusal(take_snapshot, folder)


def test_a_private_key_beside_a_game_is_no_part_of_it(tmp_path):
    for name in ("index.html", "id_ed25519", "server.PEM", "sky.env"):
        (tmp_path / name).write_text("x")
    snapshot = take_snapshot(tmp_path)
    assert snapshot.read("id_ed25519") is None
    assert sorted(snapshot.files) == ["index.html", "sky.env"]


def test_a_refusal_names_the_file_but_not_where_the_game_is_kept(tmp_path):
    (game := tmp_path / "private-name" / "game").mkdir(parents=True)
    (game / "link.js").symlink_to("elsewhere")
    with pytest.raises(Exception, match=r"^Cannot read game/link\.js: it is a link"):
        take_snapshot(game)
