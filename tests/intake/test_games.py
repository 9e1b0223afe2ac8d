import os

import pytest

from playwitness.evidence.layout import mark_output
from playwitness.intake.errors import UsageError
from playwitness.intake.games import find_games, one_game
from tests.support.trees import write_tree


def ids(*paths):
    return [game.id for game in find_games(paths)]


def test_a_folder_holds_pages_and_game_folders_at_any_depth(tmp_path):
    names = ["a.html", "b/Index.HTM", "b/help.html", "c/game.toml", "round/宝 石/index.html"]
    write_tree(tmp_path, dict.fromkeys([*names, "notes.txt"], ""))
    assert ids(tmp_path) == ["a", "b", "c", "宝 石"]


def test_hidden_folders_packages_and_our_output_hold_no_games(tmp_path):
    names = ["a.html", ".old/index.html", "node_modules/x/index.html", "out/evidence.html"]
    write_tree(tmp_path, dict.fromkeys(names, ""))
    mark_output(tmp_path / "out")
    assert ids(tmp_path) == ["a"]


def test_an_index_page_is_named_after_its_folder(tmp_path):
    write_tree(tmp_path, {"snake/index.html": ""})
    assert ids(tmp_path / "snake/index.html") == ["snake"]


def test_games_with_one_name_get_distinct_ids(tmp_path):
    write_tree(tmp_path, dict.fromkeys(["a/x/index.html", "b/x.html", "c/y.html", "c/y.htm"], ""))
    first, second, third, fourth = ids(tmp_path)
    assert (first, second) == ("a-x", "b-x")
    assert third != fourth


def test_a_game_named_twice_is_played_once(tmp_path):
    write_tree(tmp_path, {"a/index.html": ""})
    assert ids(tmp_path, tmp_path / "a") == ["a"]


def test_a_name_that_is_not_utf8_still_gives_text(tmp_path):
    (tmp_path / os.fsdecode(b"a\xff.html")).touch()
    assert ids(tmp_path) == ["a\ufffd"]


def test_a_link_back_up_the_tree_is_not_followed(tmp_path):
    write_tree(tmp_path, {"a.html": ""})
    (tmp_path / "loop").symlink_to(tmp_path)
    assert ids(tmp_path) == ["a"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("typo", "does not exist"), ("docs", "No game found"), ("docs/a.txt", "No game found")],
)
def test_every_path_must_hold_a_game(tmp_path, name, message):
    write_tree(tmp_path, {"a.html": "", "docs/a.txt": ""})
    with pytest.raises(UsageError, match=message):
        ids(tmp_path / "a.html", tmp_path / name)


def test_several_games_are_not_one(tmp_path):
    with pytest.raises(UsageError, match="holds 2 games"):
        one_game(write_tree(tmp_path, {"a.html": "", "b.html": ""}))
