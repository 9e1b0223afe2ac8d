import asyncio
import io
import time
import wave

import pytest

from playwitness.browser.site import Site
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Wait
from playwitness_contracts.recording import VirtualClock
from tests.support.pages import PAD, SMALL, TAP, page, pixels, play, png_of, said, timeline


def test_timers_run_in_order_at_their_game_time(chromium):
    script = """
        setTimeout(say, 250, 'late'); setTimeout("say('text')", 20); setTimeout(say, 20, 'second');
        clearTimeout(setTimeout(say, 30, 'cleared')); setTimeout(say, 701, 'next step');
        let n = 0; const id = setInterval(() => { say(++n); if (n == 2) clearInterval(id) }, 200);
        requestIdleCallback(() => say('idle'))"""
    first, second = play(chromium, page(script=script), Wait(), Wait()).steps
    expected = [("idle", 18), ("text", 20), ("second", 20), (1, 200), ("late", 250), (2, 400)]
    assert timeline(first) == expected
    assert timeline(second) == [("next step", 701)]


def test_sixty_frames_a_second_agree_with_the_clock_and_never_read_zero(chromium):
    script = """(function loop() {
        requestAnimationFrame((t) => { say([t, performance.now()]); loop() }) })()"""
    steps = play(chromium, page(script=script), Wait(ms=300), Wait()).steps
    times = said(*steps)
    assert len(times) == 60
    assert all(argument == now > 0 for argument, now in times)
    assert times[-1][0] - times[0][0] == pytest.approx(59 * 1000 / 60)
    assert [step.time_advance.executed_frames for step in steps] == [18, 36]


def test_microtasks_run_between_two_callbacks_of_one_instant(chromium):
    script = """
        setTimeout(async () => { say('a'); await null; await null; say('b') }, 5);
        setTimeout(say, 5, 'c')"""
    assert said(*play(chromium, page(script=script), Wait()).steps) == ["a", "b", "c"]


def test_a_callback_that_throws_is_located_and_the_rest_still_run(chromium):
    game = "setTimeout(say, 300, 'on');\nsetTimeout(function tick() { nothing() }, 200)"
    snapshot = page("<script src=game.js></script>", files={"game.js": game})
    recording = play(chromium, snapshot, Wait())
    [fault] = recording.faults
    assert (fault.file, fault.line, fault.function) == ("game.js", 2, "tick")
    assert fault.action_id == "action-1"
    assert said(*recording.steps) == ["on"]


def test_the_date_is_fixed_and_moves_with_game_time(chromium):
    script = """setTimeout(() => say([
        new Date().toISOString(), Date.now(), new Date(5).getTime(), new Date().getTimezoneOffset(),
        new Intl.DateTimeFormat().format(), new Date() instanceof Date]), 500)"""
    assert said(*play(chromium, page(script=script), Wait()).steps) == [
        ["2025-01-01T12:00:00.500Z", VirtualClock().epoch_ms + 500, 5, 0, "1/1/2025", True]
    ]


def test_a_busy_wait_on_the_clock_ends(chromium):
    script = """onclick = () => {
        const from = performance.now(); while (performance.now() - from < 50); say('done') }"""
    recording = play(chromium, page(script=script), TAP)
    assert (said(*recording.steps), recording.faults) == (["done"], ())


def test_a_timer_that_sets_itself_with_no_delay_lets_time_pass(chromium):
    script = "let n = 0; (function f() { n++; setTimeout(f) })(); setTimeout(() => say(n), 401)"
    assert said(*play(chromium, page(script=script), Wait()).steps) == [107]


SLIDE = "@keyframes slide { to { margin-left: 180px } }"
MOTIONS = {
    "transition": """pad.style.transition = 'margin-left 900ms linear';
        pad.ontransitionend = () => say('end'); onclick = () => pad.style.marginLeft = '180px'""",
    "animation": """pad.onanimationend = () => say('end');
        onclick = () => pad.style.animation = 'slide 900ms linear forwards'""",
    "web animation": """onclick = () => pad.animate(
        {marginLeft: ['0px', '180px']}, {duration: 900, fill: 'forwards'}
    ).onfinish = () => say('end')""",
    "finished promise": """onclick = async () => { await pad.animate(
        {marginLeft: ['0px', '180px']}, {duration: 900, fill: 'forwards'}).finished;
        say('end') }""",
}


@pytest.mark.parametrize("script", MOTIONS.values(), ids=MOTIONS)
def test_an_animation_ends_at_its_game_time_with_a_slow_or_a_fast_actor(chromium, script):
    snapshot = page(f"<style>{SLIDE}</style>{PAD}", script)
    pictures = Pictures()
    fast = play(chromium, snapshot, TAP, Wait(), pictures=pictures)
    with chromium.open(snapshot, viewport=SMALL) as slow:
        slow.act(TAP)
        time.sleep(0.5)  # Longer than what is left of the animation.
        slow.act(Wait())
    assert tuple(slow.steps) == fast.steps
    assert timeline(*fast.steps) == [("end", 1067)]
    edges = [pixels(pictures, frame)[50, :, 0].argmin() for frame in fast.frames]
    assert edges == [0, 107, 180]


def test_an_animation_reports_each_moment_once(chromium):
    style = "<style>@keyframes a { to { opacity: 0 } } #pad { animation: a 200ms 100ms 2 }</style>"
    script = """for (const moment of ['start', 'iteration', 'end'])
        pad.addEventListener('animation' + moment, () => say(moment))"""
    steps = play(chromium, page(style + PAD, script), Wait(), Wait()).steps
    assert timeline(*steps) == [("start", 117), ("iteration", 317), ("end", 517)]


def test_a_frame_shares_the_clock(chromium):
    inner = """<script>setTimeout(() => parent.postMessage(Date.now(), '*'), 300)</script>"""
    script = "onmessage = (event) => say(event.data - Date.now())"
    snapshot = page("<iframe src=inner.html></iframe>", script, {"inner.html": inner})
    assert timeline(*play(chromium, snapshot, Wait()).steps) == [(0, 300)]


def silence():
    data = io.BytesIO()
    with wave.open(data, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    return data.getvalue()


LOADS = {
    "image": "Object.assign(new Image(), {onload: done, src: 'a.png'})",
    "fetch": "fetch('a.json').then((r) => r.json()).then(done)",
    "request": "const r = new XMLHttpRequest(); r.onload = done; r.open('GET', 'a.json'); r.send()",
    "script": """document.body.append(
        Object.assign(document.createElement('script'), {onload: done, src: 'a.js'}))""",
    "font": "new FontFace('a', 'url(a.json)').load().catch(done)",
    "sound": "Object.assign(new Audio('a.wav'), {oncanplaythrough: done})",
    "decoded sound": """fetch('a.wav').then((r) => r.arrayBuffer())
        .then((bytes) => new AudioContext().decodeAudioData(bytes)).then(done)""",
    "WebAssembly": "WebAssembly.instantiateStreaming(fetch('a.wasm')).then(done)",
    "style sheet": """document.head.append(Object.assign(
        document.createElement('link'), {rel: 'stylesheet', onload: done, href: 'a.css'}))""",
    "frame": """document.body.append(
        Object.assign(document.createElement('iframe'), {onload: done, src: 'a.html'}))""",
}


@pytest.mark.parametrize("load", LOADS.values(), ids=LOADS)
def test_time_is_held_while_something_loads(chromium, monkeypatch, load):
    answer = Site.answer

    async def slowly(site, route):
        await asyncio.sleep(0.1 if "/a." in route.request.url else 0)
        await answer(site, route)

    monkeypatch.setattr(Site, "answer", slowly)
    files = {"a.png": png_of(0, 0, 0), "a.json": "1", "a.js": "", "a.css": "", "a.html": "a"}
    files |= {"a.wav": silence(), "a.wasm": b"\0asm\1\0\0\0"}
    script = f"const done = () => say('loaded'); setTimeout(() => {{ {load} }}, 200)"
    steps = play(chromium, page(script=script, files=files), Wait()).steps
    assert timeline(*steps) == [("loaded", 200)]


def test_modules_imported_at_load_have_run_before_time_starts(chromium):
    files = {"a.js": "import('./b.js')", "b.js": "import './c.js'; say('ran')", "c.js": ""}
    recording = play(chromium, page(script="import('./a.js')", files=files), Wait())
    assert timeline(*recording.steps) == [("ran", 0)]
    assert recording.environment.uncontrolled_clocks == ()


def test_a_module_imported_later_arrives_within_its_step_and_is_reported(chromium):
    snapshot = page(script="setTimeout(() => import('./a.js'), 200)", files={"a.js": "say('ran')"})
    recording = play(chromium, snapshot, Wait())
    assert said(*recording.steps) == ["ran"]
    assert recording.environment.uncontrolled_clocks == ("import",)


def test_a_worker_is_reported_as_a_clock_that_is_not_driven(chromium):
    snapshot = page(script="new Worker('w.js')", files={"w.js": "setInterval(() => {}, 100)"})
    assert play(chromium, snapshot).environment.uncontrolled_clocks == ("worker",)


def test_storage_and_time_survive_a_reload_but_not_a_new_play(chromium):
    script = """say([localStorage.loads = +(localStorage.loads ?? 0) + 1, Date.now() % 1000]);
        onclick = () => setTimeout(() => location.reload(), 100)"""
    for _ in range(2):
        assert said(*play(chromium, page(script=script), TAP).steps) == [[1, 0], [2, 250]]


def test_temporal_reads_game_time(chromium):
    script = """setTimeout(() => { say(Temporal.Now.instant().epochMilliseconds - Date.now());
        say(`${Temporal.Now.plainDateTimeISO()}`) }, 250)"""
    [step] = play(chromium, page(script=script), Wait()).steps
    assert said(step) == [0, "2025-01-01T12:00:00.25"]


def test_an_svg_animation_stays_on_its_first_frame(chromium):
    html = """<svg width=400 height=20 style="display:block"><rect width=30 height=20 fill=red>
        <animate attributeName=width to=400 dur=2s fill=freeze /></rect></svg>"""
    pictures = Pictures()
    frames = play(chromium, page(html), Wait(), Wait(), pictures=pictures).frames
    widths = [int((pixels(pictures, each)[10, :, 1] < 128).sum()) for each in frames]
    assert widths == [30, 30, 30]
