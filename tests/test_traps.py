"""Pages that have misled people who test games, and tools that have. Most use the smoke profile."""

import re
import subprocess
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import execnet
import pytest
from pytest_playwright import pytest_playwright

from playwitness.actors.kicks import set_going
from playwitness.actors.opening import press_start
from playwitness.actors.scout import Scout
from playwitness.browser import sealed, watchdog
from playwitness.browser.stage import Stage
from playwitness.harness import fixtures, plugin
from playwitness.intake.settings import Settings
from playwitness.vision.words import vocabulary
from playwitness_contracts.actions import Key, Planned
from playwitness_contracts.base import canonical_json
from playwitness_contracts.recording import Recording, VirtualClock
from tests.support.checking import check_with
from tests.support.pages import SMALL, TAP, page, play, texts
from tests.support.scripted import request_for
from tests.support.trees import write_tree

START = "<button id=start style='font-size:40px;margin:40px'>Start</button><h1 id=out>Score 0</h1>"
SCORE = "let n = 0; const score = () => out.textContent = `Score ${++n}`;"
CANVAS = "<canvas id=c width=360 height=400></canvas>"
WEBGL = """const gl = c.getContext('webgl', {failIfMajorPerformanceCaveat: true});
    const draw = (x) => { gl.enable(gl.SCISSOR_TEST); gl.scissor(x, 100, 80, 80);
      gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT) };
    draw(0); onpointerdown = () => draw(200)"""


def game(script, html=START):
    return f"<!doctype html><meta charset=utf-8>{html}<script>{SCORE}{script}</script>"


@pytest.fixture
def smoke(chromium, tmp_path):
    def decide(source, name="index.html", browser=chromium, **settings):
        write_tree(tmp_path / "game", {name: source})
        settings = {"profile": "smoke", "max_actions": 30, "viewport": (640, 480), **settings}
        return check_with(browser, tmp_path / "game" / name, out=tmp_path / "out", **settings)

    return decide


def codes(result):
    return {finding.code for finding in result.findings}


PLAYABLE = {
    "a late dialog about sound covers the game": game(
        """setTimeout(() => veil.hidden = false, 200); quiet.onclick = () => veil.remove()""",
        """<h1 id=out>Score 0</h1><div id=veil hidden style='position:fixed;inset:0;background:tan'>
        <button id=quiet style='margin:60px'>Sound off</button></div>""",
    ),
    "polled key": game(
        """let down; onkeydown = () => down = true; onkeyup = () => down = false;
        (function loop() { if (down) score(); requestAnimationFrame(loop) })()""",
        "<h1 id=out>Score 0</h1><p>Press Space",
    ),
    "drag and drop": game(
        """gem.ondragstart = (e) => e.dataTransfer.setData('text', 'gem');
        out.ondragover = (e) => e.preventDefault(); out.ondrop = score""",
        """<div id=gem draggable=true style='width:120px;height:120px;background:teal'>Gem</div>
        <h1 id=out style='height:400px;background:gold'>Drop here</h1>""",
    ),
    "input unlocked by a transition, then a busy-wait": game(
        """start.style.cssText += 'opacity:.5;transition:opacity .4s'; start.offsetWidth;
        start.style.opacity = 1; start.ontransitionend = () => start.onclick = () => {
          const from = performance.now(); while (performance.now() - from < 50); score() }"""
    ),
    "still title, loop on start, storage on the first line": game(
        """out.textContent = `Best ${localStorage.getItem('best') ?? 0}`; let last;
        const loop = (t) => { if (!last) last = t; out.textContent = `Metres ${t - last | 0}`;
          requestAnimationFrame(loop) };
        start.onclick = () => requestAnimationFrame(loop)"""
    ),
    "tic-tac-toe": game(
        "onclick = ({target}) => { if (target.localName == 'td') target.textContent ||= 'X' }",
        "<style>td { width: 90px; height: 90px; border: 2px solid; font-size: 60px }</style>"
        f"<h1>Tic-tac-toe</h1><table>{'<tr><td><td><td>' * 3}</table>",
    ),
    "start below the fold, pressed again by Space": game(
        "start.onclick = score", f"<h1 style='height:1000px'>Snake</h1>{START}"
    ),
    "death within a second": game(
        """start.onclick = () => { start.hidden = true;
          setTimeout(() => start.hidden = false, 900) }"""
    ),
    "prompt at boot, alert in the loop, reload": game(
        """out.textContent = prompt('Name?'); start.onclick = () => { score();
          setTimeout(() => setInterval(() => {
            alert('Game over'); location.reload() }, 16), 800) }"""
    ),
    "WebGL drawn once": game(WEBGL, CANVAS),
    "pauses when it loses focus": game(
        "start.onclick = score; onblur = document.onvisibilitychange = () => start.onclick = null"
    ),
}


@pytest.mark.parametrize("source", PLAYABLE.values(), ids=PLAYABLE)
def test_a_playable_page_is_accepted(smoke, source):
    result = smoke(source)
    assert result.outcome == "accept", result.failure.reason


WITH_FINDINGS = {
    "touch only": ("addEventListener('touchstart', score)", {"mouse-ignored"}),
    "mouse only": (
        "onpointerdown = (e) => e.pointerType == 'mouse' && score()",
        {"touch-ignored"},
    ),
    "pointer lock and full screen": (
        """start.onclick = () => { out.requestPointerLock(); document.body.requestFullscreen() };
        document.onpointerlockchange = () => document.pointerLockElement && score()""",
        {"pointer-lock", "full-screen"},
    ),
    "missing sound, autoplay": (
        """new Audio('theme.mp3').play();
        start.onclick = () => { new Audio('a.mp3').play(); score() }""",
        {"audio-failed", "request-missing"},
    ),
    "countdown in a worker": (
        """new Worker(URL.createObjectURL(new Blob(['setInterval(() => postMessage(0), 1000)'])));
        start.onclick = score""",
        {"uncontrolled-clock"},
    ),
}


@pytest.mark.parametrize(("script", "expected"), WITH_FINDINGS.values(), ids=WITH_FINDINGS)
def test_what_is_only_worth_knowing_is_a_finding(smoke, script, expected):
    result = smoke(game(script))
    assert (result.outcome, codes(result)) == ("accept", expected)


DEAF = {
    "animates by itself": game(
        "setInterval(score, 250)",
        "<style>@keyframes a { to { margin-left: 150px } } button { animation: a 2s infinite }"
        f"</style>{START}",
    ),
    "hover and focus styling": game(
        "",
        "<style>button { transition: .3s } button:hover { background: red } "
        f"button:focus {{ background: blue }} button:active {{ scale: .8 }}</style>{START}",
    ),
}


@pytest.mark.parametrize("source", DEAF.values(), ids=DEAF)
def test_a_page_that_ignores_input_is_not_accepted(smoke, source):
    result = smoke(source)
    assert (result.outcome, result.subtype) == ("inconclusive", "interaction_unresolved")


def test_an_oddly_named_page_in_another_encoding_is_played(smoke):
    source = game("start.onclick = score").replace("utf-8", "gbk").replace("Start", "开始")
    result = smoke(source.encode("gbk"), "我的 游戏/Index.HTM")
    assert result.outcome == "accept"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        ("<canvas></canvas><script>function draw() { pen.fill", "cut off"),
        (f"```html\n{game('start.onclick = score')}\n```", "Markdown"),
    ],
    ids=["empty", "cut off", "fenced"],
)
def test_unfinished_output_has_its_cause_named(smoke, source, cause):
    result = smoke(source, max_actions=12)
    assert cause in " ".join(finding.message for finding in result.findings)
    assert result.outcome == ("accept" if cause == "Markdown" else "reject")


def test_an_endless_loop_after_start_is_rejected_by_name(smoke, monkeypatch):
    monkeypatch.setattr(watchdog, "HANG_CPU_SECONDS", 0.3)
    result = smoke(game("start.onclick = function deal() { for (;;); }"))
    assert (result.outcome, result.subtype) == ("reject", "hang")
    assert "deal()" in result.failure.reason


def test_a_machine_without_webgl_is_the_testers_error(smoke, monkeypatch):
    monkeypatch.setattr(sealed, "SPEED_FLAGS", (*sealed.SPEED_FLAGS, "--disable-3d-apis"))
    with sealed.SealedBrowser() as without_webgl:
        result = smoke(game(WEBGL, CANVAS), browser=without_webgl)
        assert play(without_webgl, page("Plain")).environment.lacking == ()
    assert (result.outcome, result.subtype) == ("tester_error", "environment_error")
    assert "SwiftShader" in result.failure.reason


def test_a_machine_without_the_fonts_is_the_testers_error(smoke, tmp_path, monkeypatch):
    font = subprocess.check_output(["fc-match", "--format=%{file}", "serif:lang=en"], text=True)
    config = f"<fontconfig><dir>{tmp_path}/fonts</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    write_tree(tmp_path, {"fonts.conf": config, "fonts/only.ttf": Path(font).read_bytes()})
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    source = game("start.onclick = score", f"{START}<p>\U0001f48e 宝石")
    with sealed.SealedBrowser() as without_fonts:
        result = smoke(source, browser=without_fonts)
        assert play(without_fonts, page("Plain")).environment.lacking == ()
    assert (result.outcome, result.subtype) == ("tester_error", "environment_error")
    assert "fonts-noto-cjk and fonts-noto-color-emoji" in result.failure.reason


@pytest.mark.parametrize(("source", "blamed"), [("https://art.test/a.png", 0), ("gone.png", 1)])
def test_drawing_an_image_that_failed_is_a_fault_unless_the_seal_blocked_it(
    chromium, source, blamed
):
    script = f"""const bird = Object.assign(new Image(), {{src: '{source}'}});
        onclick = () => c.getContext('2d').drawImage(bird, 0, 0)"""
    assert len(play(chromium, page(CANVAS, script), TAP).faults) == blamed


def test_space_scores_though_it_would_press_the_focused_start_button_again(chromium):
    script = """start.onclick = () => { out.textContent = 'Go'; n = 0 };
        onkeydown = ({code}) => code == 'Space' && out.textContent != 'Score 0' && score()"""
    snapshot = page(START, SCORE + script)
    stage = Stage(chromium, snapshot, VirtualClock(), viewport=SMALL)
    reporter = SimpleNamespace(request=request_for("play-loop"), profile=None, words=vocabulary())
    with Scout(stage, reporter, (), 1, 1) as scout:
        press_start(scout, trial := scout.trial())
        trial = set_going(trial).trial
        trial.act(Planned(action=Key(keys=("Space",))))
        assert any(re.fullmatch("Score [1-9]", line.text) for line in trial.text)


def test_half_an_emoji_in_a_pages_text_is_sealed_and_can_be_sent_between_workers(chromium):
    script = """out.textContent = 'Gem \\ud83d'; say(out.textContent);
        c.getContext('2d').fillText('Ore \\ud83d', 9, 20)"""
    recording = play(chromium, page(f"<p id=out></p>{CANVAS}", script), TAP)
    shown = texts(recording.frames[-1])
    assert sorted(text[:3] for text in shown) == ["Gem", "Ore"]
    assert execnet.loads(execnet.dumps(shown)) == shown
    assert Recording.model_validate_json(canonical_json(recording)) == recording


def test_no_fixture_option_or_folder_has_a_name_that_pytest_playwright_uses():
    def fixtures_of(module):
        return {n for n, each in vars(module).items() if "Fixture" in type(each).__name__}

    def defaults_of(module, *more):
        parser = Mock()
        module.pytest_addoption(parser, *more)
        added = parser.getgroup().addoption.call_args_list
        return {call.args[0]: call.kwargs.get("default") for call in added}

    ours, theirs = fixtures_of(fixtures), fixtures_of(pytest_playwright)
    assert ("play" in ours, "page" in theirs, ours & theirs) == (True, True, set())
    ours, theirs = (
        defaults_of(plugin),
        defaults_of(pytest_playwright, Mock(has_plugin=lambda _: False)),
    )
    assert ("--game-out" in ours, ours.keys() & theirs.keys()) == (True, set())
    assert theirs["--output"] not in Settings().out.parts  # It empties that folder at each start.
