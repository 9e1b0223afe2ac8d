"""What a run keeps when it cannot finish."""

import pytest

from playwitness.plugins import Plugins
from playwitness.verification import verify
from tests.support.checking import check_with
from tests.support.trees import write_tree

FAILING_ACTOR = """from playwitness.actors.scout import Plan
from playwitness.hookspecs import hookimpl
from playwitness_contracts.actions import Planned, Tap, Wait
from playwitness_contracts.verdict import TesterError

class Failing:
    name = "failing"

    def plan(self, scout):
        if %s:
            scout.trial().act(Planned(action=Tap(x=9, y=9)))
            raise TesterError("registry_error", "The actor gave up.")
        return Plan((Planned(action=Wait()),))

@hookimpl
def playwitness_actors():
    return [Failing()]
"""
PAGE = "<h1>Hello</h1><script>onclick = () => fetch('late.txt')</script>"


@pytest.fixture
def check_failing(chromium, tmp_path):
    def run(when, page):
        files = {"game/lone.html": page, "game/late.txt": "x", "actor.py": FAILING_ACTOR % when}
        write_tree(tmp_path, files)
        settings = {"plugins": [str(tmp_path / "actor.py")], "actor": "failing", "profile": "smoke"}
        return check_with(chromium, tmp_path / "game/lone.html", out=tmp_path / "out", **settings)

    return run


@pytest.mark.parametrize("roll", [1, 2])
def test_finished_rolls_are_kept_when_a_later_one_reads_a_new_file_and_fails(check_failing, roll):
    result = check_failing(f"scout.roll_id == {roll}", PAGE)
    assert (result.outcome, len(result.playtest.rolls)) == ("tester_error", roll - 1)
    assert "late.txt" in (result.run_dir / "game.json").read_text("utf-8")
    assert verify(result.run_dir, Plugins()) == ()


def test_an_error_at_the_phone_size_does_not_hide_a_reject(check_failing):
    result = check_failing("scout.is_side_look and scout.stage.viewport.touch", PAGE)
    assert result.outcome == "tester_error"
    broken = "<h1>Hello</h1><script>if (innerWidth > 999) missing()</script>"
    result = check_failing("scout.is_side_look and scout.stage.viewport.touch", broken)
    assert (result.outcome, result.failure.line) == ("reject", 1)
