"""What both kinds of sample are to a round."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from playwitness.evaluation.fixtures import Input, Label
from playwitness.models.question import Question
from playwitness_contracts.evaluation import Score, Seat
from playwitness_contracts.models import Call

SEED_STRATEGY = "eval-key-seat-repeat-1"
"""No run id goes into a seed, so that every round sends the same requests."""


class Marked(NamedTuple):
    scores: tuple[Score, ...]
    parsed: object
    normalized: object


class Sample(Protocol):
    """What is asked together: an actor's question, or one for each of two judges."""

    @property
    def input(self) -> Input: ...

    @property
    def label(self) -> Label: ...

    @property
    def questions(self) -> Mapping[Seat, Question]:
        """They are built from the input alone."""

    @property
    def files(self) -> Mapping[str, bytes]:
        """For the bundle: what lies between the input and the questions."""

    def mark(self, calls: Sequence[Call]) -> Marked:
        """Takes a call for each question."""

    def mark_own_answer(self) -> Marked:
        """The answer that the label calls for, read as a model's is."""
