"""Games that report their own events, played by the explorer in the real browser."""

import pytest

from playwitness.cli.templates import templates
from playwitness.plugins import Plugins
from playwitness.verification import verify
from tests.support.checking import check_with
from tests.support.defects import ROOT, defects
from tests.support.trees import write_tree

# A plugin's games are decided in that plugin's own tests.
OF_THE_CORE = [
    *(ROOT / "games" / name for name in ("dice-tower", "lighthouse")),
    *(
        pytest.param(ROOT / "games" / n, marks=pytest.mark.long)
        for n in ("kiln", "tea-stall", "tiles")
    ),
]
PLUGINS = Plugins()

STORY = """<!doctype html><meta charset=utf-8><body style="font:28px sans-serif">
<h1 id=text>A fork in the road</h1><button id=go style="font:inherit">Take the bridge</button>
<script>
let node = 0, queued = false;
let say = (type, payload) => window.playwitness?.event(`narrative.${type}`, payload);
function choose() {
  if (node > 1) return;
  say('choice-committed', {storyId: 's', choiceId: `c${node}`, nodeBefore: node,
    nodeAfter: ++node});
  text.textContent = node > 1 ? 'The End' : 'Across the river';
  if (node > 1) say('ending-reached', {storyId: 's', endingId: 'home', choicePath: ['c0', 'c1']});
}
WIRING
</script>"""


@pytest.fixture
def story(chromium, tmp_path):
    def run(wiring, manifest='profile = "narrative"', **settings):
        files = {"index.html": STORY.replace("WIRING", wiring), "game.toml": manifest}
        write_tree(tmp_path / "game", files)
        settings = {"max_actions": 25, **settings}
        return check_with(chromium, tmp_path / "game", out=tmp_path / "out", **settings)

    return run


def cited(result):
    roll = result.playtest.rolls[-1]
    return roll.events[roll.proof_obligations[0].event_refs[0] - 1]


@pytest.mark.parametrize("template", OF_THE_CORE, ids=lambda path: path.name)
def test_each_template_reaches_its_obligations_and_every_brief_promotion(
    template, chromium, tmp_path
):
    genre = (template / "game.toml").read_text("utf-8").split('"')[1]
    profile = PLUGINS.registry.select(genre)
    brief = ", ".join(rule.phrases[0] for rule in profile.brief_optional_rules)
    promoted = {
        name for rule in profile.brief_optional_rules for name in rule.require_obligation_ids
    }
    wanted = {each.id for each in profile.obligations if each.default_required} | promoted
    result = check_with(chromium, template, out=tmp_path, brief=brief)
    assert result.outcome == "accept", result.failure.reason
    assert {each.id for each in result.obligations if each.status == "satisfied"} == wanted
    assert verify(result.run_dir, PLUGINS) == ()


def test_there_is_a_template_for_each_genre():
    genres = {
        (path / "game.toml").read_text("utf-8").split('"')[1] for path in templates().values()
    }
    assert genres == {each.genre for each in PLUGINS.registry.profiles if not each.witnessed}


@pytest.mark.parametrize(
    "defect", defects("templates", "gold", "plain").values(), ids=lambda d: d.id
)
def test_each_defect_still_fits_its_game(defect, tmp_path):
    planted = defect.plant(tmp_path) / defect.file
    assert planted.read_bytes() != (ROOT / defect.game / defect.file).read_bytes()


@pytest.mark.parametrize(
    ("wiring", "attribution"),
    [
        ("go.onclick = choose", "handler"),
        ("go.onclick = () => Promise.resolve().then(choose)", "control"),
        ("go.onclick = () => setTimeout(choose, 1500)", "control"),
        (
            """go.onclick = () => queued = true;
            setInterval(() => queued && choose(queued = false), 16)""",
            "control",
        ),
    ],
    ids=["handled", "promised", "late", "polled"],
)
def test_an_event_is_attributed_to_the_input_that_caused_it(story, wiring, attribution):
    result = story(wiring)
    assert result.outcome == "accept"
    assert cited(result).attribution == attribution


@pytest.mark.parametrize(
    "wiring",
    [
        "setInterval(choose, 1700)",
        "go.textContent = 'Start'; go.onclick = () => { go.remove(); setInterval(choose, 700) }",
        "go.onclick = () => { go.remove(); setTimeout(() => setInterval(choose, 100), 4000) }",
    ],
    ids=["on a timer", "set off by start", "past the window"],
)
def test_a_story_that_tells_itself_is_not_accepted(story, wiring):
    result = story(wiring)
    assert result.outcome == "inconclusive"
    assert result.obligations[0].status == "missing"
    assert len({roll.requested_seed for roll in result.playtest.rolls}) == 2


def test_a_game_with_no_events_is_missing_its_proof(story):
    result = story("go.onclick = () => text.textContent += '!'")
    assert (result.outcome, result.subtype) == ("inconclusive", "proof_missing")


def test_an_invalid_call_shows_the_nearest_valid_form(story):
    result = story("go.onclick = () => say('choice-comitted', {})")
    assert result.subtype == "event_contract_error"
    assert "narrative.choice-committed" in result.failure.reason


def test_auto_picks_the_genre_whose_events_the_game_emits(story):
    result = story("go.onclick = choose", manifest="")
    assert (result.outcome, result.profile) == ("accept", "narrative.branching-story")
    assert result.playtest.request.profile_source == "auto"


def test_a_walkthrough_gets_past_what_the_explorer_cannot_guess(story):
    wiring = """let typed = '';
        onkeydown = (e) => { if ((typed += e.key).endsWith('xyzzy')) go.onclick = choose }"""
    assert story(wiring).outcome == "inconclusive"
    manifest = 'profile = "narrative"\nwalkthrough = ["type xyzzy"]'
    assert story(wiring, manifest).outcome == "accept"


def test_a_game_with_adapters_is_not_judged_on_logs_that_were_cut_off(story):
    wiring = "go.onclick = choose; for (let n = 0; n < 501; n++) console.log('[state]', {n})"
    adapter = '[[adapters]]\nsource = "console"\nname = "[end]"\nevent = "narrative.ending-reached"'
    assert story(wiring, adapter).subtype == "limit_exceeded"


def test_an_adapter_maps_console_lines_to_events(story):
    wiring = (
        "go.onclick = choose; say = (type, data) => console.log(`[${type}]`, JSON.stringify(data))"
    )
    adapters = [
        f'[[adapters]]\nsource = "console"\nname = "[{name}]"\nevent = "narrative.{name}"'
        for name in ("choice-committed", "ending-reached")
    ]
    result = story(wiring, "\n".join(adapters))
    assert (result.outcome, cited(result).evidence_mode) == ("accept", "adapted")
