from playwitness.proof.progress import objective_progress
from tests.support.scripted import WON, Run, craft_product, craft_step, craft_summary, script


def progress(name, steps, snapshot_seq=1):
    return objective_progress(Run(name).required, *script(*steps), snapshot_seq)


def test_it_lists_seen_and_missing_steps_by_title_alone():
    found = progress("puzzle", WON[:3], 7)
    assert [row.state for row in found.obligations] == [
        "observed",
        "observed",
        "partial",
        "unobserved",
    ]
    assert found.obligations[2].seen_step_titles == ("meet the goal",)
    assert found.obligations[2].missing_step_titles == ("complete the level",)
    assert (found.snapshot_seq, found.candidate_only) == (7, True)
    for leak in ("move-applied", "action-", "frames/", "boardBefore", "satisfied"):
        assert leak not in found.model_dump_json()


def test_the_hash_follows_the_content_and_not_the_snapshot_number():
    hashes = [progress("puzzle", WON[:n], n).content_hash for n in range(3)]
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_series_learns_its_length_and_never_loses_a_seen_step():
    ids = ["s1", "s2", "s3", "s4"]
    events = [
        *(craft_step(n, totalSteps=4, workId="first") for n in (1, 2)),
        *(craft_step(n, totalSteps=4) for n in (1, 2, 3, 4)),
        craft_summary(totalSteps=4, orderedStepIds=ids),
        craft_product(),
    ]
    steps = [("tap", event) for event in events]
    rows = [progress("heritage", steps[:n]).obligations[0] for n in range(len(steps) + 1)]
    assert [len(row.seen_step_titles) for row in rows] == [0, 1, 2, 2, 2, 3, 4, 5, 6]
    assert [len(row.missing_step_titles) for row in rows] == [5, 5, 4, 4, 4, 3, 2, 1, 0]
    assert rows[2].missing_step_titles[0] == "craft step 3"
