"""Each way of playing in real time, on a page of a few lines that rewards only that way."""

import random
from functools import partial
from itertools import islice
from types import SimpleNamespace

import pytest

from playwitness.actors.aiming import Chase, Seek, type_words
from playwitness.actors.jumping import flap, leap
from playwitness.actors.keys import headings
from playwitness.actors.scout import Scout
from playwitness.browser.stage import Stage
from playwitness.evidence.snapshot import Snapshot
from playwitness.witness.readout import scores
from playwitness_contracts.actions import Key, Planned, Wait
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.request import Words

PAGE = """<body style="margin:0"><canvas id=c width=600 height=500></canvas><p id=hud></p><script>
const pen = c.getContext('2d'), held = {}; let score = 0, over = false, frame = 0;
const box = (colour, ...place) => { pen.fillStyle = colour; pen.fillRect(...place) };
const pick = (n) => Math.random() * n | 0;
onkeydown = (e) => { held[e.code] = true; window.press?.(e) };
onkeyup = (e) => held[e.code] = false;
%s
(function loop() {
  if (!over) { frame++; pen.clearRect(0, 0, 600, 500); play() }
  hud.textContent = `Score: ${score}`; requestAnimationFrame(loop);
})();
</script>"""
CATCH = """let x = 280, star = [40, 0];
function play() {
  x += 6 * (!!held.ArrowRight - !!held.ArrowLeft);
  if ((star[1] += 3) > 470) { score += Math.abs(star[0] - x - 15) < 35; star = [pick(560), 0] }
  box('navy', x, 470, 50, 20); box('gold', ...star, 20, 20);
}"""
SNAKE = """let head = [10, 10], way = [1, 0], food = [20, 5];
press = (e) => way = {Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1]}[e.code.slice(5)];
function play() {
  if (frame % 10 === 0) head = head.map((n, axis) => n + way[axis]);
  if (`${head}` === `${food}`) { score++; food = [3 + pick(24), 3 + pick(19)] }
  box('green', head[0] * 20, head[1] * 20, 20, 20); box('red', food[0] * 20, food[1] * 20, 20, 20);
}"""
FLAP = """let y = 250, fall = 0, x = 600, gap = 60;
press = () => fall = -5;
function play() {
  y += fall += 0.25;
  if ((x -= 3) < 0) { score++; x = 600; gap = 40 + pick(240) }
  over = y > 500 || (Math.abs(x - 80) < 40 && (y < gap || y > gap + 160));
  box('gold', 90, y, 20, 20); box('green', x, 0, 50, gap); box('green', x, gap + 180, 50, 500);
}"""
LEAP = """let height = 0, rise = 0, x = 900;
press = () => rise = height ? rise : 10;
function play() {
  height = Math.max(height + (rise -= 0.4), 0);
  if ((x -= 5) < 0) { score++; x = 700 + pick(300) }
  over = Math.abs(x - 80) < 25 && height < 30;
  box('gray', 80, 400 - height, 30, 40); box('green', x, 410, 20, 30);
}"""
MOLE = """let mole = [0, 0];
const isHit = (e) => Math.hypot(e.x - mole[0] - 15, e.y - mole[1] - 15) < 15;
c.onclick = (e) => { if (isHit(e)) { score++; frame = 0 } };
function play() {
  if (frame % 60 === 1) mole = [pick(570), pick(470)];
  box('brown', ...mole, 30, 30);
}"""
TYPE = """let word = '', typed = '';
press = (e) => { if ((typed += e.key).endsWith(word)) { score++; word = '' } };
function play() {
  word ||= frame > 20 ? ['plum', 'quince', 'fig'][score % 3] : '';
  pen.font = '30px serif'; pen.fillText(word, 200, 200);
}"""
SPACE = Key(keys=("Space",))
GAMES = {
    "steers under what falls": (CATCH, lambda: Seek(headings(()), fires=False)),
    "turns what glides towards the prize": (SNAKE, lambda: Seek(headings(()), fires=False)),
    "flaps through gaps": (FLAP, lambda: partial(flap, SPACE)),
    "leaps obstacles": (LEAP, lambda: partial(leap, SPACE)),
    "taps what appears": (MOLE, Chase),
    "types what is shown": (TYPE, lambda: type_words),
}


@pytest.fixture
def scout_on(chromium):
    def make(script):
        snapshot = Snapshot({"index.html": (PAGE % script).encode()}, "index.html")
        request = SimpleNamespace(words=Words(), hints=Words(), max_actions=600)
        stage = Stage(chromium, snapshot, VirtualClock(quantum_ms=200))
        return Scout(stage, SimpleNamespace(request=request, profile=None), (), 1, 1)

    return make


@pytest.mark.parametrize(("script", "style"), GAMES.values(), ids=GAMES)
def test_a_style_scores_again_and_again_without_a_screenshot(scout_on, script, style):
    with scout_on(script) as scout:
        trial = scout.trial()
        trial.act(Planned(action=Wait(ms=100)))
        for action in islice(style()(trial, random.Random(1)), 110):
            trial.act(Planned(action=action))
        assert scores(trial.text, scout.words)["score"] >= 3
        assert not trial.needs_screenshots


def test_steering_ends_at_once_where_no_key_steers(scout_on):
    with scout_on(MOLE) as scout:
        trial = scout.trial()
        for action in islice(Seek(headings(()), fires=False)(trial, random.Random(1)), 50):
            trial.act(Planned(action=action))
        assert len(trial.turns) == 6
