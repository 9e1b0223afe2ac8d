import socket

import pytest

from tests.support.commands import BROKEN, GOOD, Project

RAN = "open('ran', 'w')"


def test_another_project_is_left_alone(tmp_path):
    own = """import sys, pytest

@pytest.fixture
def game():
    return "chess"

def test_own_fixture(game):
    assert game == "chess"

@pytest.mark.parametrize("game, verdict", [(1, 2)])
def test_own_parameters(game, verdict):
    assert (game, verdict) == (1, 2)

def test_nothing_heavy_is_loaded():
    heavy = {"cv2", "httpx", "jinja2", "numpy", "pydantic", "playwitness.plugins"}
    assert not heavy & set(sys.modules)
"""
    project = Project(tmp_path, {"docs/index.html": BROKEN, "tests/test_own.py": own})
    done = project.run("pytest", ".", "-q")
    assert (done.returncode, done.stdout.splitlines()[-1][:11]) == (0, "3 passed in")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("file", "content", "argument"),
    [
        ("games/gem/conftest.py", RAN, "games/gem"),
        ("games/gem/conftest.py", RAN, "games/gem/index.html"),
        ("games/gem/tests/conftest.py", RAN, "games/gem"),
        ("games/test-gem/conftest.py", RAN, "games"),
        ("games/gem/pytest.ini", "[pytest]\naddopts = --co", "games/gem"),
    ],
)
def test_pytest_files_inside_a_named_game_are_refused_unread(tmp_path, file, content, argument):
    games = {"games/gem/index.html": BROKEN, "games/test-gem/index.html": BROKEN}
    done = Project(tmp_path, {**games, file: content}).run("pytest", argument)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert f"{file} is inside the game" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_finding_no_game_fails_with_the_reason(tmp_path):
    project = Project(tmp_path, {"games/notes.txt": ""})
    done = project.run("pytest", "games", "--game-profile", "smoke")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "No game found in games" in done.stderr


def test_a_test_that_needs_games_does_not_pass_without_any(tmp_path):
    done = Project(tmp_path, {"test_mine.py": "def test_it(game): assert game"}).run("pytest")
    assert done.returncode == 1
    assert "Name them with --game-path" in done.stdout


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("test_mine.py", "def test_it(play): ...", "holds tests of your own"),
        ("conftest.py", "judges = None", "overrides the fixture judges"),
    ],
)
def test_what_a_remote_worker_would_leave_out_is_refused_before_it_is_contacted(
    tmp_path, file, content, message
):
    project = Project(tmp_path, {"a.html": GOOD, file: content})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        worker = f"socket=127.0.0.1:{listener.getsockname()[1]}"
        done = project.run("pytest", ".", "--game-seed=1", "--tx", worker)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert message in done.stderr


def test_a_manifest_gives_one_item_for_each_row_and_other_tables_are_left_alone(tmp_path):
    rows = "path,profile\na.html,smoke\na.html,play-loop\n宝石.html,"
    files = {"a.html": "", "宝石.html": "", "games.csv": rows, "data.csv": "path\n/etc"}
    project = Project(tmp_path, files)
    listed = project.run("pytest", "games.csv", "--co", "-q", "-k", "not 宝石").stdout.splitlines()
    assert [line[:25] for line in listed[:3]] == [*["games.csv::test_playable["] * 2, ""]
    assert "not found" in project.run("pytest", "data.csv").stderr


def test_games_with_one_name_are_distinct_items_that_k_can_find(tmp_path):
    files = {"a/宝石/index.html": "", "b/宝石/index.html": "", "b/other.html": ""}
    done = Project(tmp_path, files).run("pytest", "a", "b", "--co", "-q", "-k", "宝石")
    assert done.stdout.splitlines()[:3] == [
        r"a/宝石/index.html::test_playable[a-\u5b9d\u77f3]",
        r"b/宝石/index.html::test_playable[b-\u5b9d\u77f3]",
        "",
    ]


def test_a_folder_name_that_is_not_utf_8_reaches_allure(tmp_path):
    project = Project(tmp_path, {"games/a\udcff/index.html": "", "games/a\udcff/game.toml": "x"})
    done = project.run("pytest", "games", "--alluredir=allure")
    assert "UnicodeEncodeError" not in done.stdout + done.stderr
    assert project.allure()["a\ufffd"]["statusDetails"]["message"].startswith(
        "a\ufffd: tester error"
    )
