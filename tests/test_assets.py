"""The verdict on a game with registered images."""

import pytest

from playwitness.plugins import Plugins
from playwitness.verification import verify
from playwitness_contracts.base import sha256
from tests.support.checking import check_with
from tests.support.pages import png_of
from tests.support.trees import write_tree

ART = png_of(255, 0, 0)
MANIFEST = f"""profile = "narrative"
assets = [{{ path = "art.png", sha256 = "{sha256(ART)}" }}]"""
STORY = """<!doctype html><meta charset=utf-8><body style="font:28px sans-serif">
<h1 id=text>A fork in the road</h1><button id=go style="font:inherit">Take the bridge</button>
<canvas id=c width=40 height=40></canvas><img id=art src=art.png><script>
let node = 0;
const say = (type, payload) => playwitness.event(`narrative.${type}`, {storyId: 's', ...payload});
onload = () => DRAWS && c.getContext('2d').drawImage(art, 0, 0);
go.onclick = () => {
  if (node > 1 || !PLAYS) return;
  say('choice-committed', {choiceId: `c${node}`, nodeBefore: node, nodeAfter: ++node});
  text.textContent = node > 1 ? 'The End' : 'Across the river';
  if (node > 1) say('ending-reached', {endingId: 'home', choicePath: ['c0', 'c1']});
}
</script>"""
WIDE = "(innerWidth > 600)"


@pytest.fixture
def decide(chromium, tmp_path):
    def run(draws, plays="true", max_actions=25):
        page = STORY.replace("DRAWS", draws).replace("PLAYS", plays)
        write_tree(tmp_path / "game", {"index.html": page, "art.png": ART, "game.toml": MANIFEST})
        result = check_with(
            chromium, tmp_path / "game", out=tmp_path / "out", max_actions=max_actions
        )
        assert verify(result.run_dir, Plugins()) == ()
        return result

    return run


def test_an_image_drawn_at_both_sizes_leaves_nothing_to_say(decide):
    result = decide("true")
    assert (result.outcome, result.findings) == ("accept", ())
    assert not (result.run_dir / "feedback.md").exists()


@pytest.mark.parametrize(("draws", "lacking"), [(WIDE, "390x844"), (f"!{WIDE}", "1280x720")])
def test_an_image_missing_at_one_size_is_accepted_and_fed_back(decide, draws, lacking):
    result = decide(draws)
    assert (result.outcome, [f.code for f in result.findings]) == ("accept", ["asset-not-drawn"])
    feedback = (result.run_dir / "feedback.md").read_text("utf-8")
    assert f"art.png was not drawn on a visible canvas at {lacking}." in feedback


def test_an_image_that_is_only_an_img_blocks_the_accept(decide):
    result = decide("false")
    assert (result.outcome, result.subtype) == ("inconclusive", "gate_blocked")
    assert "390x844 or 1280x720" in result.failure.reason
    feedback = (result.run_dir / "feedback.md").read_text("utf-8")
    assert "only shown as an <img>" in feedback
    assert "Draw the registered images" in feedback


@pytest.mark.long
def test_the_extra_size_cannot_supply_the_proof(decide):
    result = decide("true", plays=WIDE, max_actions=8)
    assert (result.outcome, result.subtype) == ("inconclusive", "interaction_unresolved")
