"""Every address here is a loopback listener that the test itself opened."""

import select
import socket
import time
from contextlib import ExitStack

import pytest

from playwitness.browser import sealed
from playwitness.browser.site import Site
from playwitness.evidence.snapshot import take_snapshot
from playwitness_contracts.actions import Wait
from tests.support.pages import HEAD, SMALL, TAP, page, play, said, texts
from tests.support.trees import write_tree

PATIENCE_SECONDS = 20
UNSEALED = ("--no-proxy-server", "--disable-features=WebRtcHideLocalIpsWithMdns")
"""With no multicast names, WebRTC speaks to nobody but the listeners."""
HELPERS = """
    const inWorker = (code) => new Worker(URL.createObjectURL(new Blob([code])));
    const call = (urls) => {
      const peer = new RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
      peer.createDataChannel('a'); peer.setLocalDescription(); (window.peers ??= []).push(peer) };
    const add = (tag, more) =>
      document.body.appendChild(Object.assign(document.createElement(tag), more));"""
CHANNELS = {
    "fetch": "fetch('http://HOST/').catch(() => {})",
    "beacon": "navigator.sendBeacon('http://HOST/', 'a')",
    "image": "new Image().src = 'http://HOST/'",
    "event source": "new EventSource('http://HOST/')",
    "frame": "add('iframe', {src: 'http://HOST/'})",
    "socket": "new WebSocket('ws://HOST/')",
    "worker fetch": "inWorker(`fetch('http://HOST/').catch(() => {})`)",
    "worker socket": "inWorker(`new WebSocket('ws://HOST/')`)",
    "STUN over UDP": "call('stun:HOST')",
    "TURN over UDP": "call('turn:HOST')",
    "TURN over TCP": "call('turn:HOST?transport=tcp')",
    "pop-up": "open('http://HOST/')",
    "link to a new tab": "add('a', {href: 'http://HOST/', target: '_blank'}).click()",
}


@pytest.fixture
def listeners():
    with ExitStack() as stack:
        opened = {}
        for name in CHANNELS:
            kind = socket.SOCK_DGRAM if "UDP" in name else socket.SOCK_STREAM
            opened[name] = listener = stack.enter_context(socket.socket(type=kind))
            listener.bind(("127.0.0.1", 0))
            if kind == socket.SOCK_STREAM:
                listener.listen()
        yield opened


def tries(listeners):
    hosts = {name: f"127.0.0.1:{each.getsockname()[1]}" for name, each in listeners.items()}
    return HELPERS + ";".join(code.replace("HOST", hosts[name]) for name, code in CHANNELS.items())


def heard(listeners, seconds):
    deadline = time.monotonic() + seconds
    return {
        name
        for name, each in listeners.items()
        if select.select([each], [], [], max(0, deadline - time.monotonic()))[0]
    }


def test_the_listeners_hear_an_unsealed_browser(listeners, monkeypatch):
    answer = Site.answer

    async def let_through(site, route):
        is_ours = route.request.url.startswith("http://127.0.0.1:")
        await (route.continue_() if is_ours else answer(site, route))

    async def keep(_):
        pass

    monkeypatch.setattr(sealed, "SEAL_FLAGS", UNSEALED)
    monkeypatch.setattr(Site, "answer", let_through)
    monkeypatch.setattr("playwitness.browser.tab._close_pop_up", keep)
    monkeypatch.setattr("playwitness.browser.driver.page_script", lambda *_: "")
    snapshot = page(script=f"onload = () => setTimeout(() => {{ {tries(listeners)} }}, 50)")
    with sealed.SealedBrowser() as browser, browser._blank(snapshot, 1, SMALL, None, None) as open_:
        open_.boot_plain(until=lambda _: False)
        assert heard(listeners, PATIENCE_SECONDS) == set(CHANNELS)


def test_a_sealed_page_reaches_no_listener(chromium, listeners):
    snapshot = page(
        script=f"onclick = (e) => {{ if (e.isTrusted) {{ {tries(listeners)}; say('tried') }} }}"
    )
    with chromium.open(snapshot, viewport=SMALL) as session:
        assert said(session.act(TAP), session.act(Wait())) == ["tried"]
        assert heard(listeners, 1.5) == set()
        assert {each.cause for each in session.recording().failed_requests} == {"blocked"}


def test_a_page_with_nothing_injected_is_sealed_too(chromium, listeners):
    snapshot = page(script=f"{tries(listeners)}; throw 'tried'")
    recording = chromium.load_plain(snapshot, SMALL, None)
    assert [fault.message for fault in recording.faults] == ["tried"]
    assert heard(listeners, 0.5) == set()


@pytest.mark.parametrize("named", ["game", "game/index.html"])
def test_no_file_outside_the_snapshot_is_read(chromium, tmp_path, named):
    outside = tmp_path / "outside.json"
    urls = [
        "own.json",
        "../outside.json",
        "..%2foutside.json",
        "%2e%2e/outside.json",
        ".hidden.json",
    ]
    urls += [outside.as_posix(), f"/.//{outside.as_posix()}", outside.as_uri()]
    script = f"""(async () => {{ for (const url of {urls})
        say(await fetch(url).then((r) => r.text(), () => '')) }})()"""
    files = {"game/index.html": f"{HEAD}<script>{script}</script>", "game/own.json": "own"}
    write_tree(tmp_path, files | {"outside.json": "outside", "game/.hidden.json": "hidden"})
    steps = play(chromium, take_snapshot(tmp_path / named), Wait()).steps
    assert said(*steps) == ["own"] + [""] * (len(urls) - 1)


def test_the_page_cannot_leave_for_another_site(chromium, listeners):
    port = listeners["fetch"].getsockname()[1]
    recording = play(
        chromium, page("Here", f"onclick = () => location = '//127.0.0.1:{port}'"), TAP
    )
    assert (texts(recording.frames[-1]), recording.notices) == (["Here"], ("outside-navigation",))
    assert heard(listeners, 0) == set()


def test_a_page_that_reloads_at_once_still_lets_time_pass(chromium):
    recording = play(chromium, page("Again", "setTimeout(() => location.reload())"), Wait())
    assert recording.notices == ("reload-loop",)
    assert recording.steps[0].time_advance.executed_frames == 36
