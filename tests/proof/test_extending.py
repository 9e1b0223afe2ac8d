import pytest

from playwitness.plugins import Plugins
from playwitness_contracts.verdict import TesterError

SWAP = "puzzle.match3-valid-swap"


def registry_with(tmp_path, text):
    (path := tmp_path / "own.toml").write_text(f'id = "strict"\n{text}\n')
    return Plugins(profiles=[path]).registry


def test_an_extension_requires_more_and_leaves_its_base_alone(tmp_path):
    registry = registry_with(tmp_path, f'extends = "puzzle"\nalso_requires = ["{SWAP}"]')
    strict, puzzle = registry.select("strict"), registry.select("puzzle")
    assert (strict.genre, puzzle.id) == ("strict", "puzzle.match-board")
    assert strict.events == puzzle.events
    assert strict.interaction_optional_rules == puzzle.interaction_optional_rules
    assert strict.obligation(SWAP).default_required
    assert not puzzle.obligation(SWAP).default_required


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('extends = "puzle"', "the genre of one profile, not 'puzle'"),
        ("extends = 3", "the genre of one profile, not 3"),
        ('extends = "match3-standard"', "the genre of one profile"),
        ('extends = "puzzle"\nwitnessed = true', "not witnessed"),
        ('extends = "puzzle"\nalso_requires = ["puzzle.x"]', "also_requires 'puzzle.x'"),
        (f'extends = "puzzle"\nalso_requires = "{SWAP}"', "also_requires: Input should be"),
    ],
)
def test_a_wrong_extension_is_refused_by_name(tmp_path, text, problem):
    with pytest.raises(TesterError, match=f"own.toml: .*{problem}"):
        registry_with(tmp_path, text)
