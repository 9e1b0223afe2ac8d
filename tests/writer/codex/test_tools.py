import re

import pytest

from playwitness.writer.codex.desk import Desk
from playwitness.writer.codex.tools import PAGE_CHARS


def call(desk, tool, **arguments):
    params = {"callId": f"{tool} {arguments}", "tool": tool, "arguments": arguments}
    result = desk.answer({"id": 1, "method": "item/tool/call", "params": params})["result"]
    (content,) = result["contentItems"]
    return result["success"], content.get("text", content.get("imageUrl"))


@pytest.fixture
def desk(workspace):
    return Desk(workspace, lambda text: text)


def test_files_are_written_edited_listed_and_read(desk, workspace):
    (workspace / ".env").write_text("hidden")
    call(desk, "write_file", path="js/游戏.js", text="let a = 1;\r\nlet b = 1;\r\n")
    assert call(desk, "edit_file", path="js/游戏.js", old="= 1", new="= 2")[0] is False
    call(desk, "edit_file", path="js/游戏.js", old="b = 1", new="b = 2")
    assert call(desk, "list_files") == (True, "js/游戏.js 24")
    assert call(desk, "read_file", path="js/游戏.js") == (True, "let a = 1;\r\nlet b = 2;\r\n")


def test_of_the_harnesss_own_files_only_screenshots_can_be_read_and_none_written(desk, workspace):
    (workspace / ".playwitness").mkdir()
    for name in ("frame.png", "project.json"):
        (workspace / ".playwitness" / name).write_bytes(b"abc")
    assert call(desk, "read_file", path=".playwitness/frame.png")[1] == "data:image/png;base64,YWJj"
    assert call(desk, "read_file", path=".playwitness/project.json")[0] is False
    assert call(desk, "write_file", path=".playwitness/frame.png", text="")[0] is False


def test_one_very_long_line_is_read_whole_by_following_the_offsets(desk, workspace):
    text = ",".join(map(str, range(PAGE_CHARS)))
    (workspace / "min.js").write_text(text)
    pages, offset = [], 0
    while offset is not None:
        page, _, more = call(desk, "read_file", path="min.js", offset=offset)[1].partition("\n")
        pages.append(page)
        offset = int(re.search(r"offset (\d+)", more)[1]) if more else None
    assert ("".join(pages), len(pages)) == (text, 6)


@pytest.mark.parametrize(
    "path", ["../sibling/notes", "out/notes", "link", "{sibling}/notes", ".env", "auth.json", "a\0"]
)
def test_nothing_outside_or_private_is_read_or_written(desk, workspace, path):
    sibling = workspace.parent / "sibling"
    files = [sibling / "notes", workspace / ".env", workspace / "auth.json"]
    for file in files:
        file.write_text("private")
    (workspace / "out").symlink_to(sibling)
    (workspace / "link").symlink_to(sibling / "notes")
    path = path.format(sibling=sibling)
    assert call(desk, "read_file", path=path)[0] is False
    assert call(desk, "write_file", path=path, text="changed")[0] is False
    assert call(desk, "edit_file", path=path, old="private", new="changed")[0] is False
    assert [file.read_text() for file in files] == ["private"] * 3
    assert not desk.every_edit_failed


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("shell", {}, "The tools are: list_files"),
        ("read_file", {}, "path: Field required"),
        ("read_file", {"path": "missing.js"}, "Call list_files"),
        ("write_file", {"path": ".", "text": ""}, "not a file"),
        ("write_file", {"path": "a.js", "text": "\ud83d"}, "surrogate|unicode"),
    ],
)
def test_a_mistaken_call_is_explained_to_the_model(desk, tool, arguments, advice):
    success, text = call(desk, tool, **arguments)
    assert not success
    assert re.search(advice, text)


def test_a_write_that_the_disk_refuses_counts_as_failed_until_one_works(desk, workspace):
    (workspace / "file").touch()
    success, text = call(desk, "write_file", path="file/a.js", text="")
    assert (success, desk.every_edit_failed, str(workspace) in text) == (False, True, False)
    call(desk, "write_file", path="a.js", text="")
    assert not desk.every_edit_failed
