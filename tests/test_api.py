import asyncio

import pytest

from playwitness.api import UsageError, check, open_game
from playwitness.play import GameEvent
from tests.support.commands import GOOD, PAGE
from tests.support.trees import write_tree


def test_a_key_returns_the_sealed_decision_until_the_game_changes(tmp_path):
    game = write_tree(tmp_path / "door", {"index.html": GOOD})
    settings = {"profile": "smoke", "max_actions": 6, "out": game / "out", "key": "k"}
    first = check(game, shadow=True, **settings)
    assert (first.game, first.outcome, first.mode) == ("door", "accept", "shadow")
    assert first.playtest.run_id == first.run_dir.name
    assert check(game, shadow=True, **settings).run_dir == first.run_dir
    harder = check(game, **{**settings, "profile": "puzzle"})
    assert (harder.outcome, harder.subtype) == ("tester_error", "profile_contract_error")
    write_tree(game, {"index.html": GOOD + "\n"})
    assert check(game, shadow=True, **settings).run_dir != first.run_dir


def test_an_unreadable_game_is_returned_as_a_tester_error(tmp_path):
    game = write_tree(tmp_path / "door", {"index.html": GOOD})
    (game / "link.js").symlink_to("index.html")
    result = check(game, out=tmp_path / "out")
    assert (result.outcome, result.subtype) == ("tester_error", "artifact_unreadable")
    assert "link.js" in result.failure.reason


def test_half_an_emoji_in_a_brief_is_spelt_out(tmp_path):
    game = write_tree(tmp_path / "door", {"index.html": GOOD})
    result = check(game, profile="smoke", max_actions=6, out=tmp_path / "out", brief="gem \ud83d")
    assert (result.outcome, result.playtest.request.brief) == ("accept", "gem \\ud83d")


def test_a_misspelt_keyword_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Did you mean profile"):
        check(write_tree(tmp_path, {"index.html": GOOD}), profil="smoke")


def test_a_step_has_the_frame_the_text_and_the_events_even_inside_an_event_loop(tmp_path):
    async def play_it():
        with open_game(write_tree(tmp_path, {"index.html": GOOD}), viewport=(640, 480)) as play:
            return play.boot, play.tap(60, 110)

    before, after = asyncio.run(play_it())
    assert (before.text, after.text) == ("Closed\nStart", "Open\nStart")
    assert after.events == (GameEvent("door.opened", {"wide": True}),)
    assert after.png.startswith(b"\x89PNG")
    assert after.png != before.png


def test_each_action_reaches_a_page_whose_script_lies_under_the_root(tmp_path):
    script = """const say = (what) => playwitness.event("page.saw", { what });
    onkeydown = (event) => say(event.key);
    onmouseup = (event) => say(event.clientX);
    setTimeout(() => { say("late"); throw new Error("boom"); }, 2500);"""
    page = PAGE % "" + '<script src="../lib.js"></script>'
    write_tree(tmp_path, {"game/index.html": page, "lib.js": script})
    with open_game(tmp_path / "game/index.html", root=tmp_path) as play:
        steps = [play.key("ArrowLeft"), play.drag(300, 300, 400, 300), play.wait(2000)]
        assert "boom" in play.faults[0].message
    assert [[e.payload["what"] for e in s.events] for s in steps] == [
        ["ArrowLeft"],
        [400],
        ["late"],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), (f"```html\n{GOOD}\n```", "Markdown")],
    ids=["empty", "fence"],
)
@pytest.mark.long
def test_a_botched_file_gets_a_record_that_names_the_cause(tmp_path, text, cause):
    game = write_tree(tmp_path / "我的 游戏", {"Index.HTM": text})
    result = check(game, profile="smoke", max_actions=6, out=tmp_path / "out")
    assert result.outcome != "tester_error"
    assert cause in " ".join([result.failure.reason, *(each.message for each in result.findings)])
