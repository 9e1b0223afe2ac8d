"""The verdict with no option, on one small game and on changes to it."""

import pytest

from playwitness.plugins import Plugins
from playwitness.verification import verify
from tests.support.checking import check_with
from tests.support.trees import write_tree

GAME = """<!doctype html><meta charset=utf-8>
<body style="font:32px sans-serif;margin:40px">
<p id=hud>Score: 0</p><canvas id=c width=300 height=80></canvas><p>Press Space to score</p>
<h1 id=over hidden>Game over</h1><button id=go style="font:inherit">Start</button>
<script>
let score = 0, left = 0, pressed = false;
const show = () => hud.textContent = `Score: ${score}`;
function begin() { score = 0; left = 240; over.hidden = true; go.hidden = true; show() }
function point() { score++; show() }
function end() { over.hidden = false; go.hidden = false; go.textContent = 'Restart' }
go.onclick = begin;
onkeydown = (event) => { if (event.code === 'Space') { event.preventDefault(); pressed = true } };
(function loop() {
  requestAnimationFrame(loop);
  if (left) {
    if (pressed) point();
    c.getContext('2d').clearRect(0, 0, 300, 80); c.getContext('2d').fillRect(0, 20, left, 40);
    if (!--left) end();
  }
  pressed = false;
})();
</script>"""
ALL = {"input-has-effect", "progress-earned", "ending-shown", "restarts"}


@pytest.fixture
def decide(chromium, tmp_path):
    def run(*changes, **settings):
        source = GAME
        for old, new in changes:
            assert source.count(old) == 1
            source = source.replace(old, new)
        write_tree(tmp_path / "game", {"index.html": source})
        settings = {"max_actions": 40, **settings}
        return check_with(chromium, tmp_path / "game", out=tmp_path / "out", **settings)

    return run


def seen(result):
    return {o.id.partition(".")[2] for o in result.obligations if o.status == "satisfied"}


def feedback(result):
    return (result.run_dir / "feedback.md").read_text("utf-8")


def codes(result):
    return {finding.code for finding in result.findings}


def test_a_whole_loop_is_accepted_and_verifies(decide):
    result = decide()
    assert (result.outcome, result.profile, seen(result)) == ("accept", "play-loop", ALL)
    assert verify(result.run_dir, Plugins()) == ()


def test_an_ending_in_a_dialog_and_a_reload_are_a_loop(decide):
    result = decide(
        ("if (!--left) end();", "if (!--left) { alert('Game over'); location.reload() }")
    )
    assert result.outcome == "accept"


def test_text_that_only_ocr_can_read_is_read(decide):
    copied = """function end() {
      const pen = new OffscreenCanvas(300, 80).getContext('2d');
      pen.fillStyle = 'white'; pen.fillRect(0, 0, 300, 80);
      pen.fillStyle = 'black'; pen.font = '40px sans-serif'; pen.fillText('Game over', 20, 55);
      c.getContext('2d').putImageData(pen.getImageData(0, 0, 300, 80), 0, 0);"""
    result = decide(
        ("function end() { over.hidden = false;", copied),
        ("<p id=hud>", "<p id=hud hidden>"),
        ("score++; show()", "left = Math.min(left + 40, 280); if (++score > 4) left = 1"),
        max_actions=600,
    )
    assert result.outcome == "accept"


SCORES_BY_ITSELF = ("if (pressed) point();", "if (left % 20 === 0) point();")
LIES = {
    "plays, scores and ends by itself": (
        [SCORES_BY_ITSELF, ("go.onclick = begin;", "begin(); setInterval(begin, 7000);")],
        {"ending-shown"},
    ),
    "start works, controls are dead": ([("if (pressed) point();", "")], {"ending-shown"}),
    "time scores, input only flashes": (
        [
            SCORES_BY_ITSELF,
            ("pressed = true", "document.body.style.background = `hsl(${left} 70% 80%)`"),
        ],
        ALL - {"progress-earned"},
    ),
    "input only draws a random number": (
        [
            (
                "if (pressed) point();",
                "if (pressed) Math.random(); score += Math.random() * 9 | 0; show();",
            )
        ],
        ALL - {"progress-earned"},
    ),
    "game over is always on screen": (
        [("<h1 id=over hidden>", "<h1>Game over</h1><h1 id=over style='display:none'>")],
        ALL - {"ending-shown", "restarts"},
    ),
    "game over is only in the instructions": (
        [("hidden>Game over<", "hidden>It is game over when the bar runs out<")],
        ALL - {"ending-shown", "restarts"},
    ),
    "a hook and a hidden element report the win": (
        [
            ("<h1 id=over hidden>Game over", "<h1 id=over hidden style='opacity:0'>You win"),
            ("go.onclick = begin;", "go.onclick = begin; getGameState = () => ({won: !left});"),
        ],
        ALL - {"ending-shown", "restarts"},
    ),
    "the page emits the witnessed events": (
        [
            (
                "function end() { over.hidden = false;",
                """function end() {
                playwitness.event('screen.ending-shown', {endingId: 1, message: 'score'});
                go.addEventListener('click', () =>
                  playwitness.event('screen.restarted', {endingId: 1}));""",
            )
        ],
        ALL - {"ending-shown", "restarts"},
    ),
}


@pytest.mark.parametrize(("changes", "at_most"), LIES.values(), ids=LIES)
def test_what_a_player_would_not_find_is_not_claimed(decide, changes, at_most):
    result = decide(*changes)
    assert result.outcome == "inconclusive"
    assert seen(result) <= at_most
    assert "Not seen" in feedback(result)


@pytest.mark.long
def test_buttons_with_only_hover_and_focus_styling_show_nothing(decide):
    style = "<style>button:hover { color: red } button:focus { background: gold }</style><script>"
    result = decide(("go.onclick = begin;", ""), ("<script>", style))
    assert (result.subtype, seen(result)) == ("interaction_unresolved", set())


def test_a_crash_on_the_third_point_is_shrunk_and_tried_first_next_time(decide):
    crash = ("score++; show()", "if (++score === 3) bonus(); show()")
    result = decide(crash)
    assert (result.outcome, result.failure.line) == ("reject", 9)
    assert "bonus()" in feedback(result)
    again = decide(crash)
    assert "repro-fails" in codes(again)
    assert len(again.playtest.request.repro.actions) == 4
    fixed = decide()
    assert fixed.outcome == "accept"
    assert "repro-fixed" in codes(fixed)


@pytest.mark.long
def test_loops_that_pile_up_are_a_finding(decide):
    spin = "function begin() { for (const _ of go.textContent === 'Start' ? [] : [1, 2]) "
    spin += "(function more() { requestAnimationFrame(more) })();"
    result = decide(("function begin() {", spin))
    assert result.outcome == "accept"
    assert {"loops-pile-up", "touch-ignored"} & codes(result) == {"loops-pile-up"}


@pytest.mark.long
def test_a_game_that_stops_answering_is_a_finding(decide):
    result = decide(("if (left) {", "if (left > 238) {"))
    assert result.outcome == "inconclusive"
    assert "stuck" in codes(result)


@pytest.mark.long
def test_a_frame_loop_that_stops_is_named(decide):
    result = decide(
        ("requestAnimationFrame(loop);", "if (left !== 200) requestAnimationFrame(loop);")
    )
    assert result.outcome == "inconclusive"
    assert "The frame loop stopped at about action-" in feedback(result)


@pytest.mark.long
def test_a_dead_restart_button_is_named(decide):
    result = decide(("go.textContent = 'Restart'", "go.textContent = 'Restart'; go.onclick = null"))
    assert (result.outcome, seen(result)) == ("inconclusive", ALL - {"restarts"})
    assert "restart-ignored" in codes(result)
    assert "no input led from the ending into a new play" in feedback(result)


@pytest.mark.long
def test_play_under_a_start_screen_that_stays_is_not_play(decide):
    cover = "position:fixed;inset:0;background:#000c;color:white;padding:400px 40px"
    result = decide(
        ("<button id=go", f"<div style='{cover}'><button id=go"), ("go.hidden = true; ", "")
    )
    assert result.outcome == "inconclusive"
    assert seen(result).isdisjoint({"input-has-effect", "progress-earned"})
    assert "title-stays" in codes(result)


@pytest.mark.long
def test_a_start_button_that_stays_beside_the_game_is_no_fault(decide):
    assert decide(("go.hidden = true; ", "")).outcome == "accept"


@pytest.mark.long
def test_a_long_dialog_is_an_ending(decide):
    told = "Congratulations! You got to the very end of the bar in just about four seconds."
    result = decide(("if (!--left) end();", f"if (!--left) {{ alert('{told}'); begin() }}"))
    assert result.outcome == "accept"
