import pytest

from playwitness.browser import watchdog
from playwitness.browser.hands import Hands
from playwitness.browser.session import PageLost
from playwitness_contracts.actions import Wait
from tests.support.pages import SMALL, TAP, page, play, texts

SPIN = "\nfunction spin() { for (;;); }\n"
HANGS = {
    "at load": (f"{SPIN} spin()", None),
    "in a handler": (f"{SPIN} onclick = spin", "action-1"),
    "in a timer": (f"{SPIN} setTimeout(spin, 300)", "action-1"),
    "in a microtask": (f"{SPIN} onclick = () => queueMicrotask(spin)", "action-1"),
    "of microtasks": ("\nasync function spin() { for (;;) await 0 }\nonclick = spin", "action-1"),
}


@pytest.fixture(autouse=True)
def short_patience(monkeypatch):
    monkeypatch.setattr(watchdog, "HANG_CPU_SECONDS", 0.3)
    monkeypatch.setattr(watchdog, "STALL_SECONDS", 20)


@pytest.mark.parametrize(("script", "action_id"), HANGS.values(), ids=HANGS)
def test_an_endless_loop_is_named_and_the_next_page_is_healthy(chromium, script, action_id):
    snapshot = page("<script src=game.js></script>", files={"game.js": script})
    recording = play(chromium, snapshot, TAP, name_hangs=True)
    [fault] = recording.faults
    assert (fault.kind, fault.action_id) == ("hang", action_id)
    assert (fault.file, fault.line, fault.function) == ("game.js", 2, "spin")
    assert recording.unfinished == (TAP if action_id else None)
    assert texts(play(chromium, page("Next")).boot_frame) == ["Next"]


def test_a_hung_page_refuses_every_later_action(chromium):
    with chromium.open(page(script=f"{SPIN} onclick = spin"), viewport=SMALL) as session:
        for action in (TAP, Wait()):
            with pytest.raises(PageLost, match="without yielding"):
                session.act(action)
        assert len(session.faults) == 1


def test_a_crashed_renderer_is_a_fault_and_the_next_page_is_healthy(chromium, monkeypatch):
    async def crash(hands, action, end):
        await hands._driver.tab.send("Page.crash")

    monkeypatch.setattr(Hands, "perform", crash)
    recording = play(chromium, page(), TAP)
    assert [(each.kind, each.action_id) for each in recording.faults] == [("crash", "action-1")]
    assert texts(play(chromium, page("Next")).boot_frame) == ["Next"]
