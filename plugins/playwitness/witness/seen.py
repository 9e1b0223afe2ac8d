"""Witnessed events: what a player would see, shown by experiment to be an input's doing."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from playwitness.vision.words import Vocabulary
from playwitness.witness.experiments import Experiments
from playwitness.witness.menus import invites_start
from playwitness.witness.readout import Text, announcements
from playwitness.witness.story import Ending, Progress, Story
from playwitness.witness.symptoms import dead_restart, piled_loops, stopped_loop
from playwitness.witness.timeline import Report
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.base import canonical_json
from playwitness_contracts.recording import Frame, Recording
from playwitness_contracts.verdict import Finding

STUCK_INPUTS = 4
VEILED_CHANGE = 80
"""Of 255. Nothing changes by more than this under a cover that lets 30% through."""
VEILED_FRAMES = 6


class Witness:
    def __init__(self, recording: Recording, experiments: Experiments, words: Vocabulary) -> None:
        self._experiments, self._frames = experiments, recording.frames
        self._story = Story(words, recording.steps, [frame.text for frame in self._frames])

    def reports(self) -> Iterator[Report]:
        for cause, at in self._experiments.effects().items():
            yield self._report("changed", at, cause, inPlay=self._is_in_play(cause))
        for withheld in self._experiments.withheld_sets() if not self._is_veiled else ():
            yield from self._progress(withheld)
        for ending in self._story.endings:
            yield self._report(
                "ending-shown", ending.at, None, endingId=ending.at, message=ending.phrase
            )
            if restart := self._restart(ending):
                yield self._report("restarted", *restart, endingId=ending.at)

    def findings(self) -> Iterator[Finding]:
        story, sets = self._story, self._experiments.withheld_sets()
        if not story.endings and self._experiments.effects() and any(map(self._is_ignored, sets)):
            message = "No input has an effect any more, though no ending is shown."
            yield Finding(code="stuck", message=message + stopped_loop(story))
        if self._is_veiled:
            message = "The start screen stays, and the game runs dimly under it. Hide it on Start."
            yield Finding(code="title-stays", message=message)
        for ending in story.endings[:1]:
            restart = self._restart(ending)
            yield from piled_loops(story, ending, restart[0]) if restart else dead_restart(story)

    @cached_property
    def _is_veiled(self) -> bool:
        """Whether the first play moves only faintly, behind an invitation to start."""
        story = self._story
        end = story.endings[0].at if story.endings else len(story.steps)
        moves = list(filter(story.is_move, range(end)))
        if len(moves) < 2 or not any(map(story.is_menu, range(moves[0]))):
            return False
        first, last = moves[1], min(end - 1, moves[1] + VEILED_FRAMES)
        stays = all(invites_start(story.words, text) for text in story.texts[first : last + 2])
        return stays and 0 < self._experiments.strongest_change(first, last) < VEILED_CHANGE

    def _is_ignored(self, withheld: tuple[int, ...]) -> bool:
        is_tail = withheld[-1] >= len(self._story.steps) - 3 and len(withheld) >= STUCK_INPUTS
        return is_tail and self._experiments.first_effect(*withheld) is None

    def _is_in_play(self, cause: int) -> bool:
        story = self._story
        is_over = any(story.shows(each, story.texts[cause]) for each in story.endings)
        return story.is_move(cause) and not is_over and not self._is_veiled

    def _progress(self, withheld: tuple[int, ...]) -> Iterator[Report]:
        story, frames, experiments = self._story, self._frames, self._experiments
        earlier = (each for each in experiments.withheld_sets() if each[-1] < withheld[0])
        effective = [
            each[-1]
            for each in earlier
            if all(map(self._story.is_move, each)) and experiments.first_effect(*each) is not None
        ]
        stills = [at for at in range(len(frames) - 1) if frames[at].hash == frames[at + 1].hash]
        for at, comparison in self._experiments.comparisons(*withheld):
            cause = max(index for index in withheld if index <= at)
            # It must hold against every run of the twin, and in every run of the play.
            gain_over = partial(story.progress, withheld, at, effective=effective, stills=stills)
            found = [gain_over(frame.text) for frame in comparison.withheld]
            said = {tuple(line.text for line in frame.text) for frame in comparison.played}
            if not (found[0] and all(found) and (len(said) == 1 or found[0].by == "ending")):
                continue
            if all(map(gain_over, self._as_drawn(comparison.withheld))):
                yield from self._progress_reports(found[0], at, cause)
                return

    def _as_drawn(self, frames: Iterable[Frame]) -> Iterator[Text]:
        """No judge reads a control's ending or score, so here its picture must bear them out.

        An ending that is not drawn is left out, and a score that is not gives way to one that is.
        """
        for frame in frames:
            drawn = [line for line in frame.text if self._experiments.is_drawn(frame, line)]
            rest = (line for line in frame.text if line not in drawn)
            yield [*drawn, *(line for line in rest if not announcements([line], self._story.words))]

    def _progress_reports(self, gain: Progress, at: int, cause: int) -> Iterator[Report]:
        yield self._report("changed", at, cause, inPlay=True)
        if gain.by != "score":
            yield self._report("progress-earned", at, cause, by=gain.by)
            return
        before, after, control = float(gain.before), float(gain.after), float(gain.control)
        numbers = {"before": before, "after": after, "control": control}
        yield self._report("number-changed", at, cause, label=gain.label, **numbers)
        yield self._report("progress-earned", at, cause, by=gain.by, score=after)

    def _restart(self, ending: Ending) -> tuple[int, int] | None:
        """The action after which the restart shows, and the input that it is owed to."""
        story, experiments = self._story, self._experiments
        after = range(ending.at + 1, len(story.steps))
        gone = next((at for at in after if not story.shows(ending, story.texts[at + 1])), None)
        if gone is None or not (played := self._plays_again(ending, gone)):
            return None
        for cause in (n for n in after if story.steps[n].action.type in INPUT_TYPES):
            for at, comparison in experiments.comparisons(cause):
                remains = all(story.shows(ending, frame.text) for frame in comparison.withheld)
                is_gone = at <= played[0] and not story.shows(ending, story.texts[at + 1])
                drawn = self._as_drawn(comparison.withheld)
                if remains and is_gone and all(story.shows(ending, text) for text in drawn):
                    return at, cause
        # A dialog is dismissed with a press too, and some games go back to their title unasked.
        is_title = story.steps[gone].action.type == "wait" and invites_start(
            story.words, story.texts[gone + 1]
        )
        return played if ending.is_dialog or is_title else None

    def _plays_again(self, ending: Ending, gone: int) -> tuple[int, int] | None:
        story = self._story
        for withheld in self._experiments.withheld_sets():
            is_play = all(story.is_move(n) for n in withheld)
            is_clear = not story.shows(ending, story.texts[withheld[0]])
            if withheld[0] >= gone and is_play and is_clear:
                at = self._experiments.first_effect(*withheld)
                if at is not None and story.was_reset(ending, at):
                    return at, max(index for index in withheld if index <= at)
        return None

    def _report(self, kind: str, at: int, cause: int | None, **payload: Any) -> Report:
        steps = self._story.steps[: at + 1]
        return Report(
            at=at,
            type=f"screen.{kind}",
            payload_canonical=canonical_json(payload).decode(),
            virtual_time_ms=sum(step.time_advance.requested_budget_ms for step in steps),
            attribution=None if cause is None else "control",
            cause=cause,
            evidence_mode="witnessed",
        )
