"""Which of a game's own images are recorded as drawn."""

import pytest

from playwitness_contracts.recording import VirtualClock
from tests.support.pages import TAP, page, play, png_of, said

FILES = {"art/a b.png": png_of(255, 0, 0), "other.png": png_of(0, 0, 255)}
ART = ("art/a b.png",)
CANVAS = "<canvas id=c width=100 height=100></canvas>"
HELPERS = """const URL_OF_ART = 'art/a b.png?v=2';
const load = async (src) => { const i = new Image(); i.src = src; await i.decode(); return i };
const pen = () => c.getContext('2d');
const spare = () => document.createElement('canvas').getContext('2d');
const download = (type) => new Promise((done) => { const r = new XMLHttpRequest();
  r.open('GET', URL_OF_ART); r.responseType = type; r.onload = () => done(r.response); r.send() });
function webgl(colour, kind = 'webgl') {
  const gl = c.getContext(kind), program = gl.createProgram();
  const sources = {[gl.VERTEX_SHADER]: 'void main() { gl_PointSize = 60.; gl_Position.w = 1.; }',
    [gl.FRAGMENT_SHADER]: `uniform sampler2D map; void main() { gl_FragColor = ${colour}; }`};
  for (const [type, source] of Object.entries(sources)) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source); gl.compileShader(shader); gl.attachShader(program, shader);
  }
  gl.linkProgram(program); gl.useProgram(program);
  const upload = (image, unit = 0) => { const texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + unit); gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image); return texture };
  const sample = (unit) => gl.uniform1i(gl.getUniformLocation(program, 'map'), unit);
  const aim = (texture) => { gl.bindFramebuffer(gl.FRAMEBUFFER, texture && gl.createFramebuffer());
    if (texture) gl.framebufferTexture2D(
      gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0) };
  return {gl, upload, sample, aim, draw: () => gl.drawArrays(gl.POINTS, 0, 1)};
}
const textured = (kind) => webgl('texture2D(map, vec2(.5))', kind);"""
TO_FRAMEBUFFER = "const g = textured(); g.aim(g.upload(new ImageData(8, 8), 1)); g.upload(art);"

DRAWN = {
    "drawImage": "pen().drawImage(art, 0, 0)",
    "a slice": "pen().drawImage(art, 0, 0, 4, 4, 10, 10, 40, 40)",
    "bitmap": "pen().drawImage(await createImageBitmap(art), 0, 0)",
    "fetched bitmap": """const blob = await (await fetch(URL_OF_ART)).blob();
        pen().drawImage(await createImageBitmap(blob), 0, 0)""",
    "blob URL": "pen().drawImage(await load(URL.createObjectURL(await download('blob'))), 0, 0)",
    "bytes": """const blob = new Blob([new Uint8Array(await download('arraybuffer'))]);
        pen().drawImage(await createImageBitmap(blob), 0, 0)""",
    "pattern": "pen().fillStyle = pen().createPattern(art, 'repeat'); pen().fillRect(0, 0, 50, 50)",
    "spare canvas": "const s = spare(); s.drawImage(art, 0, 0); pen().drawImage(s.canvas, 0, 0)",
    "pixels": """const s = spare(); s.drawImage(art, 0, 0);
        pen().putImageData(s.getImageData(0, 0, 8, 8), 0, 0)""",
    "bitmap renderer": """const s = new OffscreenCanvas(8, 8);
        s.getContext('2d').drawImage(art, 0, 0);
        c.getContext('bitmaprenderer').transferFromImageBitmap(s.transferToImageBitmap())""",
    "transferred": "c.transferControlToOffscreen().getContext('2d').drawImage(art, 0, 0)",
    "texture": "const g = textured(); g.upload(art); g.draw()",
    "the sampled unit alone": """const g = textured('webgl2'); g.upload(other); g.upload(art, 3);
        g.sample(3); g.draw()""",
    "instanced": """const g = textured(); g.upload(art);
        g.gl.getExtension('ANGLE_instanced_arrays').drawArraysInstancedANGLE(0, 0, 1, 1)""",
    "by way of a framebuffer": f"{TO_FRAMEBUFFER} g.draw(); g.aim(null); g.sample(1); g.draw()",
}
UNUSED = {
    "only loaded": "pen().fillRect(0, 0, 50, 50)",
    "spare canvas": "spare().drawImage(art, 0, 0)",
    "wiped spare canvas": """const s = spare(); s.drawImage(art, 0, 0); s.clearRect(0, 0, 300, 150);
        pen().drawImage(s.canvas, 0, 0)""",
    "hidden canvas": "c.hidden = true; pen().drawImage(art, 0, 0)",
    "outside the canvas": "pen().drawImage(art, -50, 0)",
    "with no size": "pen().drawImage(art, 5, 5, 0, 0)",
    "transparent": "pen().globalAlpha = 0; pen().drawImage(art, 0, 0)",
    "unused pattern": "pen().createPattern(art, 'repeat'); pen().fillRect(0, 0, 50, 50)",
    "upload": "textured().upload(art)",
    "bound, with no sampler": "const g = webgl('vec4(1.)'); g.upload(art); g.draw()",
    "bound to another unit": "const g = textured(); g.upload(art, 1); g.draw()",
    "left in a framebuffer": f"{TO_FRAMEBUFFER} g.draw()",
}


def record(browser, script, html=CANVAS, **options):
    source = f"""{HELPERS} (async () => {{
        const [art, other] = [await load(URL_OF_ART), await load('other.png')];
        {script}; say('done') }})()"""
    recording = play(browser, page(html, source, FILES), TAP, **options)
    assert (recording.faults, said(*recording.steps)) == ((), ["done"])
    return recording


@pytest.mark.parametrize("script", DRAWN.values(), ids=DRAWN)
def test_an_image_is_followed_to_the_canvas(chromium, script):
    assert record(chromium, script).drawn_images == ART


@pytest.mark.parametrize("script", UNUSED.values(), ids=UNUSED)
def test_an_image_that_reaches_no_visible_canvas_is_not_drawn(chromium, script):
    assert record(chromium, script).drawn_images == ()


def test_a_visible_img_is_told_apart_from_a_drawn_or_hidden_one(chromium):
    html = f"{CANVAS}<img src='art/a b.png'><img src=other.png id=thumb>"
    shown = record(chromium, "pen().drawImage(art, 0, 0)", html)
    assert (shown.drawn_images, shown.shown_images) == (ART, ("other.png",))
    assert record(chromium, "thumb.hidden = true", html).shown_images == ART


@pytest.mark.parametrize("skip_paint", [True, False])
def test_skipped_painting_does_not_change_what_counts(chromium, skip_paint):
    script = """const g = textured(); g.upload(art); g.upload(new ImageData(8, 8), 1); let n = 0;
        (function loop() { g.sample(+(++n !== 9)); g.draw(); requestAnimationFrame(loop) })()"""
    assert record(chromium, script, clock=VirtualClock(skip_paint=skip_paint)).drawn_images == ART
