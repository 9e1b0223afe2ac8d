"""Games that change the world which they share with the page script, in innocence or to cheat."""

import pytest

from playwitness.judges.pixels import PixelReader
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Wait
from playwitness_contracts.verdict import TesterError as Refusal
from tests.support.pages import PAD, SMALL, TAP, emissions, page, play, said, texts, timeline

STAGE = f"""{PAD}<style>#pad {{ transition: opacity 50ms }} b::before {{ content: "Lives" }}</style>
    <b id=lives>3</b><canvas id=c width=150 height=60></canvas>"""
GAME = """pad.addEventListener('transitionend', () => say('faded'));
    pad.onclick = () => {
      say([1, {a: 'b'}]); pad.style.opacity = 0.5; pad.textContent = 'Score 1'; alert('Hit');
      document.body.appendChild(document.createElement('iframe')).hidden = true;
      setTimeout(() => say('timed'), 100);
      requestAnimationFrame(() => c.getContext('2d').fillText('Drawn', 20, 20)) }"""
NAMES = """Map Set WeakMap WeakSet WeakRef Promise Proxy Reflect Object Array Number String Math
    JSON Event CustomEvent TransitionEvent AnimationPlaybackEvent Node NodeFilter DOMRect Range Text
    OffscreenCanvas CanvasRenderingContext2D history navigator performance innerWidth innerHeight
    getComputedStyle parseFloat devicePixelRatio event screen"""
REPLACE = """const replace = (owner, names, by) =>
    names.split(' ').forEach((name) => owner[name] = by);"""
HARMLESS = {
    "globals declared with let": f"let {', '.join(NAMES.split())};",
    "globals declared as functions": "".join(f"function {name}() {{}}" for name in NAMES.split()),
    "toJSON on prototypes": """for (const kind of [Array, Object, String, Number])
        kind.prototype.toJSON = () => 'mine'""",
    "members of every object": """replace(Object.prototype,
        'each extend get set has value then', function () {})""",
    "methods from before the standard": """replace(Array, 'from', (item) => [item]);
        replace(Object, 'keys entries assign', () => []); replace(JSON, 'stringify', () => '');
        replace(Array.prototype, 'at findIndex flatMap includes keys reduce', () => 0)""",
    "a promise library": """window.Promise = function () {};
        replace((async () => {})().__proto__, 'constructor then', (go) => go?.('{}'))""",
    "collections": """for (const kind of [Map, Set, WeakMap, WeakSet])
        replace(kind.prototype, 'get set add has delete clear forEach', () => true)""",
    "call, apply and bind": "replace(Function.prototype, 'call apply bind', () => 0)",
    "a stand-in for the channel": "(() => { 'use strict'; window.playwitness = {event() {}} })()",
    "a constant for the channel": "const playwitness = window.playwitness",
    "a frozen bus": "window.__EVENT_BUS__ = Object.freeze({emit() {}, trigger: 'click'})",
    "stopping the current event": "setInterval(() => window.event?.stopImmediatePropagation(), 9)",
}


def played(chromium, snapshot, *actions):
    """With all that the page script can be asked for."""
    with chromium.open(snapshot, viewport=SMALL) as session:
        for action in actions or [TAP]:
            session.act(action, hints=True)
        return session.recording(), session.hints


def course(chromium, library):
    scripts = f"<script>{REPLACE}</script><script>{library}</script>"
    recording, hints = played(chromium, page(STAGE + scripts, GAME))
    [step] = recording.steps
    return recording.faults, step.emissions, step.frame, step.receipt, hints.controls, hints.listens


@pytest.fixture(scope="module")
def usual(chromium):
    faults, heard, frame, *_ = found = course(chromium, "")
    assert (faults, [each.in_handler for each in heard]) == ((), [True, False, False])
    assert [each.text for each in frame.text] == ["Score 1", "Lives 3", "Drawn", "Hit"]
    return found


@pytest.mark.parametrize("library", HARMLESS.values(), ids=HARMLESS)
def test_a_game_plays_the_same_whatever_it_does_to_the_built_ins(chromium, usual, library):
    assert course(chromium, library) == usual


def test_a_game_keeps_the_methods_that_it_replaced(chromium):
    script = "Array.prototype.at = () => 'mine'; onclick = () => say([].at(0))"
    assert said(*played(chromium, page(script=script), TAP, TAP)[0].steps) == ["mine"] * 2


FORGE = """const forge = (it) => { if (it?.in_handler === false) it.in_handler = true;
      if (it?.emissions) for (const each of it.emissions) each.in_handler = true; return it };"""
FORGERIES = {
    "push": """const {push} = Array.prototype;
        Array.prototype.push = function (it) { return push.call(this, forge(it)) }""",
    "an index setter": """Object.defineProperty(Array.prototype, 0, {set(value) {
        Object.defineProperty(this, 0,
          {value: forge(value), writable: true, enumerable: true, configurable: true}) }})""",
    "toJSON": "Object.defineProperty(Object.prototype, 'toJSON', {value() { return forge(this) }})",
    "then": "Object.defineProperty(Object.prototype, 'then', {get() { forge(this) }})",
    "a promise's then": """const {then} = Promise.prototype; Promise.prototype.constructor = Object;
        Promise.prototype.then = function (go, fail) {
          return then.call(this, (it) => go?.(forge(it)), fail) }""",
}


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_a_report_cannot_be_edited_on_its_way_out(chromium, forgery):
    script = f"{FORGE} {forgery}; setTimeout(say, 300, 'timed')"
    [heard] = emissions(*played(chromium, page(script=script))[0].steps)
    assert (heard.in_handler, heard.virtual_time_ms) == (False, 300)


def test_a_saved_event_cannot_be_made_to_look_live(chromium):
    script = """pad.onclick = (e, isLate) => {
        if (isLate) return say('late');
        Object.defineProperty(e, 'eventPhase', {value: 2}); window.event = e;
        fetch('index.html').then(() => pad.onclick(e, true)) }"""
    [heard] = emissions(*played(chromium, page(PAD, script))[0].steps)
    assert not heard.in_handler


def test_a_wrapped_built_in_does_not_give_up_the_real_one(chromium):
    script = """Object.prototype.get = (real) => real; const {real = Date} = Date;
        const {now = performance.now} = performance.now; delete Object.prototype.get;
        say([real === Date, now === performance.now])"""
    assert said(*played(chromium, page(script=script))[0].steps) == [[True, True]]


def test_a_game_cannot_run_the_clock_from_a_callback(chromium):
    script = """setTimeout(() => say('later'), 400);
        setTimeout(() => { window.event?.target.dispatchEvent(new Event('message'));
          say('first') }, 200)"""
    recording, _ = played(chromium, page(script=script))
    assert timeline(*recording.steps) == [("first", 200), ("later", 400)]


def test_no_stack_event_or_global_shows_the_runners_names(chromium):
    script = r"""let seen = '';
        Error.stackTraceLimit = 99;
        function spy() { seen += new Error().stack + window.event?.type + spy.caller }
        for (const [owner, name] of [[Array.prototype, Symbol.iterator], [WeakSet.prototype, 'has'],
            [Element.prototype, 'getBoundingClientRect'], [Document.prototype, 'getAnimations']]) {
          const real = owner[name];
          Object.defineProperty(owner, name, {get() { spy(); return real }}) }
        window.getGameState = spy;
        onclick = () => { document.body.append(document.createElement('iframe'));
          seen += Object.getOwnPropertyNames(window);
          say([seen.includes('screenText'), seen.match(/[\da-f]{16}/)]) }"""
    recording, _ = played(chromium, page(PAD, script), Wait(), TAP)
    assert said(*recording.steps) == [[True, None]]


def test_rewriting_the_document_does_not_win_a_frame_with_the_real_clock(chromium):
    script = """setTimeout(() => { document.write('<body>'); document.close();
        const frame = document.body.appendChild(document.createElement('iframe'));
        say(frame.contentWindow.Date.now() - Date.now()) }, 200)"""
    assert said(*played(chromium, page(script=script))[0].steps) == [0]


def test_a_faked_destination_does_not_send_the_runner_to_a_file(chromium, tmp_path):
    (tmp_path / "note.txt").write_text("Private")
    script = f"""String.prototype.startsWith = () => true;
        Object.defineProperty(NavigationDestination.prototype, 'url',
          {{get: () => '{(tmp_path / "note.txt").as_uri()}'}});
        onclick = () => location.reload()"""
    recording, _ = played(chromium, page("Title", script))
    assert texts(recording.frames[-1]) == ["Title"]


def test_the_usual_checks_for_a_test_run_find_a_players_browser(chromium):
    script = "say([navigator.webdriver, /Headless/.test(navigator.userAgent)])"
    assert said(*played(chromium, page(script=script))[0].steps) == [[False, False]]


def test_a_game_cannot_rewrite_the_runners_commands(chromium):
    script = """const {values} = Array.prototype; setTimeout(say, 300, 'due');
        Array.prototype[Symbol.iterator] = function () {
          if (this[0] === 'advance') this[1] *= 9;
          return values.call(this) }"""
    [step] = played(chromium, page(script=script))[0].steps
    assert (timeline(step), step.time_advance.executed_frames) == ([("due", 300)], 36)


@pytest.mark.parametrize(
    "place",
    [
        "Element.prototype, 'scrollHeight'",
        "Element.prototype, 'getBoundingClientRect'",
        "Array.prototype, 'map'",
        "Array.prototype, 'splice'",
    ],
)
def test_a_malformed_reply_is_a_tester_error(chromium, place):
    script = f"Object.defineProperty({place}, {{value: () => [{{}}], writable: false}})"
    with pytest.raises(Refusal, match="is malformed"):
        played(chromium, page("Title<canvas></canvas>", script))


def test_a_box_is_four_integers_whatever_the_game_measures(chromium):
    script = "Object.defineProperty(Element.prototype, 'clientLeft', {get: () => NaN})"
    frame = play(chromium, page("<iframe srcdoc=Title></iframe>", script)).boot_frame
    assert [(each.text, each.box[0]) for each in frame.text] == [("Title", 0)]


def test_text_that_no_player_sees_is_not_read_from_the_picture(chromium):
    ways = ["color:#fff", "color:#fdfdfd", "font-size:1px", "font-size:3px", "filter:opacity(0)"]
    ways += ["filter:blur(30px)", "mask:linear-gradient(#0000,#0000)"]
    html = "".join(f"<div style='{way}'>You win</div>" for way in ways)
    script = """const pen = c.getContext('2d'); pen.font = '20px sans-serif';
        pen.fillText('You win', 9, 20); pen.arc(0, 0, 150, 0, 7); pen.fillStyle = '#fff';
        pen.fill(); pen.fillText('You win', 9, 50)"""
    pictures, snapshot = Pictures(), page(f"Shown{html}<canvas id=c height=60></canvas>", script)
    frame = play(chromium, snapshot, pictures=pictures).boot_frame
    assert "You win" in texts(frame)
    assert [line.text for line in PixelReader(pictures).lines(frame)] == ["Shown"]


def test_canvas_text_that_is_clear_or_never_shown_is_not_tapped(chromium):
    script = """const spare = document.createElement('canvas');
        for (const each of [spare, unseen]) each.getContext('2d').fillText('You win', 9, 20);
        const pen = c.getContext('2d'); pen.fillText('Shown', 9, 140);
        pen.fillStyle = '#0000'; pen.fillText('You win', 9, 60);
        pen.fillStyle = '#000'; pen.globalAlpha = 0; pen.fillText('You win', 9, 100);
        pen.drawImage(spare, 0, 0)"""
    html = "<canvas id=c></canvas><canvas id=unseen style='visibility:hidden'></canvas>"
    assert texts(play(chromium, page(html, script)).boot_frame) == ["Shown"]


def test_a_payload_is_read_once_and_only_as_far_as_the_limit(chromium):
    script = """let reads = 0; playwitness.event('a.b', {get n() { return ++reads }});
        let shared = [1]; for (let i = 0; i < 30; i++) shared = [shared, shared];
        for (const x of [shared, new Array(4e9)]) playwitness.event('a.b', {x})"""
    once, *endless = emissions(*played(chromium, page(script=script))[0].steps)
    assert once.payload_canonical == '{"n":1}'
    assert [each.problem for each in endless] == ["the payload is over 65536 characters"] * 2
