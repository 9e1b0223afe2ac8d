import pytest

from playwitness.intake.games import Game
from playwitness.intake.request import build_request, read_game
from playwitness.intake.settings import Settings
from playwitness.plugins import Plugins
from playwitness.proof.required import resolve
from playwitness_contracts.recording import DESKTOP, MOBILE
from playwitness_contracts.verdict import TesterError
from tests.support.trees import write_tree

REGISTRY = Plugins().registry
SWAPS = 'profile = "puzzle"\ninteraction = "match3.orthogonal-swap"'


@pytest.fixture
def ask(tmp_path):
    def build(manifest="", **given):
        game = Game("gem", write_tree(tmp_path, {"index.html": "page", "game.toml": manifest}))
        settings = Settings(**given)
        return build_request(game, *read_game(game, settings), settings, REGISTRY)

    return build


@pytest.mark.parametrize(
    ("manifest", "caller", "profile", "source"),
    [
        ("", None, "auto", "auto"),
        ('profile = "puzzle"', None, REGISTRY.select("puzzle").id, "manifest"),
        ('profile = "puzzle"', "trpg", REGISTRY.select("trpg").id, "caller"),
        ('profile = "smoke"', "trpg", REGISTRY.select("trpg").id, "caller"),
        ('profile = "puzzle"', "auto", "auto", "auto"),
    ],
)
def test_the_caller_overrides_the_manifest_which_overrides_auto(
    ask, manifest, caller, profile, source
):
    request = ask(manifest, profile=caller)
    assert (request.proof_profile_id, request.profile_source) == (profile, source)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('profile = "smoke"', "may not choose the profile smoke"),
        ('profile = "racing"', "Choose from"),
        ('interaction = "any.swap"', "'any.swap', which needs a named profile"),
        ('profile = "puzzle"\ninteraction = "any.swap"', "Choose from: match3.orthogonal-swap"),
        ('profile = "trpg"\ninteraction = "match3.orthogonal-swap"', "has no interaction"),
        ('walkthrough = "wait 6600"', "has 11 actions, and the limit is 10"),
    ],
)
def test_a_manifest_cannot_lower_the_bar_or_raise_a_limit(ask, manifest, message):
    with pytest.raises(TesterError, match=message) as raised:
        ask(manifest, max_actions=10)
    assert raised.value.verdict.subtype == "profile_contract_error"


@pytest.mark.parametrize("caller", [None, "puzzle"])
def test_an_interaction_is_bound_and_makes_its_obligation_required(ask, caller):
    plain = resolve(ask('profile = "puzzle"'), REGISTRY)
    bound = resolve(ask(SWAPS, profile=caller), REGISTRY)
    (rule,) = REGISTRY.select("puzzle").interaction_optional_rules
    assert bound.interaction_binding_status == "verified"
    added = set(bound.required_obligation_ids) - set(plain.required_obligation_ids)
    assert added == set(rule.require_obligation_ids)


def test_an_interaction_does_not_stand_in_the_way_of_a_smoke_check(ask):
    assert ask(SWAPS, profile="smoke").interaction_binding is None


def test_the_callers_brief_and_window_prevail(ask):
    manifest = 'brief = "anything"\nviewport = "mobile"'
    assert (ask(manifest).brief, ask(manifest).viewport) == ("anything", MOBILE)
    fixed = ask(manifest, brief="with upgrades", viewport="desktop")
    assert (fixed.brief, fixed.viewport) == ("with upgrades", DESKTOP)


def test_a_manifest_cannot_dodge_a_window_that_smoke_demands(ask):
    assert ask('viewport = "mobile"', profile="smoke").viewport is None


def test_a_manifests_words_are_only_hints(ask):
    request = ask('hints.win = ["Loading"]', words={"win": ["Bravo"]})
    assert (request.hints.win, request.words.win) == (("Loading",), ("Bravo",))


def test_the_manifest_names_the_entry(ask):
    assert ask('entry = "./dist/play.html"').entry == "dist/play.html"


def test_identity_repeats_and_follows_task_mode_and_key(ask):
    variants = [{}, {}, {"task": "a"}, {"task": "b"}, {"shadow": True}, {"key": "k"}]
    assert len({ask(**each).acceptance_request_hash for each in variants}) == len(variants) - 1
    assert ask(task="a").task_binding_hash != ask(task="b").task_binding_hash
