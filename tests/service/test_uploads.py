"""Zips as people make them. The refusals are tested over HTTP, in test_refusals.py."""

import io

import pytest

from playwitness.intake.errors import UsageError
from playwitness.service.uploads import Upload, unpack
from playwitness_contracts.service import ServiceLimits
from tests.support.serving import zipped

FROM_FINDER = {
    "宝石/": "",
    "宝石/index.html": "page",
    "宝石/图/红.png": "red",
    "宝石/.DS_Store": "litter",
    "__MACOSX/宝石/._index.html": "litter",
}


def unpacked(tmp_path, data, name="gem.zip", **limits):
    game, _ = unpack(Upload(name, io.BytesIO(data)), tmp_path / "game", ServiceLimits(**limits))
    home = game.page.parent
    return game.id, {p.relative_to(home).as_posix(): p.read_text() for p in home.rglob("*.*")}


def named_in(encoding):
    """With no flag that says so, as Windows and the zip program write names."""
    name = "红色.png".encode(encoding)
    stand_in = "x" * len(name)
    return zipped({"index.html": "page", stand_in: "red"}).replace(stand_in.encode(), name)


def test_a_zip_from_finder_gives_the_folder_that_was_zipped(tmp_path):
    files = {"index.html": "page", "图/红.png": "red"}
    assert unpacked(tmp_path, zipped(FROM_FINDER)) == ("宝石", files)


@pytest.mark.parametrize(
    ("name", "data", "game", "page"),
    [
        ("gem.zip", zipped({"./": "", "./index.html": "page"}), "gem", "index.html"),
        ("gem.zip", zipped({"a/dist/index.html": "page", "README.md": ""}), "dist", "index.html"),
        ("gem.zip", zipped({"pong.html": "page"}), "pong", "pong.html"),
        ("index.html", b"page", "game", "index.html"),
        ("C:\\fakepath\\Pong.HTML", b"page", "Pong", "Pong.HTML"),
        ("../../pong.html", b"page", "pong", "pong.html"),
    ],
    ids=range(6),
)
def test_a_game_is_found_and_named_as_check_would(tmp_path, name, data, game, page):
    assert unpacked(tmp_path, data, name) == (game, {page: "page"})


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_names_with_no_stated_encoding_are_read_in_the_configured_one(tmp_path, encoding):
    _, files = unpacked(tmp_path, named_in(encoding), zip_names=encoding)
    assert files == {"index.html": "page", "红色.png": "red"}


def test_names_in_another_encoding_are_refused_with_the_setting(tmp_path):
    with pytest.raises(UsageError, match=r"zip_names .*gbk"):
        unpacked(tmp_path, named_in("gbk"))


def test_a_zip_with_any_one_byte_changed_is_unpacked_or_refused(tmp_path):
    sound, outcomes = zipped({"index.html": "page" * 9}), set()
    for at in range(len(sound)):
        damaged = sound[:at] + bytes([sound[at] ^ 0xFF]) + sound[at + 1 :]
        try:
            outcomes.add(unpacked(tmp_path / str(at), damaged)[1]["index.html"])
        except UsageError:
            outcomes.add("refused")
    assert outcomes == {"page" * 9, "refused"}
