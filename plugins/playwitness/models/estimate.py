"""What models are likely to cost, and at most can, before any is called."""

from collections.abc import Iterable
from decimal import Decimal

from playwitness.models.question import cost_of
from playwitness_contracts.models import ModelConfig, Usage
from playwitness_contracts.money import exact_sum

USUAL_SITTING = Usage(input_tokens=20_000, output_tokens=2000)
"""A dozen desktop frames, the events, and an answer with some thinking."""
USUAL_TURN = Usage(input_tokens=4000, output_tokens=500)
USUAL_TURNS = 20
JUDGE_TEXT_BYTES = 30_000
"""The prompt, the schema and the evidence of a long roll."""
DESKTOP_PIXELS = 1280 * 720


def usual_roll(actor: ModelConfig | None, judges: Iterable[ModelConfig]) -> Decimal:
    play = [cost_of(actor, USUAL_TURN) * USUAL_TURNS] if actor else []
    return exact_sum([*play, *(cost_of(judge, USUAL_SITTING) for judge in judges)])


def judges_share(judges: Iterable[ModelConfig]) -> Decimal:
    """About what they will have to reserve, so that an actor does not spend it first."""
    return exact_sum(cost_of(judge, _largest_sitting(judge)) for judge in judges)


def _largest_sitting(judge: ModelConfig) -> Usage:
    image = max(judge.image_tokens, DESKTOP_PIXELS // judge.pixels_per_token)
    return Usage(
        input_tokens=JUDGE_TEXT_BYTES + judge.max_images * image,
        output_tokens=judge.max_tokens.judge,
    )
