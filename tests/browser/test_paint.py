import pytest

from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Key, Wait
from playwitness_contracts.recording import VirtualClock
from tests.support.pages import SMALL, TAP, page, pixels, play, said

CANVAS = "<canvas id=c width=200 height=100></canvas><canvas id=d width=200 height=100></canvas>"
LOOP = """let n = 0; const loop = (draw, last = 1e9) =>
    requestAnimationFrame(() => { draw(); if (++n < last) loop(draw, last) });"""
PEN = """const pen = c.getContext('2d');
    const fill = (colour, ...box) => { pen.fillStyle = colour; pen.fillRect(...box) };
    const dot = () => fill('red', n * 2, 40, 8, 8);"""
GL = """const gl = c.getContext('webgl', OPTIONS), program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, `attribute float a; uniform float x;
        void main() { gl_Position = vec4(x + a, 0, 0, 1); gl_PointSize = 8.; }`],
      [gl.FRAGMENT_SHADER, 'void main() { gl_FragColor = vec4(1, 0, 0, 1); }']]) {
      const shader = gl.createShader(kind); gl.shaderSource(shader, source);
      gl.compileShader(shader); gl.attachShader(program, shader);
    }
    gl.linkProgram(program); gl.useProgram(program); gl.clearColor(0, 0, 1, 1);
    const x = gl.getUniformLocation(program, 'x'), place = new Float32Array(1);
    const clear = () => gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const dot = () => {
      place[0] = n / 50 - .9; gl.uniform1fv(x, place);
      place[0] = 9; gl.drawArrays(gl.POINTS, 0, 1) };
    const reds = () => { const all = new Uint8Array(800);
      gl.readPixels(0, 50, 200, 1, gl.RGBA, gl.UNSIGNED_BYTE, all);
      return all.filter((value, i) => i % 4 == 0 && value).length };"""
PLAIN, PRESERVED = (GL.replace("OPTIONS", o) for o in ("{}", "{preserveDrawingBuffer: true}"))

SCENES = {
    "2D repaint": (PEN + "loop(() => { fill('blue', 0, 0, 200, 100); dot() })", 8),
    "2D trail": (PEN + "loop(() => { fill('rgba(0,0,255,.01)', 0, 0, 200, 100); dot() })", 70),
    "2D clipped repaint": (
        PEN
        + """loop(() => { pen.save(); pen.beginPath(); pen.arc(99, 0, 20, 0, 7); pen.clip();
            fill('blue', 0, 0, 200, 100); pen.restore(); dot() })""",
        162,
    ),
    "repaint": (PLAIN + "loop(() => { clear(); dot() })", 8),
    "no clear": (PLAIN + "loop(dot)", 8),
    "on demand": (PLAIN + "onpointerdown = () => { clear(); dot() }", 8),
    "loop stops mid-step": (PLAIN + "loop(() => { clear(); dot() }, 20)", 8),
    "preserved trail": (PRESERVED + "loop(dot)", 162),
    "preserved, cleared once": (PRESERVED + "loop(() => { if (n == 68) clear(); dot() })", 26),
    "preserved, cleared through a mask": (
        PRESERVED
        + """loop(() => { gl.colorMask(false, true, false, false); clear();
            gl.colorMask(true, true, true, true); dot() })""",
        162,
    ),
    "copied to another canvas": (
        PLAIN + "loop(() => { dot(); d.getContext('2d').drawImage(c, 0, 0) }); c.hidden = true",
        162,
    ),
}


def both_ways(chromium, script, pictures=None):
    snapshot = page(CANVAS, LOOP + script)
    skipped, whole = (
        play(chromium, snapshot, TAP, Wait(), clock=VirtualClock(skip_paint=on), pictures=pictures)
        for on in (True, False)
    )
    assert skipped.faults == ()
    assert skipped.frames == whole.frames
    assert said(*skipped.steps) == said(*whole.steps)
    return skipped


@pytest.mark.parametrize(("script", "red_width"), SCENES.values(), ids=SCENES)
def test_skipping_paint_changes_no_frame(chromium, script, red_width):
    pictures = Pictures()
    picture = pixels(pictures, both_ways(chromium, script, pictures).frames[-1]).astype(int)
    is_red = picture[:, :, 0] - picture[:, :, 2] > 100
    assert is_red.any(axis=0).sum() == pytest.approx(red_width, abs=4)


def test_a_read_back_sees_the_frame_that_was_just_drawn(chromium):
    script = PLAIN + "loop(() => { clear(); dot(); if (n % 30 == 15) say(reds()) })"
    assert said(*both_ways(chromium, script).steps) == [8, 8, 8]


def test_drawing_to_a_texture_is_never_skipped(chromium):
    script = """const texture = gl.createTexture(), target = gl.createFramebuffer();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 200, 100, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
        loop(() => {
          gl.bindFramebuffer(gl.FRAMEBUFFER, target);
          gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
          dot(); if (n == 70) say(reds());
          gl.bindFramebuffer(gl.FRAMEBUFFER, null); clear(); dot() })"""
    assert said(*both_ways(chromium, PLAIN + script).steps) == [148]


@pytest.mark.parametrize("scene", ["2D trail", "no clear", "preserved trail"])
def test_a_frame_does_not_depend_on_which_earlier_ones_were_captured(chromium, scene):
    snapshot = page(CANVAS, LOOP + SCENES[scene][0])
    with chromium.open(snapshot, viewport=SMALL, capture=False) as session:
        session.act(TAP, capture=False)
        assert session.act(Wait()).frame == play(chromium, snapshot, TAP, Wait()).frames[-1]


def test_only_the_frame_that_is_captured_is_painted(chromium):
    """The page counts beneath our wrapper, where only draws that really run arrive."""
    script = """let drawn = 0; const kind = WebGLRenderingContext.prototype, real = kind.drawArrays;
        kind.drawArrays = function (...args) { drawn++; real.apply(this, args) };"""
    script += (
        PLAIN
        + """loop(() => { gl.getUniformLocation(program, 'x'); clear(); dot() });
        onkeydown = () => say(drawn)"""
    )
    key = Key(keys=("a",))
    assert said(*play(chromium, page(CANVAS, LOOP + script), key, key, key).steps) == [1, 2, 3]
