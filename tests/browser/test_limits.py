"""Each limit is lowered where the real one would be dear to reach."""

import time
from contextlib import suppress

import psutil
import pytest

from playwitness.browser import limits
from playwitness.browser.limits import PastLimit
from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.stage import Stage
from playwitness.decision.floor import same_failure
from playwitness.evidence.safe_read import Unreadable
from playwitness.evidence.snapshot import Snapshot, take_snapshot
from playwitness_contracts.actions import Planned, Tap, Wait
from playwitness_contracts.recording import OUT_OF_MEMORY, Fault, VirtualClock
from tests.support.hostile import HOSTILE, at_load, burning, each_frame, hoarding
from tests.support.pages import SMALL, page, play, said, texts
from tests.support.trees import write_tree

START = Tap(x=50, y=100)
ADD = "document.body.insertAdjacentHTML('beforeend', {})"
CANVAS = "const g = document.createElement('canvas').getContext('2d');"
REFUSED = {
    "500 events in one step": HOSTILE["flood-events"],
    "20,000 timers": HOSTILE["flood-timers"],
    "67,108,864 pixels": HOSTILE["huge-canvas"],
    "5,000 pieces of text": at_load(ADD.format("'<p hidden>x</p>'.repeat(5001)")),
    "50,000 elements": at_load(ADD.format("'<br hidden>'.repeat(50001)")),
    "512 elements inside": at_load(
        "for (let e = start, i = 0; i < 513; i++) e = e.appendChild(document.createElement('b'))"
    ),
    "2,500 texts on one canvas": at_load(
        CANVAS + "for (let i = 0; i < 2501; i++) g.fillText(i, 0, 9 * i)"
    ),
    "2,500 texts on the screen": at_load(
        "start.remove();"
        + ADD.format("'<p style=\"float:left;margin:0;font:7px/7px serif\">x</p>'.repeat(2501)")
    ),
}
LOWERED = {
    "FRAMES": (3, HOSTILE["nest-frames"]),
    "WORKERS": (2, HOSTILE["hoard-workers"]),
    "REQUESTS": (20, each_frame("fetch(n)")),
    "EVENT_TEXT": (1000, each_frame("console.log('state', {n})")),
    "SCRIPT_CPU": (-1, each_frame(burning(1e8))),
    "STEP_CPU": (2, HOSTILE["loop-in-shader"]),
}
HARMLESS = {
    "loop-in-worker": (),
    "loop-on-unload": (),
    "flood-logs": (),
    "flood-dialogs": ("dialog-loop",),
    "open-windows": ("pop-up",),
    "open-links": (),
    "download": ("download",),
    "navigate-away": ("outside-navigation",),
}


def game(html):
    return Snapshot({"index.html": html.encode()}, "index.html")


def lower(monkeypatch, name, most):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=most))
    return getattr(limits, name)


def assert_next_game_plays(browser):
    script = "say(!!document.createElement('canvas').getContext('webgl'))"
    assert said(*play(browser, page(script=script), Wait()).steps) == [True]


@pytest.mark.parametrize("words", REFUSED)
def test_a_page_past_a_limit_is_refused_by_its_name(chromium, words):
    with pytest.raises(PastLimit, match=f"past the limit of {words}") as refusal:
        play(chromium, game(REFUSED[words]), START)
    assert refusal.value.verdict.subtype == "limit_exceeded"


@pytest.mark.parametrize("name", LOWERED)
def test_what_never_stops_is_refused_and_the_next_game_plays(chromium, monkeypatch, name):
    most, html = LOWERED[name]
    limit, harms = lower(monkeypatch, name, most), chromium.vitals.harms()
    with pytest.raises(PastLimit) as refusal:
        play(chromium, game(html), START, Wait())
    assert refusal.value.limit == limit
    assert not chromium.vitals.harmed_since(harms)
    monkeypatch.undo()
    assert_next_game_plays(chromium)


@pytest.mark.parametrize("name", HARMLESS)
def test_what_the_seal_absorbs_is_played_to_the_end(chromium, name):
    recording = play(chromium, game(HOSTILE[name]), START)
    assert (recording.faults, recording.notices) == ((), HARMLESS[name])
    assert len(recording.steps) == 1


def test_all_the_plays_of_a_game_share_one_allowance(chromium):
    stage = Stage(chromium, page("Here"), VirtualClock(), viewport=SMALL)
    assert texts(stage.play([Planned(action=Wait())]).boot_frame) == ["Here"]
    stage.allowance.cpu_seconds += limits.GAME_CPU.most + 1
    for _ in range(2):
        with pytest.raises(PastLimit, match="CPU time for one game"):
            stage.open()


@pytest.mark.parametrize("polls_per_listing", [1, 10**9], ids=["seen by a poll", "between polls"])
def test_a_page_that_outgrows_its_memory_crashes_alone(chromium, monkeypatch, polls_per_listing):
    monkeypatch.setattr("playwitness.browser.meter.POLLS_PER_LISTING", polls_per_listing)
    assert_next_game_plays(chromium)
    largest = max(each.memory_info().rss for each in chromium._meter._processes) >> 20
    limit, harms = lower(monkeypatch, "MEMORY", largest + 300), chromium.vitals.harms()
    count = min(40, limit.most // 64 + 1)
    html = hoarding(count, "new Uint8Array(2 ** 26).fill(1)")
    [fault] = play(chromium, game(html), Wait(), Wait()).faults
    assert fault.kind == "crash"
    assert fault.message == f"The page took too much memory: over {limit.most:,} MiB."
    assert not chromium.vitals.harmed_since(harms)
    assert_next_game_plays(chromium)


def test_a_flood_of_exceptions_is_the_games_fault(chromium, monkeypatch):
    lower(monkeypatch, "EXCEPTIONS", 20)
    recording = play(chromium, game(each_frame("Promise.reject(Error('no ' + n))")), Wait())
    assert recording.faults[0].message == "Error: no 1"
    assert recording.unfinished == Wait()


def test_no_service_worker_is_ever_registered(chromium):
    script = """const all = navigator.serviceWorker;
        ServiceWorkerContainer.prototype.register.call(all, 'worker.js')
          .then(() => say('registered'), () => say('refused'))"""
    with chromium.open(page(script=script, files={"worker.js": ""}), viewport=SMALL) as session:
        heard = (said(session.act(Wait(), capture=False)) for _ in range(2000))
        assert next(filter(None, heard)) == ["refused"]


@pytest.mark.long
@pytest.mark.parametrize("name", HOSTILE)
def test_every_hostile_page_ends_under_the_real_limits(chromium, name):
    with suppress(PastLimit):
        recording = play(chromium, game(HOSTILE[name]), START, *[Wait()] * 20)
        assert recording.faults or len(recording.steps) == 21
    assert_next_game_plays(chromium)
    assert psutil.Process().memory_info().rss < 2**30


def test_a_loop_that_allocates_recurs_whichever_bound_it_meets_first():
    hang = Fault(kind="hang", message="Script ran on.")
    assert same_failure(hang, Fault(kind="crash", message=f"{OUT_OF_MEMORY}: over 9 MiB."))
    assert not same_failure(hang, Fault(kind="crash", message="The page crashed its renderer."))


def test_too_many_files_are_refused_whether_read_whole_or_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr("playwitness.evidence.snapshot.MAX_FILES", 2)
    write_tree(tmp_path, {"index.html": "", "art/a.png": ""})
    with pytest.raises(Unreadable, match="past 2 files and folders"):
        take_snapshot(tmp_path)
    lone = take_snapshot(tmp_path / "index.html")
    assert (lone.read("art/a.png"), lone.read("b.png")) == (b"", None)
    with pytest.raises(Unreadable, match="more than 2 files"):
        lone.read("c.png")


def test_a_canvas_full_of_letters_is_read_whole_on_every_frame(chromium):
    script = """const g = c.getContext('2d'); let n = 0;
        (function draw() { n++; requestAnimationFrame(draw);
          for (let i = 0; i < 1000; i++) {
            const [x, y] = [i % 40 * 10, Math.floor(i / 40) * 12];
            g.fillStyle = 'white'; g.fillRect(x, y, 10, 12);
            g.fillStyle = 'black'; g.fillText(n % 10, x + 1, y + 10) } })()"""
    recording = play(chromium, page("<canvas id=c width=400 height=300></canvas>", script))
    assert texts(recording.boot_frame) == ["7"] * 1000


def test_an_interrupt_ends_the_plays_on_other_threads(chromium):
    stage = Stage(chromium, game(HOSTILE["loop-at-load"]), VirtualClock(), viewport=SMALL)
    with suppress(KeyboardInterrupt), stage.allowance.threads(1) as pool:
        hanging = pool.submit(stage.play, [])
        while not chromium._meter or not chromium._meter.watchers:
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert "interrupted" in str(hanging.exception())


def test_the_browser_is_given_no_key(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hidden")
    monkeypatch.setenv("SOME_SETTING", "shown")
    with SealedBrowser() as browser:
        browser.started()
        given = browser._meter._browser.parent().environ()
    assert ("SOME_API_KEY" in given, given["SOME_SETTING"]) == (False, "shown")
