"""The engine against a matcher that tries every combination of events."""

import json
import random
from itertools import combinations

import pytest

from playwitness.proof.engine import nominate
from playwitness.proof.progress import objective_progress
from playwitness_contracts.obligations import Obligation
from tests.support.scripted import ev, script

TYPES = ("g.a", "g.b")
VALUES = (1, 1, 1, 2, 2, True, "1", None, [1])
ALLOWED = (["tap", "key"], ["tap", "key"], ["tap"], ["tap", "wait"], ["wait"])
CASES_PER_SEED = 150


def random_step(rng, n):
    predicates = [{"path": "/x", "op": "gte", "value": 2}] if rng.random() < 0.15 else []
    allowed = rng.choice(ALLOWED)
    return {
        "step_id": f"s{n}",
        "event": {"type": rng.choice(TYPES), "predicates": predicates},
        "allowed_action_types": allowed,
        "attribution": "handler" if "wait" not in allowed and rng.random() < 0.15 else None,
    }


def random_evidence(rng):
    steps = [random_step(rng, n) for n in range(rng.randint(1, 4))]
    ids = [step["step_id"] for step in steps]
    ties = [
        {"path": rng.choice(["/x", "/y"]), "step_ids": rng.sample(ids, rng.randint(2, len(ids)))}
        for _ in range(rng.randint(0, 3) if len(ids) > 1 else 0)
    ]
    return {"sequence": steps, "same_value": ties}


def random_play(rng):
    steps, last_input = [], None
    for n in range(1, rng.randint(3, 8)):
        kind = rng.choice(["tap", "tap", "key", "text", "wait"])
        last_input = last_input if kind == "wait" else f"action-{n}"
        ways = [None, *["control"] * bool(last_input), *["handler"] * 4 * (kind != "wait")]
        events = [
            ev(
                rng.choice(TYPES),
                {key: rng.choice(VALUES) for key in "xy" if rng.random() < 0.95},
                attribution=way,
                input_id=way and last_input,
                input_starts_game=rng.random() < 0.2,
            )
            for way in rng.choices(ways, k=rng.randint(0, 4))
        ]
        steps.append((kind, *events))
    return steps


def serves(step, event, kinds):
    x = event.payload.get("x")
    if event.type != step["event"]["type"] or (step["event"]["predicates"] and x != 2):
        return False
    allowed = step["allowed_action_types"]
    if event.attribution == "handler":
        return kinds[event.input_id] in allowed
    if step["attribution"] == "handler":
        return False
    if "wait" in allowed:
        return True
    return kinds.get(event.input_id) in allowed and not event.input_starts_game


def tie_holds(tie, chosen):
    spelt = {json.dumps(chosen[name].payload.get(tie["path"][1:])) for name in tie["step_ids"]}
    return len(spelt) == 1 and spelt.isdisjoint({"null", "[1]"})


def brute_force(evidence, events, ledger):
    kinds = {each.action_id: each.action.type.replace("text", "key") for each in ledger}
    steps = evidence["sequence"]
    complete = [
        tuple(event.seq for event in chosen)
        for chosen in combinations(events, len(steps))
        if all(serves(step, event, kinds) for step, event in zip(steps, chosen, strict=True))
        and all(
            tie_holds(tie, {f"s{n}": event for n, event in enumerate(chosen)})
            for tie in evidence["same_value"]
        )
    ]
    return min(complete, default=())


@pytest.mark.parametrize("seed", range(10))
def test_the_engine_nominates_what_brute_force_finds(seed):
    rng, tied_matches = random.Random(seed), 0
    for _ in range(CASES_PER_SEED):
        evidence, (events, ledger) = random_evidence(rng), script(*random_play(rng))
        wanted = Obligation(id="o", title="t", evidence=evidence)
        (found,) = nominate([wanted], rng.sample(events, len(events)), ledger)
        assert found.event_refs == brute_force(evidence, events, ledger)
        assert found.status == ("satisfied" if found.event_refs else "missing")
        tied_matches += bool(found.event_refs and evidence["same_value"])
    assert tied_matches > 0


@pytest.mark.parametrize("seed", range(3))
def test_progress_only_grows_and_is_observed_exactly_when_a_match_exists(seed):
    rng = random.Random(seed)
    for _ in range(CASES_PER_SEED):
        evidence, steps = random_evidence(rng), random_play(rng)
        wanted, seen = Obligation(id="o", title="t", evidence=evidence), ()
        for n in range(len(steps) + 1):
            (row,) = objective_progress([wanted], *script(*steps[:n]), n).obligations
            assert row.seen_step_titles[: len(seen)] == seen
            seen = row.seen_step_titles
        assert (row.state == "observed") == bool(brute_force(evidence, *script(*steps)))
