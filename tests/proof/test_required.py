import pytest

from playwitness.proof.required import bind_interaction, resolve
from playwitness_contracts.base import content_hash
from playwitness_contracts.verdict import TesterError
from tests.support.scripted import Run, built_in, changed, request_for

SWAP = "match3.orthogonal-swap"
OPTIONAL = ["trpg.level-increased", "trpg.talent-selected", "trpg.returned-after-upgrade"]


def binding():
    return bind_interaction(built_in(), built_in().select("puzzle"), SWAP)


@pytest.mark.parametrize(
    ("brief", "promoted"),
    [
        ("", 0),
        ("Climb a tower and roll dice.", 0),
        ("A talented, levelheaded hero fights in the undergrowth.", 0),
        ("The hero can LEVEL-UP.", 1),
        ("Add ｕｐｇｒａｄｅｓ.", 1),
        ("The hero should grow\r\n  stronger.", 1),
        ("Pick-one-of-three skills after each fight.", 3),
        ("Upgrades and talents.", 3),
        ("Dice combat, no upgrades or talents.", 0),
        ("Upgrades, but no talents", 1),
        ("There is no level cap.", 1),
        ("Nobody wins without upgrades.", 1),
        ("做一个掷骰子爬塔游戏", 0),
        ("角色可以升级成长", 1),
        ("需要level系统", 1),
        ("每层结束后技能３选１", 3),
        ("击败敌人后选择天赋", 3),
        ("爬塔游戏，不要升级和天赋。", 0),
        ("可以升级，不需要天赋系统", 1),
        ("不要升级太快", 1),
    ],
)
def test_a_brief_promotes_only_what_it_asks_for(brief, promoted):
    required = [each.id for each in Run("trpg", brief=brief).required]
    defaults = ["trpg.battle-entered", "trpg.attack-resolved", "trpg.floor-after-kill"]
    assert required == defaults + OPTIONAL[:promoted]


def test_rules_are_sealed_in_registry_order_under_a_hash_of_everything_else():
    resolution = Run("trpg", brief="talents, then upgrades").resolution
    assert resolution.brief_rule_matches == ("trpg.brief-growth", "trpg.brief-talents")
    fields = resolution.model_dump(mode="json")
    assert fields.pop("resolution_hash") == content_hash(fields)


def test_only_a_binding_promotes_the_swap():
    worded = Run(brief=f"A match-3 game, 三消, {SWAP}: swap tiles").resolution
    assert "puzzle.match3-valid-swap" not in worded.required_obligation_ids
    assert (worded.interaction_binding_status, worded.interaction_rule_matches) == ("absent", ())
    bound = Run(interaction_binding=binding()).resolution
    assert bound.required_obligation_ids[-1] == "puzzle.match3-valid-swap"
    assert (bound.interaction_binding_status, bound.brief_rule_matches) == ("verified", ())
    assert bound.interaction_rule_matches == ("puzzle.interaction-match3",)


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("puzzle", {"proof_registry_version": "old"}, "profiles have changed"),
        ("puzzle", {"proof_profile_id": "racing"}, "No profile"),
        ("smoke", {"profile_source": "manifest"}, "Only the caller"),
        ("smoke", {"profile_source": "auto"}, "Only the caller"),
    ],
)
def test_a_request_that_does_not_fit_the_registry_is_refused(name, fields, message):
    with pytest.raises(TesterError, match=message) as error:
        resolve(request_for(name, **fields), built_in())
    assert error.value.verdict.subtype == "profile_contract_error"


@pytest.mark.parametrize(
    ("name", "drift"),
    [
        ("trpg", {}),
        ("puzzle", {"interaction_binding_hash": "0" * 64}),
        ("puzzle", {"interaction_registry_version": "old"}),
        ("puzzle", {"interaction_profile_id": "match3.diagonal"}),
    ],
)
def test_a_drifted_unknown_or_foreign_binding_is_refused(name, drift):
    with pytest.raises(TesterError) as error:
        Run(name, interaction_binding=changed(binding(), **drift))
    assert error.value.verdict.subtype == "profile_contract_error"
