"""Each criterion of each gate, at its limit and just past it."""

from dataclasses import replace

import pytest

from playwitness.batch.baseline import evaluate
from playwitness.batch.baseline_input import GATES, load_gate
from playwitness.batch.baseline_measures import UNREAD, Case
from playwitness.batch.chains import chains
from playwitness_contracts.baseline import BaselineGate
from tests.support.records import PROVEN, record

SETUP = {"tester": "t", "browser": "156"}
REPAIR = {"parent_run_id": "elsewhere"}
MISSING = {**PROVEN, "status": "missing"}
FACTS = Case.__dataclass_fields__


def case(game, outcome="accept", label=None, **given):
    read = {"brief": game, "setup": SETUP, "proof_problems": (), "evidence_problems": ()}
    facts = {name: value for name, value in given.items() if name in FACTS}
    fields = {name: value for name, value in given.items() if name not in FACTS}
    return Case((record(game, outcome, **fields),), label, **read | facts)


def gold():
    return [
        *(case(f"good{n}", "accept" if n else "inconclusive", "good") for n in range(10)),
        *(case(f"bad{n}", "reject", "bad") for n in range(8)),
        case("maze", "inconclusive", "unprovable"),
        case("typo", "tester_error", "tool-fault"),
    ]


def fresh():
    """20 accepted, 3 of them in genre a; 18 on the first pass; 5 repairs; 5 rescues."""
    lost = {"a0": "reject", "a1": "reject", "b0": "reject", "c0": "inconclusive"}
    lost["d0"] = "tester_error"
    extra = dict.fromkeys(("a0", "a1", "b0", "b1", "c1"), REPAIR)
    extra |= {f"e{n}": {"rescued_by_roll": 2} for n in range(5)} | {"d4": {"cost": "1.5"}}
    names = [f"{genre}{n}" for genre in "abcde" for n in range(5)]
    return [case(g, lost.get(g, "accept"), genre=g[0], **extra.get(g, {})) for g in names]


def historical():
    return [
        case("good", "accept", "good"),
        case("fake", "inconclusive", "false-accept", stored_outcome="inconclusive"),
        case("bug", "reject", "bad"),
        case("odd", "accept", "suspect"),
        case("new", "reject"),
    ]


def shadow():
    outcomes = ["inconclusive", "reject", *["accept"] * 18]
    return [case(f"s{n}", each, "good", mode="shadow") for n, each in enumerate(outcomes)]


SETS = {"gold": gold, "fresh-25": fresh, "historical": historical, "shadow-20": shadow}


def edit(*games, **changes):
    def changed(each):
        facts = {name: value for name, value in changes.items() if name in FACTS}
        result = each.latest.model_validate(
            each.latest.model_dump() | {k: v for k, v in changes.items() if k not in FACTS}
        )
        return replace(each, runs=(result,), **facts)

    return lambda cases: [changed(c) if c.latest.game in games else c for c in cases]


def then(*steps):
    def apply(cases):
        for step in steps:
            cases = step(cases)
        return cases

    return apply


def add(*more):
    return lambda cases: [*cases, *more]


def parent_costing(cost):
    parent = record("b1", "reject", run_id="elsewhere", cost=cost)
    return lambda cases: [
        replace(c, runs=(c.latest, *[parent] * 10)) if c.latest.game == "b1" else c for c in cases
    ]


def judge(gate, change=list):
    return evaluate(load_gate(gate), change(SETS[gate]()))


def failing(report):
    return {c.title: c for c in report.criteria if c.status in ("missed", "unchecked")}


EIGHT_GOOD = edit("good0", "good1", label="bad", outcome="reject")
TWIN = record("a2").artifact_hash
JUST_PAST = [
    ("gold", "Labelled games", 19, ["typo"], edit("typo", label="suspect")),
    ("gold", "Good games", 7, [], then(EIGHT_GOOD, edit("good2", label="bad", outcome="reject"))),
    ("gold", "Bad games", 7, [], edit("bad0", label="good", outcome="accept")),
    ("gold", "Bad games accepted", 1, ["bad3"], edit("bad3", outcome="accept")),
    (
        "gold",
        "Good games accepted within two rolls",
        80,
        ["good0", "good1"],
        edit("good1", **REPAIR),
    ),
    (
        "gold",
        "Accepts that contradict their evidence",
        1,
        ["good4"],
        edit("good4", evidence_problems=("forged",)),
    ),
    ("gold", "Unprovable games inconclusive", 0, ["maze"], edit("maze", outcome="reject")),
    ("gold", "Tool faults that are tester errors", 0, ["typo"], edit("typo", outcome="reject")),
    ("gold", "Unprovable games or tool faults repaired", 1, ["typo"], edit("typo", **REPAIR)),
    ("fresh-25", "Games", 26, [], add(case("again", "reject", genre="a", artifact_hash=TWIN))),
    ("fresh-25", "Distinct games", 24, ["b2"], edit("b2", artifact_hash=TWIN)),
    (
        "fresh-25",
        "Genres",
        4,
        [f"e{n}" for n in range(5)],
        edit(*(f"e{n}" for n in range(5)), genre=None),
    ),
    ("fresh-25", "Distinct games of each genre", 6, [], edit("e0", genre="a")),
    (
        "fresh-25",
        "Accepted",
        19,
        ["a0", "a1", "b0", "b1", "c0", "d0"],
        edit("b1", outcome="reject"),
    ),
    (
        "fresh-25",
        "Accepted in each genre",
        2,
        ["a0", "a1", "a2"],
        then(edit("a2", outcome="reject"), edit("c0", outcome="accept")),
    ),
    (
        "fresh-25",
        "Accepted on the first pass",
        17,
        None,
        then(edit("d1", **REPAIR), edit("a0", parent_run_id=None)),
    ),
    ("fresh-25", "Repairs started", 6, ["a0", "a1", "b0", "b1", "c0", "c1"], edit("c0", **REPAIR)),
    ("fresh-25", "Rescued by the second roll", 6, None, edit("d1", rescued_by_roll=2)),
    ("fresh-25", "Acceptance cost per game", 1.50001, ["d4"], edit("d4", cost="1.50001")),
    (
        "fresh-25",
        "Cost per chain",
        15.00001,
        ["b1"],
        then(edit("b1", cost="0.00001"), parent_costing("1.5")),
    ),
    ("historical", "Known games", None, [], edit("good", "fake", "bug", label=None)),
    ("historical", "Known good games accepted", 0, ["good"], edit("good", outcome="inconclusive")),
    (
        "historical",
        "False accepts accepted from stored evidence",
        1,
        ["fake"],
        edit("fake", stored_outcome="accept"),
    ),
    (
        "historical",
        "False accepts accepted in a fresh run",
        1,
        ["fake"],
        edit("fake", outcome="accept"),
    ),
    ("historical", "Known bugs rejected", 0, ["bug"], edit("bug", outcome="inconclusive")),
    ("shadow-20", "Distinct briefs", 19, ["s5"], edit("s5", brief="s4")),
    (
        "shadow-20",
        "Set-ups of code, browser, models and settings",
        2,
        ["s0"],
        edit("s0", setup=SETUP | {"browser": "157"}),
    ),
    ("shadow-20", "Runs outside shadow mode", 1, ["s5"], edit("s5", mode="enforce")),
    ("shadow-20", "Labels changed since the run", 1, ["s5"], edit("s5", recorded_label="bad")),
    (
        "shadow-20",
        "Accepts with incomplete proof or a problem",
        1,
        ["s5"],
        edit("s5", obligations=[PROVEN, MISSING]),
    ),
    (
        "shadow-20",
        "Accepts with incomplete proof or a problem",
        1,
        ["s5"],
        edit("s5", obligations=[]),
    ),
    (
        "shadow-20",
        "Accepts with incomplete proof or a problem",
        1,
        ["s5"],
        edit("s5", proof_problems=("odd",)),
    ),
    (
        "shadow-20",
        "Accepts that contradict their evidence",
        1,
        ["s5"],
        edit("s5", evidence_problems=("forged",)),
    ),
    ("shadow-20", "False accepts", 1, ["s5"], edit("s5", label="bad")),
    ("shadow-20", "Tester errors", 5, ["s1"], edit("s1", outcome="tester_error")),
    ("shadow-20", "Inconclusive", 10, ["s0", "s1"], edit("s1", outcome="inconclusive")),
]


@pytest.mark.parametrize(
    ("gate", "change"),
    [
        *((gate, list) for gate in SETS),
        ("gold", EIGHT_GOOD),
        ("fresh-25", parent_costing("1.5")),
        ("historical", edit("fake", "bug", label=None)),
        ("shadow-20", add(case("refused", "tester_error", setup=None, brief=""))),
    ],
)
def test_a_set_at_its_limits_passes(gate, change):
    report = judge(gate, change)
    assert (report.passed, failing(report)) == (True, {})


@pytest.mark.parametrize(("gate", "title", "figure", "games", "change"), JUST_PAST)
def test_one_step_past_a_limit_misses_that_criterion_alone(gate, title, figure, games, change):
    report = judge(gate, change)
    assert list(failing(report)) == [title]
    assert failing(report)[title].figure == figure
    assert games in (None, [each.game for each in failing(report)[title].breaking])
    assert not report.passed
    assert "shadow mode" in report.advice


def test_every_built_in_criterion_is_stepped_past():
    built_in = {(p.stem, c.title) for p in GATES.iterdir() for c in load_gate(p.stem).criteria}
    assert {row[:2] for row in JUST_PAST} == built_in


@pytest.mark.parametrize("gate", SETS)
def test_an_empty_set_passes_nothing(gate):
    report = judge(gate, lambda cases: [])
    assert not report.passed
    assert "passed" not in {each.status for each in report.criteria}


@pytest.mark.parametrize(
    ("gate", "game", "fact"),
    [
        ("gold", "good3", {"evidence_problems": UNREAD}),
        ("historical", "fake", {"stored_outcome": UNREAD}),
        ("shadow-20", "s5", {"setup": UNREAD}),
        ("shadow-20", "s5", {"proof_problems": UNREAD}),
        ("shadow-20", "s5", {"label": None}),
    ],
)
def test_a_check_that_was_not_made_fails_the_gate(gate, game, fact):
    report = judge(gate, edit(game, **fact))
    (criterion,) = failing(report).values()
    assert (report.passed, criterion.status) == (False, "unchecked")
    assert [each.game for each in criterion.unchecked] == [game]


def test_a_gate_whose_every_criterion_lacks_cases_is_missed():
    only = {"title": "t", "measure": "accepted", "labels": ["bad"], "optional": True, "at_most": 0}
    report = evaluate(BaselineGate(name="mine", criteria=[only]), [case("a", "accept", "good")])
    assert (report.passed, report.criteria[0].status) == (False, "no_cases")


def test_suspects_are_listed_and_excluded():
    report = judge("historical")
    assert (report.excluded, report.games) == (("new", "odd"), 3)


def test_people_review_all_that_is_unusual_and_an_ordinary_accept_of_each_genre():
    report = judge("fresh-25", then(edit("d1", label="bad"), edit("e0", rescued_by_roll=None)))
    listed = {}
    for item in report.review:
        listed.setdefault(item.reason, []).append(item.game)
    assert sorted(game[0] for game in listed.pop("ordinary_accept")) == list("abcde")
    assert listed == {
        "disagreement": ["d1"],
        "reject": ["a0", "a1", "b0"],
        "rescue": ["b1", "c1", "e1", "e2", "e3", "e4"],
        "inconclusive": ["c0"],
        "tester_error": ["d0"],
    }
    assert (report.first_pass_accepted, report.accepted_after_repair) == (18, 2)


def test_a_game_and_its_repair_are_one_game_whose_first_pass_was_a_reject():
    first, repair = record("a", "reject"), record("a-fixed", parent_run_id="run-a")
    (chain,) = chains([first, repair])
    assert (chain.runs, chain.first_pass) == ((repair, first), "reject")
