import re
from pathlib import Path

import pytest

from playwitness.batch.baseline_input import load_gate, read_label
from playwitness.intake.errors import UsageError

CRITERION = '[[criteria]]\ntitle = "T"\n'


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        (" GOOD\u00a0", "good"),
        ("Ａｃｃｅｐｔ", "good"),
        ("known bug", "bad"),
        ("Rejected", "bad"),
        ("False Accept", "false-accept"),
        ("known_false–accept", "false-accept"),
        ("tester_error", "tool-fault"),
        ("Tool fault", "tool-fault"),
        ("inconclusive", "unprovable"),
        ("?", "suspect"),
        (" ", None),
    ],
)
def test_a_label_is_read_as_people_type_it(typed, label):
    assert read_label(typed, "here") == label


@pytest.mark.parametrize("typed", ["yes", "1", "not good", "known"])
def test_an_unknown_label_is_refused_with_the_choices(typed):
    with pytest.raises(UsageError, match=f"here has the label '{typed}'. Write one of good, bad"):
        read_label(typed, "here")


def test_a_built_in_gate_is_found_however_it_is_spelt_and_a_slip_names_them_all():
    assert load_gate("Fresh25").name == "fresh-25"
    with pytest.raises(UsageError, match="fresh-25, gold, historical, shadow-20, or a TOML"):
        load_gate("silver")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("criteria = []", "at least 1 item"),
        (CRITERION + 'measure = "accepted"', "criteria.1: give exactly one of at_least"),
        (CRITERION + 'measure = "games"\nbelow = 1\nat_most = 1', "exactly one of"),
        (CRITERION + 'measure = "wins"\nbelow = 1', "'first_pass_accepted'"),
        (CRITERION + 'measure = "games"\nbelow = nan', "finite"),
        (CRITERION + 'measure = "chain_cost"\nat_least = 1', "a cost takes at_most or below"),
        (CRITERION + 'measure = "games"\nbelow = 1\nlable = []', "lable is not a known key"),
    ],
)
def test_a_gate_that_cannot_be_measured_is_refused(tmp_path, text, words):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=words):
        load_gate(str(tmp_path / "mine.toml"))


def test_the_manuals_gate_loads_under_its_files_name(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/baselines.md").read_text("utf-8")
    (tmp_path / "nightly.toml").write_text(re.search(r"\[\[criteria[^`]*", manual)[0])
    gate = load_gate(str(tmp_path / "nightly.toml"))
    assert (gate.name, gate.criteria[0].limit) == ("nightly", ("at_least", 80))
