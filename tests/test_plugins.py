import pytest

from playwitness.plugins import Plugins
from playwitness_contracts.verdict import TesterError
from tests.support.trees import write_tree

HEAD = "from types import SimpleNamespace as Thing\nfrom playwitness.hookspecs import hookimpl\n"


@pytest.fixture
def load(tmp_path):
    return lambda code: Plugins([str(write_tree(tmp_path, {"mine.py": HEAD + code}) / "mine.py")])


def test_the_built_ins_come_through_the_hooks():
    plugins = Plugins()
    assert {"smoke", "puzzle", "trpg"} <= {each.genre for each in plugins.registry.profiles}
    assert [plugins.judge(name).name for name in ("events", "pixels")] == ["events", "pixels"]
    assert plugins.actor("explorer").name == "explorer"


def test_gates_are_chosen_by_profile_and_ordered_by_name(load):
    plugins = load(
        "@hookimpl\ndef playwitness_gates(profile_id):\n"
        "    return [Thing(name='b'), Thing(name='a')] if profile_id == 'smoke' else []"
    )
    assert [gate.name for gate in plugins.gates("smoke")] == ["a", "b"]
    assert plugins.gates("other") == Plugins().gates("smoke") == ()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@hookimpl\ndef playwitness_gate(): ...", "unknown hook 'playwitness_gate'"),
        ("@hookimpl\ndef playwitness_gates(profile): ...", "'profile'"),
        ("def playwitness_gates(profile_id): ...", "playwitness_gates needs the @hookimpl"),
        ("import no_such_module", "no_such_module"),
    ],
)
def test_a_bad_plugin_is_refused_by_name(load, code, message):
    with pytest.raises(TesterError, match=rf"(?s)mine\.py.*{message}"):
        load(code)


def test_a_plugin_cannot_take_the_name_of_a_built_in_judge(load):
    plugins = load("@hookimpl\ndef playwitness_judges():\n    return [Thing(name='pixels')]")
    with pytest.raises(TesterError, match="Two plugins offer the judge 'pixels'"):
        plugins.judge("pixels")


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(TesterError, match="Choose from: events, pixels"):
        Plugins().judge("pixel")
