"""Signs of a fault that throws nothing. They explain a verdict, and never change one."""

from collections.abc import Iterator
from statistics import median

from playwitness.witness.menus import taps_label
from playwitness.witness.story import Ending, Story
from playwitness_contracts.recording import Step
from playwitness_contracts.verdict import Finding

PILE_UP = 1.8
"""Times as many callbacks a frame: about one whole loop more."""
RUNNING = 0.5
"""Callbacks a frame. A step with as many had a frame loop for most of its time."""


def piled_loops(story: Story, ending: Ending, restart: int) -> Iterator[Finding]:
    first = median(map(_callbacks_per_frame, story.steps[: ending.at + 1]))
    again = min(map(_callbacks_per_frame, story.steps[restart:][-2:]))
    if ending.at and again >= PILE_UP * max(first, 1):
        message = "More frame loops run after a restart than before it."
        yield Finding(code="loops-pile-up", message=message)


def stopped_loop(story: Story) -> str:
    """A sentence to add, if a frame loop ran and then no timer or frame callback did."""
    running = [step for step in story.steps if _callbacks_per_frame(step) >= RUNNING]
    if not running or any(map(_callbacks_per_frame, story.steps[-2:])):
        return ""
    return f" The frame loop stopped at about {running[-1].action_id}."


def dead_restart(story: Story) -> Iterator[Finding]:
    ending = story.endings[-1]
    later = range(ending.at + 1, len(story.steps) - 1)
    steps = (story.steps[n] for n in later if _presses_restart(story, n))
    if story.shows(ending, story.texts[-1]) and (step := next(steps, None)):
        message = f"The restart button was pressed in {step.action_id}, and the ending stays."
        yield Finding(code="restart-ignored", message=message)


def _presses_restart(story: Story, at: int) -> bool:
    return taps_label(story.words, story.steps[at].action, story.texts[at], "restart", "again")


def _callbacks_per_frame(step: Step) -> float:
    return step.time_advance.callbacks_run / step.time_advance.executed_frames
