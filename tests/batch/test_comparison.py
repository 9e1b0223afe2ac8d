import pytest

from playwitness.batch.comparison import MAX_PAIRED_GROUPS, compare, default_grouping, samples
from playwitness.intake.errors import UsageError
from tests.support.records import record

OUTCOMES = {"A": "accept", "R": "reject", "I": "inconclusive", "E": "tester_error"}


def played(model, *variants, **fields):
    """Each variant is a string with a letter for each sample."""
    return [
        record(f"{model}-{v}-{n}", OUTCOMES[letter], model=model, variant=f"v{v}", **fields)
        for v, letters in enumerate(variants)
        for n, letter in enumerate(letters)
    ]


def compared(folders, by=None):
    folders = folders if isinstance(folders, dict) else {"out": folders}
    by = by or default_grouping(folders)
    return compare(samples(folders, by), by)


def test_undecided_games_stay_in_the_denominator_and_shadow_runs_do_not():
    shadow = record("s", model="m", mode="shadow", genre="word")
    report = compared([*played("m", *"AARIE", genre="card"), shadow])
    (group,) = report.groups
    rate = group.overall
    assert (rate.games, rate.rate, rate.inconclusive, rate.tester_error) == (5, 0.4, 1, 1)
    assert (rate.shadow, group.genres["word"].rate, group.genres["card"].games) == (1, None, 5)
    assert "Shadow runs are outside every rate and pair: 1 of 6." in report.notes


def test_a_repaired_game_counts_once_and_as_its_first_pass():
    repair = record("fixed", model="m", parent_run_id="run-m-0-0")
    rate = compared([*played("m", "R", "A"), repair]).groups[0].overall
    assert (rate.games, rate.accepted, rate.accepted_after_repair) == (2, 1, 1)


def test_models_are_paired_by_variant_with_the_best_first():
    report = compared([*played("a", *"RIAAR"), *played("b", *"AAARAA")])
    (pair,) = report.pairs
    assert (pair.first, pair.second, pair.tasks, pair.games_left_out) == ("b", "a", 5, 1)
    assert (pair.first_better, pair.second_better, pair.difference, pair.p) == (3, 1, 0.4, 0.625)


def test_folders_are_paired_by_game_id_when_no_game_has_a_model():
    report = compared({"old": [record("x", "reject"), record("y")], "new": [record("x")]})
    assert report.by == "folder"
    assert [(p.first, p.tasks, p.difference) for p in report.pairs] == [("new", 1, 1)]


def test_many_samples_of_two_tasks_are_no_evidence_about_tasks_in_general():
    (pair,) = compared([*played("a", "A" * 50, "A" * 50), *played("b", "R" * 50, "R" * 50)]).pairs
    assert (pair.tasks, pair.p, pair.is_clear) == (2, 0.5, False)
    assert pair.low < 0


def test_surplus_samples_are_left_out_by_id_whatever_order_they_finished_in():
    results = [*played("a", "ARAA", "AA"), *played("b", "RR", "AR")]
    (pair,) = compared(results).pairs
    assert (pair.difference, pair.games_left_out) == (0.5, 2)
    assert compared(results[::-1]).pairs == (pair,)


def test_each_p_is_adjusted_for_the_number_of_pairs():
    report = compared([*played("a", *"A" * 6), *played("b", *"R" * 6), *played("c", *"R" * 6)])
    assert [(p.p, p.p_holm) for p in report.pairs] == [(1 / 32, 3 / 32), (1 / 32, 3 / 32), (1, 1)]


def test_variants_are_paired_by_model():
    report = compared([*played("a", "A", "R"), *played("b", "A", "R")], "variant")
    assert [(p.first, p.second, p.tasks) for p in report.pairs] == [("v0", "v1", 2)]


def test_a_note_says_why_there_are_no_pairs():
    strangers = [record(f"g{n}", model=f"m{n}") for n in range(MAX_PAIRED_GROUPS + 1)]
    assert "share no task: 1" in compared(strangers[:2]).notes[-1]
    assert "more than 30 groups" in compared(strangers).notes[-1]


@pytest.mark.parametrize(("results", "words"), [([], "no result in out"), ([record("a")], "--by")])
def test_nothing_to_group_is_a_usage_error(results, words):
    with pytest.raises(UsageError, match=words):
        compared(results, "model")
