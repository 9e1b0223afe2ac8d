"""The director and the bridge, on pages of a few lines."""

import json

import pytest

from playwitness.browser.live import play_live
from playwitness.browser.sampling import Study
from playwitness.browser.stage import Stage
from playwitness.hookspecs import SideRun
from playwitness_contracts.recording import Moment, VirtualClock
from playwitness_match3.standard.audio.readings import Hearing
from playwitness_match3.standard.audio.scripts import probe
from scripts.sync_kit import GAMES, KIT
from tests.support.listening import WRONG_THEMES, theme_with
from tests.support.pages import SMALL, TAP, page, play, said

FILES = {f"kit/{path.name}": path.read_bytes() for path in KIT.glob("*.js")}
FILES["assets/audio/gem.mp3"] = (GAMES[0] / "assets/audio/gem.mp3").read_bytes()
THEME = theme_with("theme_id", "gem")
HOST = "window.playwitness_match3 = { register: (_, probe) => (window.probe = probe) };"


def run(chromium, script):
    module = f"""<script type=module>{HOST}
      import {{ match3AudioDirector as direct }} from "./kit/audio.js";
      const theme = {json.dumps(THEME)}; {script}</script>"""
    recording = play(chromium, page(module, files=FILES), TAP)
    assert recording.faults == ()
    return said(*recording.steps)


def test_the_kit_refuses_the_themes_that_the_host_does(chromium):
    themes = json.dumps([theme_with(path, value) for path, value in WRONG_THEMES])
    script = f"for (const it of {themes}) try {{ direct(it) }} catch (e) {{ say(e.message) }}"
    refused = [message.split()[0] for message in run(chromium, script)]
    assert refused == [f"theme.{path}" for path, _ in WRONG_THEMES]


def test_a_skipped_or_repeated_transition_sounds_once_and_keeps_its_spacing(chromium):
    script = """const director = direct(theme);
      const clears = [0, 1, 2, 3, 4].map((n) => ({ transition_seq: n,
        phase: "clear", cascade_index: n, transition_virtual_time_ms: 640 * n }));
      dispatchEvent(new PointerEvent("pointerdown"));
      say(probe.state().context_state);
      addEventListener("pointerdown", () => {
        director.consume(clears, 2600);
        director.consume(clears, 2600);
        const { receipts } = probe.state();
        say(receipts.map((it) => [it.pitch_semitones, it.actual_time, it.layer_count]));
        director.destroy();
        say([probe.state().active_bgm_source_ids, document.querySelector("button")]);
      });"""
    before, receipts, left = run(chromium, script)
    assert before == "none"
    assert [pitch for pitch, _, _ in receipts] == [0, 2, 4, 6, 6]
    assert [time for _, time, _ in receipts] == pytest.approx([0, 0.64, 1.28, 1.92, 2.56])
    assert {layers for _, _, layers in receipts} == {3}
    assert left == [[], None]


def test_mute_is_remembered_for_each_theme_and_a_bad_value_is_ignored(chromium):
    script = """const muted = (id) => (direct({ ...theme, theme_id: id }), probe.state().muted);
      localStorage.setItem("match3-audio-muted:c", "yes");
      say(muted("a"));
      probe.button.click();
      say([muted("a"), muted("b"), muted("c")]);"""
    assert run(chromium, script) == [False, [True, False, False]]


def test_music_that_is_not_the_themes_is_refused(chromium):
    changes = [{}, {"sha256": "0"}, {"url": "index.html"}, {"loop_end_ms": 30_000}]
    load = f"""() => async () => {{
      const {{ loadMusic }} = await import(`${{location.origin}}/kit/audio-music.js`);
      const context = new OfflineAudioContext(2, 1, 44100);
      return Promise.all({json.dumps([THEME["bgm"] | change for change in changes])}.map((bgm) =>
        loadMusic(context, bgm).then((it) => Math.round(it.duration), (error) => error.message)));
    }}"""
    study = Study(probe=load, moments=[Moment(-1, 0, False)])
    with chromium.open(page(files=FILES), capture=False, study=study) as session:
        assert json.loads(session.recording().samples[0].reading) == [
            19,
            "./assets/audio/gem.mp3 does not have the theme's sha256.",
            "index.html is not audio/mpeg.",
            "./assets/audio/gem.mp3 ends before loop_end_ms.",
        ]


def test_the_bridge_hears_every_context_at_its_true_level_even_in_a_frame(chromium):
    script = """for (const name of ["audio", "timeline", "producer"]) {
        eval(`playwitness_match3.register(name, stub)\\n//# sourceURL=/kit/${name}.js`);
      }
      const frame = document.body.appendChild(document.createElement("iframe")).contentWindow;
      for (const [win, gain] of [[window, 0.1], [frame, 0.01]]) {
        const context = new win.AudioContext(), tone = new win.OscillatorNode(context);
        tone.connect(new win.GainNode(context, { gain })).connect(context.destination);
        tone.start();
      }
      new Audio().play().catch(() => {});"""
    stub = """const stub = { read: () => ({ canvas: {}, state: {} }), state: () => ({}),
      button: document.body };"""
    stage = Stage(chromium, page(script=stub + script), VirtualClock(), viewport=SMALL)
    listen = SideRun((), probe=probe("live", [("idle", 0.2)]), moments=[Moment(-1, 0, False)])
    reading = json.loads(play_live(stage, listen).samples[0].reading)
    hearing = Hearing.model_validate(reading | {"journal": None})
    if hearing.gave_up in ("the meters", "the audio clock"):
        pytest.skip("The machine is too busy to listen.")
    levels = [level for ear in hearing.ears for level in ear.frames[-1][2:]]
    assert levels == pytest.approx([-23, -20, -43, -40], abs=0.1)
    assert hearing.bypasses == ("an audio element",)
