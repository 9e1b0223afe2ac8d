import pytest

from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness.intake.settings import load_settings
from tests.support.trees import write_tree


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path / "sub")


def test_the_nearest_file_counts_and_its_paths_start_from_its_folder(tmp_path):
    text = '[tool.playwitness]\nout = "runs"\nprofiles = ["a.toml"]\nplugins = ["g.py", "pkg.g"]'
    write_tree(tmp_path, {"pyproject.toml": text, "sub/pyproject.toml": "[tool.ruff]"})
    settings = load_settings()
    assert settings.out == tmp_path / "runs"
    assert settings.profiles == (tmp_path / "a.toml",)
    assert settings.plugins == (str(tmp_path / "g.py"), "pkg.g")


def test_our_own_file_comes_before_pyproject(tmp_path):
    files = {"pyproject.toml": "tool.playwitness.seed = 2", "playwitness.toml": "seed = 3"}
    write_tree(tmp_path, files)
    assert load_settings().seed == 3


def test_only_the_options_that_were_given_override_the_file(tmp_path):
    write_tree(tmp_path, {"playwitness.toml": 'seed = 3\nprofile = "puzzle"\nout = "runs"'})
    settings = load_settings(None, {"seed": 0, "profile": None, "out": "here"})
    assert (settings.seed, settings.profile, settings.out) == (0, "puzzle", tmp_path / "sub/here")


def test_settings_inside_a_game_count_only_when_the_caller_names_them(tmp_path):
    write_tree(tmp_path, {"sub/playwitness.toml": 'profile = "smoke"', "sub/index.html": ""})
    for path in (tmp_path / "sub", tmp_path / "sub/index.html"):
        with pytest.raises(UsageError, match="may not choose its own settings"):
            load_settings(None, {}, [Game("sub", path)])
    named = load_settings(tmp_path / "sub/playwitness.toml", {}, [Game("sub", tmp_path / "sub")])
    assert named.profile == "smoke"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max-actions = 5", "Did you mean max_actions"),
        ("seed = -1", "seed: Input should be greater"),
        ("seed = true", "seed: Input should be a valid integer"),
        ('judges = ["a", "b", "c"]', "at most 2"),
        ("seed = 1\nseed = 2\n", "line 2"),
        ("tool = 1", "tool is not a known key"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(tmp_path, text, message):
    write_tree(tmp_path, {"playwitness.toml": text})
    with pytest.raises(UsageError, match=rf"playwitness\.toml.*{message}"):
        load_settings()


def test_a_missing_file_and_half_a_character_are_usage_errors(tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        load_settings(tmp_path / "typo.toml")
    with pytest.raises(UsageError, match="task"):
        load_settings(None, {"task": "half \ud83d"})
    with pytest.raises(UsageError, match=r"words\.win"):
        load_settings(None, {"words": {"win": ["half \ud83d"]}})
