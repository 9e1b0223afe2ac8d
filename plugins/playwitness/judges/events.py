"""Judge A: from each step's event to the text tap and the control replay."""

from collections.abc import Iterator, Sequence

from playwitness.judges.claims import Claim
from playwitness.judges.results import Examine, result_of
from playwitness.judges.rules import Examination, Objection
from playwitness.proof.agreements import disagreement
from playwitness.vision.boxes import shared_area
from playwitness.vision.compare import Effect, effect
from playwitness.vision.pictures import Pictures
from playwitness_contracts.judging import Comparison, JudgePackage, JudgeResult
from playwitness_contracts.recording import Box, Frame, ScreenText


class EventJudge:
    name = "events"
    built_in = True

    def judge(self, package: JudgePackage, pictures: Pictures, seed: int) -> JudgeResult:
        return result_of(package, self.examiner(package, pictures))

    def examiner(self, package: JudgePackage, pictures: Pictures) -> Examine:
        reader = TapReader(pictures)

        def examine(claim: Claim) -> Iterator[Objection]:
            if reason := disagreement(package.profile, package.events, claim.event):
                yield Objection("contradicted", reason)
            yield from Examination(claim, reader).objections()

        return examine


class TapReader:
    """Knows a frame by its tapped text and its hash. It opens pictures only for a comparison."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures

    def lines(self, frame: Frame, since: Sequence[Frame] = ()) -> Sequence[ScreenText]:
        return frame.text

    def sure_lines(self, frame: Frame) -> Sequence[ScreenText]:
        return frame.text

    def text_at(self, frame: Frame, box: Box) -> Sequence[str]:
        return [line.text for line in frame.text if shared_area(line.box, box)]

    def same(self, a: Frame, b: Frame) -> bool:
        return a == b

    def shows_something(self, frame: Frame) -> bool:
        return bool(frame.text)

    def has_effect(self, comparison: Comparison) -> bool:
        played, withheld = (
            {tuple(line.text for line in frame.text) for frame in frames}
            for frames in (comparison.played, comparison.withheld)
        )
        repeats = len(played) == len(withheld) == 1
        return (repeats and played != withheld) or self._effect(comparison).changed

    def redrawn_share(self, frame: Frame, before: Frame, comparison: Comparison | None) -> float:
        if comparison is None:
            return 0.0
        height, width = self._pictures.image(comparison.played[0].hash).shape[:2]
        return self._effect(comparison).pixels / int(height * width)

    def _effect(self, comparison: Comparison) -> Effect:
        played = [frame.hash for frame in comparison.played]
        return effect(self._pictures, played, [frame.hash for frame in comparison.withheld])
