from playwitness.review.accounts import account
from tests.support import shown

TAP, KEY = "action-1", "action-3"


def told(played, *controls, at=1, outcome="accept"):
    """Frames are given by the corners of their spots."""
    evidence = shown.judged(outcome)
    pictures = evidence.pictures
    controls = [(withheld, shown.spotted(pictures, *spots)) for withheld, spots in controls]
    evidence = shown.with_controls(evidence, at, shown.spotted(pictures, *played), *controls)
    return account(evidence.playtest.rolls[0], evidence.takes[0], pictures)


def test_changes_that_lie_close_share_a_mark():
    pair = told([(100, 100), (130, 100)], ([TAP], [])).proofs[0].pair
    assert pair.marks == ((90, 90, 70, 40),)


def test_many_changes_become_one_mark():
    pair = told([(x, 100) for x in range(100, 1140, 80)], ([TAP], [])).proofs[0].pair
    assert pair.marks == ((100, 100, 980, 20),)


def test_what_differs_between_twins_is_not_marked():
    effect, noise = (100, 100), (900, 500)
    pair = told([effect, noise], ([], [effect]), ([TAP], []), ([TAP], [])).proofs[0].pair
    assert pair.marks == ((100, 100, 20, 20),)


def test_a_proof_with_no_control_shows_before_and_after():
    story = told([(100, 100)])
    pair = story.proofs[0].pair
    assert (pair.other, pair.played.number, pair.withheld) == (story.film.stills[0].frame, 2, ())


def test_a_roll_that_lacks_a_proof_shows_the_idle_twin_that_made_no_difference():
    story = told([], ([TAP, KEY], []), at=3, outcome="inconclusive")
    [twin] = story.other_controls
    assert (twin.withheld, twin.played.number, twin.marks) == ((1, 3), 4, ())
