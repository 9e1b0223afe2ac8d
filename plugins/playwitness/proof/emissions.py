"""Which of a page's reports become events."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from jsonpointer import JsonPointerException

from playwitness.proof.guide import CALL, example_call
from playwitness.proof.registry import Registry
from playwitness.proof.values import ABSENT, printable, quote, resolve_pointer, shorten
from playwitness_contracts.base import sha256
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import Emission
from playwitness_contracts.request import Adapter
from playwitness_contracts.verdict import TesterError


@dataclass(frozen=True)
class Admitted:
    """The fields of an `Event` that come from the report itself."""

    type: str
    payload_canonical: str
    message: str
    tag: Literal["profile-proof", "cross-profile-observation"]
    evidence_mode: Literal["native", "adapted"]
    adapted_from: str | None


def admit(
    emission: Emission, profile: Profile, registry: Registry, adapters: Iterable[Adapter]
) -> Admitted | None:
    """None for a report that is ignored. An invalid call is a tester error.

    A witnessed profile asks nothing of the game's events, so there an invalid call is ignored.
    """
    native = emission.channel == "native"
    event_type = emission.type if native else _adapted_type(emission, adapters)
    if event_type is None:
        return None
    owners = _types_open_to_games(profile, registry)
    if problem := _problem(emission, event_type, owners):
        if profile.witnessed:
            return None
        raise TesterError("event_contract_error", _refusal(emission, event_type, problem, owners))
    payload = printable(emission.payload_canonical)
    origin = f"{emission.channel}:{printable(emission.type)}"
    return Admitted(
        type=event_type,
        payload_canonical=payload,
        message=printable(emission.message),
        tag="profile-proof" if owners[event_type] is profile else "cross-profile-observation",
        evidence_mode="native" if native else "adapted",
        adapted_from=None if native else f"{origin}:{sha256(f'{origin} {payload}'.encode())}",
    )


def _types_open_to_games(profile: Profile, registry: Registry) -> dict[str, Profile]:
    """Each type with its profile. The current one comes last, so it wins a shared type."""
    profiles = [each for each in (*registry.profiles, profile) if not each.witnessed]
    return {spec.type: each for each in profiles for spec in each.event_specs}


def _adapted_type(emission: Emission, adapters: Iterable[Adapter]) -> str | None:
    named = [a for a in adapters if (a.source, a.name) == (emission.channel, emission.type)]
    if not named or emission.problem or (payload := _payload(emission)) is None:
        return None
    return next((each.event for each in named if _has_required_paths(payload, each)), None)


def _has_required_paths(payload: dict[str, Any], adapter: Adapter) -> bool:
    try:
        return all(resolve_pointer(payload, path) is not ABSENT for path in adapter.requires)
    except JsonPointerException as error:
        raise TesterError(
            "event_contract_error",
            f"The adapter for {quote(adapter.name)} requires {quote(adapter.requires)}. "
            'Write each as a JSON Pointer, such as "/score".',
        ) from error


def _payload(emission: Emission) -> dict[str, Any] | None:
    try:
        payload = json.loads(emission.payload_canonical)
    except ValueError, RecursionError:
        return None
    return payload if isinstance(payload, dict) else None


def _problem(emission: Emission, event_type: str, owners: dict[str, Profile]) -> str | None:
    if emission.problem:
        return shorten(emission.problem).rstrip(".")
    if event_type not in owners:
        return f"{quote(event_type)} is not a type that a game can emit"
    if _payload(emission) is None:
        return "the payload must be a plain JSON object"
    return None


def _refusal(emission: Emission, event_type: str, problem: str, owners: dict[str, Profile]) -> str:
    call = f"The call {CALL}({quote(emission.type)}, {shorten(emission.payload_canonical)})"
    source = call if emission.channel == "native" else f"The adapter for {quote(emission.type)}"
    nearest = get_close_matches(shorten(event_type).lower(), owners, n=1, cutoff=0)[0]
    valid = example_call(owners[nearest], nearest)
    return f"{source} is invalid: {problem}. The nearest valid form is {valid}"
