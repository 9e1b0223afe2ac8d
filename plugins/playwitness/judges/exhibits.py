"""Which frames a model judge is shown. Both judges get the same ones, in the same order."""

from collections.abc import Iterator
from typing import NamedTuple

from playwitness.judges.claims import Claim, claims_in
from playwitness.models.question import MAX_IMAGE_BYTES
from playwitness.vision.pictures import Pictures
from playwitness_contracts.judging import JudgePackage
from playwitness_contracts.recording import Frame


class Exhibit(NamedTuple):
    frame: Frame
    caption: str


def exhibits(package: JudgePackage, most: int, pictures: Pictures) -> list[Exhibit]:
    """In playing order, controls last. Raises `ValueError` if the cited frames do not fit.

    The choice is the head of one ranking, so its own length is a limit that gives it again.
    """
    claims = [claim for _, claim in claims_in(package)]
    last = package.actions[-1].post_frame if package.actions else package.boot_frame
    needed = _hashes([last, *(claim.after[0] for claim in claims)])
    if len(needed) > most:
        raise ValueError(
            f"the proof cites {len(needed)} frames, and a judge takes only {most}. "
            "Raise max_images in that model's settings"
        )
    chosen = list(dict.fromkeys([*needed, *_hashes(_helpful(package, claims))]))[:most]
    while chosen[len(needed) :] and sum(len(pictures.png(h)) for h in chosen) > MAX_IMAGE_BYTES:
        chosen.pop()
    captions: dict[str, list[str]] = {}
    frames: dict[str, Frame] = {}
    for frame, caption in _moments(package, claims):
        if frame.hash in chosen:
            frames.setdefault(frame.hash, frame)
            captions.setdefault(frame.hash, []).append(caption)
    return [Exhibit(frames[each], "; ".join(dict.fromkeys(captions[each]))) for each in frames]


def _helpful(package: JudgePackage, claims: list[Claim]) -> Iterator[Frame]:
    yield from (claim.after[-1] for claim in claims)
    yield package.boot_frame
    for claim in reversed(claims):
        yield from claim.baselines
    # With little or nothing proven, these still show what kind of game it is.
    actions = package.actions
    yield from (actions[len(actions) * quarter // 4].post_frame for quarter in (2, 1, 3) if actions)


def _moments(package: JudgePackage, claims: list[Claim]) -> Iterator[tuple[Frame, str]]:
    yield package.boot_frame, "as the game opens"
    for played in package.actions:
        yield played.post_frame, f"after {played.action_id}"
    for comparison in filter(None, (claim.comparison for claim in claims)):
        without = f"after {comparison.action_id} without the input {comparison.input_id}"
        yield comparison.withheld[0], f"the control: {without}"


def _hashes(frames: list[Frame] | Iterator[Frame]) -> list[str]:
    return list(dict.fromkeys(frame.hash for frame in frames))
