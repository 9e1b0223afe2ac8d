import pytest

from playwitness_contracts.actions import Key, Wait
from tests.support.pages import PAD, TAP, emissions, page, play, said


def attributed(chromium, script, *actions, html=PAD):
    steps = play(chromium, page(html, script), *(actions or [TAP])).steps
    return dict(zip(said(*steps), (each.in_handler for each in emissions(*steps)), strict=True))


def test_every_kind_of_handler_of_a_real_input_is_attributed(chromium):
    script = """
        pad.addEventListener('click', () => say('listener'));
        pad.addEventListener('click', {handleEvent() { say('object') }});
        pad.onpointerdown = () => say('property'); pad.setAttribute('onmouseup', "say('inline')");
        addEventListener('keydown', () => say('key'), true);
        const removed = () => say('removed');
        pad.addEventListener('click', removed); pad.removeEventListener('click', removed)"""
    assert attributed(chromium, script, TAP, Key(keys=("a",))) == dict.fromkeys(
        ["listener", "object", "property", "inline", "key"], True
    )


EXCLUDED = {
    "promise": "pad.onclick = () => Promise.resolve().then(go)",
    "await": "pad.onclick = async () => { await null; go() }",
    "microtask": "pad.onclick = () => queueMicrotask(go)",
    "timer": "pad.onclick = () => setTimeout(go)",
    "frame": "pad.onclick = () => requestAnimationFrame(go)",
    "hover": "pad.onmouseover = go",
    "script-made event": "pad.onkeyup = go; onclick = () => pad.dispatchEvent(new Event('keyup'))",
    "script-made click": "pad.onclick = go; onpointerdown = () => { pad.click(); pad.remove() }",
    "saved event": """document.head.addEventListener('click', go);
        pad.onclick = (e) => setTimeout(() => document.head.dispatchEvent(e))""",
    "saved handler": "pad.onclick = (e) => e.eventPhase ? setTimeout(pad.onclick, 0, e) : go()",
    "forged type and trust": """pad.addEventListener('click', go); setTimeout(() => {
        Object.defineProperty(Event.prototype, 'isTrusted', {get: () => true});
        pad.click(); pad.remove() }, 100)""",
    "trusted event made by script": """document.body.insertAdjacentHTML('beforeend', '<form id=f>');
        f.onsubmit = (e) => { e.preventDefault(); go() };
        fetch('index.html').then(() => f.requestSubmit())""",
    "trusted event made in a microtask": """
        document.body.insertAdjacentHTML('beforeend', '<input type=checkbox id=box>');
        box.onchange = go; pad.onclick = () => queueMicrotask(() => box.click())""",
}


@pytest.mark.parametrize("script", EXCLUDED.values(), ids=EXCLUDED)
def test_what_runs_outside_a_real_handler_is_not_attributed(chromium, script):
    assert attributed(chromium, f"const go = () => say('go'); {script}") == {"go": False}


@pytest.mark.parametrize("kind", ["keyup", "custom"])
def test_a_nested_dispatch_clears_attribution_and_restores_it(chromium, kind):
    script = f"""pad.addEventListener('{kind}', () => say('nested'));
        pad.onclick = () => {{
          say('before'); pad.dispatchEvent(new Event('{kind}')); say('after') }}"""
    assert attributed(chromium, script) == {"before": True, "nested": False, "after": True}


def test_replacing_built_ins_neither_breaks_nor_forges_a_report(chromium):
    script = """pad.onclick = () => { say('real'); setTimeout(say, 5, 'timed') };
        window.String = () => 'forged'; RegExp.prototype.test = () => true;
        JSON.stringify = () => '{}'; window.playwitness = null;
        for (const name of ['get', 'set', 'has', 'delete']) Map.prototype[name] = () => true"""
    assert attributed(chromium, script) == {"real": True, "timed": False}


def test_a_payload_is_canonical_json_as_it_was_at_the_call(chromium):
    script = r"""const p = {b: [1e-7, 1e-6, 1e21, -0], a: '永\ud83d', c: undefined};
        playwitness.event('puzzle.moved', p, 'A move'); p.a = 'later'"""
    [event] = emissions(*play(chromium, page(script=script), Wait()).steps)
    assert event.payload_canonical == '{"a":"永\ufffd","b":[1e-7,0.000001,1e+21,0]}'
    assert (event.type, event.message, event.problem) == ("puzzle.moved", "A move", None)


def test_an_invalid_call_says_why_and_never_throws(chromium):
    calls = {
        "'moved'": "the type must be written as <genre>.<result>",
        "'a.b', [1]": "the payload must be a plain object",
        "'a.b', {x: NaN}": "payload.x is NaN, which is not JSON",
        "'a.b', {x: new Map()}": "payload.x is [object Map], which is not JSON",
        "'a.b', {x: [1n]}": "payload.x.0 is [object BigInt], which is not JSON",
        "'a.b', loop": "the payload contains itself, or is nested too deeply",
        "'a.b', {get x() { throw Error() }}": "reading the payload threw",
        "'a.b', {x: 'x'.repeat(1e5)}": "the payload is over 65536 characters",
    }
    script = "const loop = {}; loop.x = loop;" + "".join(f"playwitness.event({c});" for c in calls)
    recording = play(chromium, page(script=script), Wait())
    assert [each.problem for each in emissions(*recording.steps)] == list(calls.values())
    assert recording.faults == ()


def test_a_flood_of_logged_reports_is_cut_and_noticed(chromium):
    script = "for (let value = 0; value < 9000; value++) console.log('state', {value})"
    recording = play(chromium, page(script=script), Wait())
    assert said(*recording.steps) == list(range(500))
    assert recording.notices == ("events-dropped",)


def test_a_bus_and_the_console_are_heard_for_adapters(chromium):
    script = """window.__EVENT_BUS__ = {emit() {}};
        pad.onclick = () => __EVENT_BUS__.emit('scored', {n: 1});
        console.log('[WIN]', {n: 2}); console.log('[LOSE] {"n": 3}'); console.log('a {b}', 4)"""
    heard = emissions(*play(chromium, page(PAD, script), TAP).steps)
    assert [(e.channel, e.type, e.payload_canonical, e.in_handler) for e in heard] == [
        ("console", "[WIN]", '{"n":2}', False),
        ("console", "[LOSE]", '{"n":3}', False),
        ("bus", "scored", '{"n":1}', True),
    ]
