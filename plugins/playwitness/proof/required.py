"""Which obligations a run must prove: the defaults, and what its brief and interaction promote."""

import re
import unicodedata

from playwitness.proof.registry import Registry
from playwitness_contracts.base import content_hash
from playwitness_contracts.obligations import Obligation
from playwitness_contracts.profile import BriefRule, InteractionRule, Profile
from playwitness_contracts.proof import ProofObligationResolution
from playwitness_contracts.request import AcceptanceRequest, InteractionBinding
from playwitness_contracts.verdict import TesterError

# Only a whole clause that plainly declines a thing, such as "no upgrades or talents". A doubtful
# mention ("no level cap") promotes: requiring too much is inconclusive, too little a false accept.
_DECLINED = re.compile(
    r"\bno \w+( n?or \w+)*( needed| required)?(?= ?([,.;!)]|$)| and )"
    r"|(不要|不需要|无需|不含)\w{2}([或和、]\w{2})*(系统)?(?= ?([,.。;!)]|$))"
)


def resolve(request: AcceptanceRequest, registry: Registry) -> ProofObligationResolution:
    """The sealed required set. A request that does not fit the registry is a tester error."""
    profile = _fixed_profile(request, registry)
    brief = _DECLINED.sub("", _fold(request.brief))
    by_brief = [rule for rule in profile.brief_optional_rules if _asks_for(brief, rule)]
    by_interaction = _interaction_rules(request.interaction_binding, registry, profile)
    rules: list[BriefRule | InteractionRule] = [*by_brief, *by_interaction]
    promoted = {name for rule in rules for name in rule.require_obligation_ids}
    fields = {
        "acceptance_request_hash": request.acceptance_request_hash,
        "proof_profile_id": profile.id,
        "proof_registry_version": registry.version,
        "interaction_binding_status": "verified" if by_interaction else "absent",
        "brief_rule_matches": [rule.id for rule in by_brief],
        "interaction_rule_matches": [rule.id for rule in by_interaction],
        "required_obligation_ids": [
            each.id for each in profile.obligations if each.default_required or each.id in promoted
        ],
    }
    return ProofObligationResolution.model_validate(
        {**fields, "resolution_hash": content_hash(fields)}
    )


def required_obligations(
    profile: Profile, resolution: ProofObligationResolution
) -> tuple[Obligation, ...]:
    required = resolution.required_obligation_ids
    return tuple(each for each in profile.obligations if each.id in required)


def bind_interaction(registry: Registry, profile: Profile, name: str) -> InteractionBinding:
    """The binding for a request, whose hash ties the interaction to this profile's rule for it."""
    rules = {rule.interaction_profile_id: rule for rule in profile.interaction_optional_rules}
    if name not in rules:
        advice = f"Choose from: {', '.join(rules)}" if rules else "It has none; leave the key out"
        raise _contract_error(f"Profile {profile.id} has no interaction {name!r}. {advice}.")
    bound = [registry.version, profile.id, profile.genre, profile.template_route]
    return InteractionBinding(
        interaction_profile_id=name,
        interaction_registry_version=registry.version,
        interaction_binding_hash=content_hash([*bound, content_hash(rules[name])]),
    )


def _fixed_profile(request: AcceptanceRequest, registry: Registry) -> Profile:
    if request.proof_registry_version != registry.version:
        raise _contract_error(
            "The profiles have changed since this request was made. "
            "Use the same version of playwitness and the same plugins, or run the check again."
        )
    profile = registry.select(request.proof_profile_id)
    if profile.caller_only and request.profile_source != "caller":
        raise _contract_error(
            f"Only the caller may choose the profile {profile.id}. "
            f"Take it out of game.toml and pass --profile {profile.id}."
        )
    return profile


def _interaction_rules(
    binding: InteractionBinding | None, registry: Registry, profile: Profile
) -> list[InteractionRule]:
    if binding is None:
        return []
    name = binding.interaction_profile_id
    if binding != bind_interaction(registry, profile, name):
        raise _contract_error(f"The binding of {name} does not fit {profile.id}. Bind it again.")
    return [r for r in profile.interaction_optional_rules if r.interaction_profile_id == name]


def _fold(text: str) -> str:
    """Case, full-width forms, hyphens and line breaks do not change what a brief asks for."""
    return re.sub(r"[\s_\u2010-\u2015-]+", " ", unicodedata.normalize("NFKC", text).casefold())


def _asks_for(brief: str, rule: BriefRule) -> bool:
    return any(re.search(_whole(_fold(phrase).strip()), brief) for phrase in rule.phrases)


def _whole(phrase: str) -> str:
    """Latin letters and digits need a boundary. Chinese has no spaces, so it needs none."""
    before = r"(?<![a-z0-9])" if phrase[0].isascii() else ""
    after = r"(?![a-z0-9])" if phrase[-1].isascii() else ""
    return before + re.escape(phrase) + after


def _contract_error(reason: str) -> TesterError:
    return TesterError("profile_contract_error", reason)
