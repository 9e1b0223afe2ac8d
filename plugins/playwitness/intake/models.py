"""The models that a caller's settings put to work."""

import json
from decimal import Decimal

from playwitness.hookspecs import Judges, ModelJudge
from playwitness.intake.settings import Settings
from playwitness.models.estimate import USUAL_TURNS, usual_roll
from playwitness_contracts.models import ModelConfig
from playwitness_contracts.verdict import TesterError

NOT_OF_THE_ANSWER = {
    *("key_env", "key_file", "timeout_seconds", "backoff_seconds"),
    *("price_in", "price_out", "price_cache_write", "price_cache_read"),
}
ROLLS = 2


def models_in_use(settings: Settings, judges: Judges) -> dict[str, ModelConfig]:
    """A plugin's table may name one too."""
    named = {settings.actor, settings.fallback_actor, *(judge.name for judge in judges)}
    tables = json.dumps(settings.plugin_settings, default=str)
    return {
        n: model for n, model in settings.models.items() if n in named or json.dumps(n) in tables
    }


def identities(models: dict[str, ModelConfig]) -> dict[str, object]:
    """All that may change an answer."""
    return {n: m.model_dump(mode="json", exclude=NOT_OF_THE_ANSWER) for n, m in models.items()}


def estimate(settings: Settings, judges: Judges, games: int, *, plays: bool) -> str | None:
    """In words. None when no model is in use."""
    if not models_in_use(settings, judges):
        return None
    models, caps = settings.models, settings.cost
    actor = models.get(settings.actor) or models.get(settings.fallback_actor or "")
    seated = [models[j.name] for j in judges if isinstance(j, ModelJudge) and j.name in models]
    try:
        roll = min(usual_roll(actor if plays else None, seated), caps.roll)
    except TesterError as error:
        return f"No estimate of the cost: {error}"
    most = min(min(caps.roll * ROLLS, caps.chain) * games, caps.batch)
    turns = f" of {USUAL_TURNS} model turns" if actor and plays else ""
    words = (
        f"Models: about {_shown(roll * games)} {caps.currency} for {games} "
        f"game{'s' * (games != 1)}, at one roll{turns} each. The caps allow {_shown(most)} at most."
    )
    short = " The batch cap may end it early: raise batch under [cost]."
    return words + (short if roll * games > caps.batch else "")


def _shown(amount: Decimal) -> str:
    return f"{amount:.2f}"
