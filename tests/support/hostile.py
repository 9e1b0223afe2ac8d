"""Pages that never return, never stop asking or never stop growing. None is a playable game.

Each that allocates stops itself under 4 GB, so that a missing guard cannot hurt the machine.
"""

MENU = "<h1>Hostile</h1><button id=start style='font-size:40px'>Start</button>"


def at_load(script):
    return f"<!doctype html>{MENU}<script>{script}</script>"


def after_start(script):
    return at_load(f"start.onclick = () => {{ {script} }};")


def each_frame(script):
    return at_load(f"let n = 0; (function f() {{ n++; {script}; requestAnimationFrame(f); }})();")


def in_worker(script):
    return f"new Worker(URL.createObjectURL(new Blob([`{script}`])))"


def hoarding(count, thing):
    """Keeps one more `thing` on each frame, up to `count` of them."""
    return each_frame(f"if (n <= {count}) (window.kept ??= []).push({thing})")


def burning(rounds):
    return f"for (let i = 0, x = 1; i < {rounds}; i++) window.x = x = (x * 31 + i) | 0;"


SLOW_SHADER = """
const gl = document.body.appendChild(document.createElement('canvas')).getContext('webgl2');
const program = gl.createProgram();
for (const [kind, body] of [
  [gl.VERTEX_SHADER, `void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`],
  [gl.FRAGMENT_SHADER, `precision highp float; uniform float u; out vec4 c; void main() {
    float x = 0.; while (u < 1.) { x = sin(x + gl_FragCoord.x); if (x > 2.) break; }
    c = vec4(x); }`],
]) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, '#version 300 es\\n' + body);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
gl.drawArrays(gl.TRIANGLES, 0, 3);
"""
FILLED_CANVAS = """(() => {
  const c = Object.assign(document.createElement('canvas'), {width: 4096, height: 4096});
  const g = c.getContext('2d');
  g.fillRect(0, 0, 4096, 4096);
  g.getImageData(0, 0, 1, 1);
  return c;
})()"""
STORE = """
const opening = indexedDB.open('hoard');
opening.onupgradeneeded = () => opening.result.createObjectStore('all');
opening.onsuccess = () => {
  const data = new Uint32Array(2 ** 22).map((_, i) => i * 2654435761);
  let n = 0;
  setInterval(() => n++ < 200
    && opening.result.transaction('all', 'readwrite').objectStore('all').put(data, n), 16);
};
"""
BURIED = """
let inner = document.body;
for (let i = 0; i < 20000; i++) inner = inner.appendChild(document.createElement('div'));
inner.textContent = inner.offsetWidth;
"""
DOWNLOAD = """Object.assign(document.createElement('a'),
  {href: URL.createObjectURL(new Blob(['x'])), download: 'x.txt'}).click()"""
FRAME = "document.body.appendChild(document.createElement('iframe'))"
LEAVE_LOOPING = "for (const t of ['beforeunload', 'pagehide', 'unload']) addEventListener(t, spin);"

HOSTILE: dict[str, str] = {
    "loop-at-load": at_load("for (;;);"),
    "loop-after-start": after_start("for (;;);"),
    "loop-in-microtasks": after_start("(function f() { Promise.resolve().then(f); })();"),
    "loop-in-worker": at_load(in_worker("for (;;);")),
    "loop-on-unload": at_load(f"function spin() {{ for (;;); }} {LEAVE_LOOPING}"),
    "loop-in-regex": after_start("/(a+)+b\\1/.test('a'.repeat(60));"),
    "loop-in-shader": after_start(SLOW_SHADER),
    "slow-frames": each_frame(burning(3e8)),
    "slow-steps": at_load(f"setInterval(() => {{ {burning(5e8)} }}, 600);"),
    "hoard-heap": hoarding(90, "new Array(2 ** 22).fill(0.5)"),
    "hoard-buffers": hoarding(48, "new Uint8Array(2 ** 26).fill(1)"),
    "hoard-elements": each_frame(
        "if (n < 150) document.body.insertAdjacentHTML('beforeend', '<p>x</p>'.repeat(5000))"
    ),
    "hoard-canvases": hoarding(45, FILLED_CANVAS),
    "hoard-blobs": hoarding(90, "new Blob([window.part ??= new Uint8Array(2 ** 25).fill(1)])"),
    "hoard-storage": at_load(STORE),
    "hoard-workers": hoarding(300, in_worker("setInterval(() => {}, 1000);")),
    "flood-events": each_frame("for (let i = 0; i < 1000; i++) playwitness.event('a.b', {i});"),
    "flood-logs": each_frame("for (let i = 0; i < 1000; i++) console.log(i), console.table([i]);"),
    "flood-exceptions": each_frame("for (let i = 0; i < 500; i++) Promise.reject(Error(n + i));"),
    "flood-requests": each_frame("for (let i = 0; i < 200; i++) fetch(`${n}-${i}.json`);"),
    "flood-dialogs": after_start("for (;;) alert('Again');"),
    "flood-timers": at_load("(function f() { setTimeout(f); setTimeout(f); })();"),
    "flood-text": at_load("document.body.append('Score 1 '.repeat(2e5));"),
    "open-windows": each_frame("open(location.href)"),
    "open-links": after_start(
        "for (let i = 0; i < 100; i++) Object.assign(document.createElement('a'),"
        " {href: location.href, target: '_blank'}).click();"
    ),
    "download": each_frame(DOWNLOAD),
    "navigate-away": after_start("location.href = 'about:blank';"),
    "navigate-to-script": after_start("location.href = 'javascript:\"<p>Gone\"';"),
    "reload-forever": at_load("location.reload();"),
    "service-worker": at_load(
        "const {register} = ServiceWorkerContainer.prototype, all = navigator.serviceWorker;"
        "all.register('worker.js'); register.call(all, 'worker.js');"
    ),
    "nest-frames": at_load(f"{FRAME}.src = '?' + (+location.search.slice(1) + 1);"),
    "many-frames": each_frame(f"if (n < 50) for (let i = 0; i < 20; i++) {FRAME}"),
    "huge-canvas": at_load(
        "const c = document.body.appendChild(document.createElement('canvas'));"
        "c.width = c.height = 16000; c.getContext('2d').fillRect(0, 0, 16000, 16000);"
    ),
    "crash-renderer": after_start(BURIED),
}
