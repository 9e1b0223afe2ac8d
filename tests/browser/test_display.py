"""Chromium draws when told to, or by itself on builds that cannot be told. Games cannot tell."""

import asyncio
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from playwitness.browser.display import Display, DrivenDisplay
from playwitness.browser.sampling import Study
from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.tab import Tab
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Drag, Key, Scroll, Wait
from tests.support.pages import PAD, PHONE, SMALL, TAP, page, pixels, play, png_of, said

pytestmark = pytest.mark.xdist_group("display")

CORNER = "<canvas id=c width=4 height=4 style='position:absolute;left:390px;top:290px'></canvas>"
COUNTING = """let n = 0; const g = c.getContext('2d');
    onclick = () => { g.fillStyle = `rgb(${++n} 0 0)`; g.fillRect(0, 0, 4, 4) }"""
AT_A_FRAME = {
    "a scroll event": ("<p style='height:900px'>", "onscroll = () => say('done')"),
    "autofocus": ("<input autofocus onfocus=say('done')>", ""),
    "a decoded image": ("<img id=i src=a.png>", "i.decode().then(() => say('done'))"),
    "an observed size": (PAD, "new ResizeObserver(() => say('done')).observe(pad)"),
    "focus leaving a hidden button": (
        "<button id=b style='width:99px;height:99px' onclick='b.hidden = true'></button>",
        "onkeydown = () => document.activeElement === b || say('done')",
    ),
}
BIG = "style='width:120px;height:70px'"
SELECT = f"<select {BIG}><option>a<option>b<option>c</select>"
PICKERS = {
    "select": (SELECT, ""),
    "colour": (f"<input type=color {BIG}>", ""),
    "opened by script": (
        "<input id=i type=color style='margin-left:200px'>",
        "onclick = () => i.showPicker()",
    ),
    "closed shadow root": (
        "<div id=d></div>",
        f"d.attachShadow({{ mode: 'closed' }}).innerHTML = `{SELECT}`",
    ),
    "frame": (f'<iframe srcdoc="{SELECT}"></iframe>', ""),
    "sandboxed frame": (f'<iframe sandbox srcdoc="{SELECT}"></iframe>', ""),
}


@pytest.fixture(scope="module")
def undriven():
    with pytest.MonkeyPatch.context() as patch, SealedBrowser() as browser:
        patch.setattr(DrivenDisplay, "FLAGS", ())
        browser.started()
        patch.undo()
        yield browser


@pytest.fixture
def shots(monkeypatch):
    taken, send = [], Tab.send

    def counting(tab, method, **params):
        taken.extend([method] * ("screenshot" in params))
        return send(tab, method, **params)

    monkeypatch.setattr(Tab, "send", counting)
    return taken


def test_a_build_that_takes_no_orders_draws_by_itself(undriven):
    with undriven.open(page("Here"), viewport=SMALL) as session:
        assert type(session._driver.tab.display) is Display


@pytest.mark.parametrize("viewport", [SMALL, PHONE], ids=["mouse", "touch"])
def test_both_displays_give_the_same_play(chromium, undriven, viewport):
    game = page(PAD + CORNER, COUNTING + "; pad.onpointermove = () => say('moved')")
    actions = (TAP, Wait(), Drag(x=20, y=20, to_x=150, to_y=20), TAP)
    driven, free = (play(each, game, *actions, viewport=viewport) for each in (chromium, undriven))
    assert len({frame.hash for frame in driven.frames}) > 2
    assert (driven.frames, driven.steps) == (free.frames, free.steps)


def test_a_game_cannot_resize_the_window_that_it_is_drawn_in(chromium):
    game = page("Still here", "onclick = () => resizeTo(100, 100)")
    before, *after = play(chromium, game, TAP, Wait()).frames
    assert after == [before, before]


@pytest.mark.parametrize("name", PICKERS)
def test_both_displays_show_an_open_picker(chromium, undriven, name):
    actions = (TAP, Key(keys=("ArrowDown",)), Key(keys=("Enter",)))
    driven, free = (play(each, page(*PICKERS[name]), *actions) for each in (chromium, undriven))
    assert driven.frames[1].hash not in (driven.frames[0].hash, driven.frames[-1].hash)
    assert driven.frames == free.frames


def test_both_displays_draw_every_pixel_of_a_closer_look(chromium, undriven):
    game = page("Fine print", "onclick = (e) => say(e.clientX)")
    looks = []
    for browser in (chromium, undriven):
        pictures = Pictures()
        with browser.open(game, viewport=SMALL, pictures=pictures, study=Study(scale=2)) as session:
            step = session.act(TAP)
        assert said(step) == [TAP.x]
        looks.append(pixels(pictures, step.frame))
    assert looks[0].shape[:2] == (2 * SMALL.height, 2 * SMALL.width)
    assert (looks[0] == looks[1]).all()


@pytest.mark.parametrize("name", AT_A_FRAME)
def test_what_needs_a_real_frame_happens_without_a_screenshot(chromium, name):
    game = page(*AT_A_FRAME[name], files={"a.png": png_of(9, 9, 9)})
    with chromium.open(game, viewport=SMALL, capture=False) as session:
        actions = (TAP, Key(keys=("x",)), Scroll(direction="down"), Wait())
        steps = [session.act(action, capture=False) for action in actions]
        assert (said(*steps), session.recording().environment.uncontrolled_clocks) == (["done"], ())


def test_a_page_that_stands_still_is_not_captured_again_and_again(shots):
    with SealedBrowser() as browser:
        frames = play(browser, page(PAD), *[Wait()] * 20).frames
    assert len({frame.hash for frame in frames}) == 1
    assert 1 <= len(shots) < len(frames)


@pytest.mark.parametrize(
    ("takes_part", "damage", "is_taken_anew"),
    [
        (True, [False, False], False),
        (True, [True], True),
        (True, [False, True], True),
        (False, [False, False], True),
    ],
    ids=["still", "changed", "late for its frame", "left out of its frame"],
)
def test_a_screenshot_is_kept_only_if_nothing_can_have_changed(takes_part, damage, is_taken_anew):
    """Chromium is late only under load, so it is scripted."""
    pictures, damaged = iter([b"old", b"new"]), iter(damage)

    async def send(_, screenshot=None, **__):
        if screenshot:
            return {"hasDamage": True, "screenshotData": b64encode(next(pictures))}
        if takes_part:
            display.hear("begun")
        return {"hasDamage": next(damaged)}

    async def second_picture():
        await display.screenshot()
        return await display.draw() or await display.screenshot()

    display = DrivenDisplay(send, asyncio.Lock())
    with ThreadPoolExecutor(1) as pool:
        picture = pool.submit(asyncio.run, second_picture()).result()
    assert picture == (b"new" if is_taken_anew else b"old")


def test_no_change_is_missed_by_pages_side_by_side(chromium):
    def reds(viewport):
        pictures, actions = Pictures(), [TAP, Wait()] * 10
        steps = play(chromium, game, *actions, viewport=viewport, pictures=pictures).steps
        return [int(pixels(pictures, step.frame)[292, 392, 0]) for step in steps]

    game, harms = page(CORNER, COUNTING), chromium.vitals.harms()
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(reds, [SMALL, PHONE, PHONE, PHONE]))
    assert seen == [[n for n in range(1, 11) for _ in range(2)]] * 4
    assert not chromium.vitals.harmed_since(harms)


def test_a_page_that_hangs_in_its_frame_holds_up_no_other(chromium, monkeypatch):
    monkeypatch.setattr("playwitness.browser.watchdog.HANG_CPU_SECONDS", 0.3)
    hanging = page("<p style='height:900px'>", "onscroll = () => { for (;;); }")
    with chromium.open(hanging, viewport=SMALL) as session:
        with pytest.raises(Exception, match="without yielding"):
            session.act(Scroll(direction="down"))
        assert len(play(chromium, page("Next"), Wait()).frames) == 2
