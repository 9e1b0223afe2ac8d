"""For the evidence page: the filmstrips, and what only a person can judge."""

from collections.abc import Iterator

from playwitness.evidence.folder import Evidence
from playwitness.hookspecs import Checklist, Figure, Strip
from playwitness.review.rolls import deciding_roll
from playwitness_contracts.recording import Sample
from playwitness_match3.standard import swaps

CHECKLIST = Checklist(
    "Watch the game",
    (
        "Play five valid swaps. Each time the pieces change places, the run bursts where it stood, "
        "and the columns fall and refill from above.",
        "Play three invalid swaps. Each time the pieces go forward and back, with no burst.",
        "Play one cascade. Each round can be followed, and taps do nothing until it has settled.",
    ),
)


def figures(evidence: Evidence) -> Iterator[Figure]:
    if (played := deciding_roll(evidence)) and (run := played[1].side_runs.get(swaps.RUN)):
        roll, take = played
        found = swaps.watchable(swaps.swaps_of(take.recording, roll.events, evidence.pictures))
        sorts = {each.move.commit: sort for sort, each in swaps.to_film(found).items()}
        for commit, sort in sorts.items():
            yield _strip(sort, [each for each in run.samples if each.action == commit])
        yield CHECKLIST


def _strip(sort: str, samples: list[Sample]) -> Strip:
    frames = [(each.frame, f"{each.offset_ms} ms") for each in samples if each.frame]
    return Strip(f"Filmstrip: {sort}", frames)
