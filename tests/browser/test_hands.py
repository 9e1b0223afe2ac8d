import pytest

from playwitness.browser.session import Withheld
from playwitness_contracts import verdict
from playwitness_contracts.actions import Drag, Key, Move, Scroll, Tap, Text, Wait
from playwitness_contracts.recording import VirtualClock
from tests.support.pages import PAD, PHONE, SMALL, TAP, page, play, said, texts, timeline

BOTH = pytest.mark.parametrize("viewport", [SMALL, PHONE], ids=["mouse", "touch"])


def hearing(types, value="e.type"):
    return f"for (const type of '{types}'.split(' ')) addEventListener(type, (e) => say({value}));"


def test_a_key_is_held_across_frames_for_a_game_that_polls(chromium):
    script = """let down; onkeydown = (e) => down = e.code; onkeyup = () => down = null;
        (function loop() { if (down) say(down); requestAnimationFrame(loop) })()"""
    held = Key(keys=("a",), keep_down=True)
    actions = Key(keys=("ArrowLeft",)), held, Wait(), Key(keys=("a",)), Wait()
    steps = play(chromium, page(script=script), *actions).steps
    assert said(steps[0]) == ["ArrowLeft"] * 6
    assert [len(said(step)) for step in steps[1:]] == [36, 36, 6, 0]


@pytest.mark.parametrize(
    ("viewport", "expected"), [(SMALL, ["fine", "hover"]), (PHONE, ["coarse", "none"])]
)
def test_media_queries_tell_a_mouse_from_a_finger(chromium, viewport, expected):
    script = """const kinds = { pointer: ['fine', 'coarse', 'none'], hover: ['hover', 'none'] };
        for (const [feature, values] of Object.entries(kinds))
            say(values.find((value) => matchMedia(`(${feature}: ${value})`).matches))"""
    assert said(play(chromium, page(script=script), Wait(), viewport=viewport).steps[0]) == expected


def test_an_unknown_key_is_the_testers_error(chromium):
    with pytest.raises(verdict.TesterError, match="'Jump' is not a key"):
        play(chromium, page(), Key(keys=("Jump",)))


@pytest.mark.parametrize(
    ("viewport", "expected"),
    [
        (SMALL, "pointerdown mousedown pointerup mouseup click"),
        (PHONE, "pointerdown touchstart pointerup touchend mousedown mouseup click"),
    ],
    ids=["mouse", "touch"],
)
def test_a_tap_sends_what_its_device_would(chromium, viewport, expected):
    script = hearing("pointerdown pointerup touchstart touchend mousedown mouseup click")
    steps = play(chromium, page(PAD, script), TAP, TAP, viewport=viewport).steps
    assert [said(step) for step in steps] == [expected.split()] * 2
    assert steps[0].receipt.delivered == tuple(expected.split())


@pytest.mark.parametrize("cancelled", ["touchstart", "touchend"])
def test_a_touch_that_the_game_cancels_makes_no_click(chromium, cancelled):
    script = f"pad.on{cancelled} = (e) => e.preventDefault(); {hearing('touchend click')}"
    [step] = play(chromium, page(PAD, script), TAP, viewport=PHONE).steps
    assert (said(step), step.receipt.prevented) == (["touchend"], (cancelled,))


@BOTH
def test_a_long_press_lasts_until_the_next_tap(chromium, viewport):
    snapshot = page(PAD, hearing("pointerdown pointerup pointercancel contextmenu"))
    actions = Tap(x=50, y=50, keep_down=True), Wait(), TAP
    steps = play(chromium, snapshot, *actions, viewport=viewport).steps
    assert timeline(*steps) == [("pointerdown", 100), ("pointerup", 1350)]


@BOTH
def test_a_drag_passes_each_point_on_a_frame_of_its_own(chromium, viewport):
    script = """pad.style.touchAction = 'none';
        onpointermove = (e) => e.buttons && say([e.clientX, e.clientY])"""
    drag = Drag(x=20, y=20, via=((90, 20), (90, 90)), to_x=20, to_y=90)
    steps = play(chromium, page(PAD, script), drag, viewport=viewport).steps
    assert timeline(*steps) == [([90, 20], 134), ([90, 90], 168), ([20, 90], 202)]


@BOTH
def test_the_longest_drag_fits_the_shortest_quantum(chromium, viewport):
    drag = Drag(x=20, y=20, via=[(30 + 5 * n, 90) for n in range(30)], to_x=20, to_y=90)
    snapshot = page(PAD, f"pad.style.touchAction = 'none'; {hearing('pointerup')}")
    clock = VirtualClock(quantum_ms=100)
    [step] = play(chromium, snapshot, drag, viewport=viewport, clock=clock).steps
    assert (said(step), step.time_advance.executed_frames) == (["pointerup"], 6)


def test_html_drag_and_drop_carries_its_data(chromium):
    script = """pad.draggable = true;
        pad.ondragstart = (e) => e.dataTransfer.setData('text', 'gem');
        pad.ondragend = () => say('end'); bin.ondragover = (e) => e.preventDefault();
        bin.ondrop = (e) => say(e.dataTransfer.getData('text'))"""
    snapshot = page(f"{PAD}<div id=bin style='height:90px'></div>", script)
    drag = Drag(x=50, y=50, to_x=50, to_y=250)
    assert said(*play(chromium, snapshot, drag, drag).steps) == ["gem", "end"] * 2


def test_text_goes_to_the_focused_field(chromium):
    snapshot = page("<input style='height:90px'>")
    assert texts(play(chromium, snapshot, TAP, Text(text="Ada 永")).frames[-1]) == ["Ada 永"]


def test_scrolling_shows_what_was_below_the_fold(chromium):
    snapshot = page("<p style='margin:400px 0'>Start</p>")
    recording = play(chromium, snapshot, Scroll(direction="down"))
    assert [texts(frame) for frame in recording.frames] == [[], ["Start"]]


def test_no_frame_shows_hover_after_a_load_or_a_tap(chromium):
    hovering = page(f"<style>#pad:hover {{ background: red !important }}</style>{PAD}")
    boot, tapped, hovered = play(chromium, hovering, TAP, Move(x=50, y=50)).frames
    assert boot == tapped == play(chromium, page(PAD)).boot_frame
    assert hovered != boot


@BOTH
@pytest.mark.parametrize("action", [TAP, Key(keys=("a",)), Drag(x=50, y=50, to_x=150, to_y=50)])
def test_a_withheld_input_is_not_heard_and_the_next_one_is(chromium, viewport, action):
    snapshot = page(PAD, hearing("pointerdown touchstart touchmove mousedown click keydown keyup"))
    with chromium.open(snapshot, viewport=viewport, capture=False) as session:
        withheld = session.act(action, capture=False, withheld=Withheld(()))
        heard = session.act(action, capture=False)
    assert said(withheld) == []
    assert said(heard)[0] in ("pointerdown", "keydown")


@BOTH
def test_a_control_shows_the_browsers_own_focus_styling(chromium, viewport):
    snapshot = page("<style>:focus { background: red }</style><button style='padding:90px'>")
    played = play(chromium, snapshot, TAP, viewport=viewport)
    with chromium.open(snapshot, viewport=viewport) as session:
        control = session.act(TAP, withheld=Withheld(played.steps[0].receipt.prevented))
    assert control.frame == played.steps[0].frame != played.boot_frame


def test_only_real_input_grants_user_activation(chromium):
    script = """const sound = new AudioContext();
        setInterval(() => say([sound.state, navigator.userActivation.hasBeenActive]), 600)"""
    steps = play(chromium, page(script=script), Wait(), Wait(), TAP).steps
    assert said(*steps) == [["suspended", False]] * 2 + [["suspended", True]]


def test_a_page_beside_others_never_loses_focus(chromium):
    script = hearing("blur visibilitychange") + "onclick = () => say(document.hasFocus())"
    with chromium.open(page(script=script), viewport=SMALL) as session:
        play(chromium, page(PAD), TAP)
        assert said(session.act(TAP)) == [True]


@BOTH
def test_a_slider_that_is_dragged_to_its_end_reports_the_change(chromium, viewport):
    slider = "<input type=range value=0 style='width:300px;height:60px' onchange='say(+value)'>"
    drag = Drag(x=10, y=30, to_x=310, to_y=30)
    assert said(*play(chromium, page(slider), drag, viewport=viewport).steps) == [100]
