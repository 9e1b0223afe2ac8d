import json

import pytest

from playwitness.browser.stage import Stage
from playwitness.collecting.side_runs import play_side_runs
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import SideRun
from playwitness_contracts.actions import Tap, Wait
from playwitness_contracts.recording import Moment, Viewport, VirtualClock
from playwitness_contracts.verdict import TesterError

PAGE = b"""<body style="margin: 0"><canvas id=c width=200 height=200></canvas><script>
let began = null;
onpointerdown = () => (began = performance.now());
window.host?.register(() => began === null ? null : Math.round(performance.now() - began));
(function draw() {
  const pen = c.getContext("2d");
  pen.fillStyle = "white"; pen.fillRect(0, 0, 200, 200);
  pen.fillStyle = "red";
  pen.fillRect(0, 0, began === null ? 0 : (performance.now() - began) / 5, 9);
  requestAnimationFrame(draw);
})();
</script>"""
PROBE = """() => {
  let read;
  window.host = { register: (given) => (read = given) };
  return () => read();
}"""


@pytest.fixture
def stage(chromium):
    snapshot = Snapshot({"index.html": PAGE}, "index.html")
    return Stage(chromium, snapshot, VirtualClock(), viewport=Viewport(width=200, height=200))


@pytest.mark.parametrize("scale", [1, 2])
def test_samples_are_taken_inside_actions_and_change_no_frame(stage, scale):
    actions = (Tap(x=9, y=9), Wait(ms=300))
    moments = [Moment(0, 450), Moment(-1, 0), Moment(0, 0, False), Moment(0, 80), Moment(1, 0)]
    plain = SideRun(actions, {0, 1}, quantum_ms=300, scale=scale)
    runs = play_side_runs(
        stage, {"plain": plain, "studied": plain._replace(probe=PROBE, moments=moments)}
    )
    samples = runs["studied"].samples
    assert [sample.moment for sample in samples] == moments
    assert [json.loads(sample.reading) for sample in samples] == [450, None, 0, 80, 300]
    rows = [stage.pictures.image(each.frame.hash)[0] for each in samples if each.frame]
    assert len(rows[0]) == 200 * scale
    bars = [(row[:, 0] < 128).sum() / scale for row in rows]
    assert bars == pytest.approx([90, 0, 16, 60], abs=4)
    assert runs["studied"].frames == runs["plain"].frames


def test_a_probe_that_fails_is_the_plugins_error(stage):
    run = SideRun((), probe="() => () => null.x", moments=[Moment(-1, 0)])
    with pytest.raises(TesterError, match="page probe failed: TypeError"):
        play_side_runs(stage, {"broken": run})
