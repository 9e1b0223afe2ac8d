import pytest

from playwitness.harness.naming import games_named
from tests.support.trees import write_tree


@pytest.mark.parametrize(
    ("files", "argument", "asked", "games"),
    [
        ("docs/index.html", ".", False, []),
        ("docs/index.html tests/test_a.py", ".", False, []),
        ("index.html tests/test_a.py conftest.py", ".", False, []),
        ("game.toml docs/index.html tests/test_a.py", ".", False, []),
        ("app/game.toml app/rules.py test_a.py", ".", False, []),
        ("tests/site/index.html tests/page.html tests/unit/test_a.py", "tests", False, []),
        ("docs/conf.py docs/_build/index.html", "docs", False, []),
        ("tests/test_a.py", "tests/test_a.py", False, []),
        ("a.html", "a.html", False, ["a.html"]),
        ("index.html", ".", False, ["."]),
        ("a/index.html a/server.py", "a", False, ["a"]),
        ("a/index.html a/test_a.py a/game.toml", "a", False, ["a"]),
        ("a/index.html a/test_a.py", "a", True, ["a"]),
        ("g/a/index.html g/a/test_a.py g/b.html g/conftest.py", "g", False, ["g/a", "g/b.html"]),
        ("g/a/index.html g/a/game.toml g/test_mine.py", "g", False, ["g/a"]),
        ("g/a/index.html g/test_mine.py", "g", True, ["g/a"]),
        ("g/a/game.toml g/a/dist/play.html", "g/a", False, ["g/a"]),
        ("a/index.html b.html", ".", True, ["a", "b.html"]),
    ],
)
def test_only_what_is_plainly_a_game_is_taken_for_one(tmp_path, files, argument, asked, games):
    write_tree(tmp_path, dict.fromkeys(files.split(), ""))
    found = games_named([tmp_path / argument], tmp_path, asked=asked)
    assert found == [tmp_path / name for name in games]
