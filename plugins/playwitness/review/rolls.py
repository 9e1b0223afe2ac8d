"""Which roll, and which of its takes, a reader should look at."""

from playwitness.evidence.folder import Evidence
from playwitness_contracts.decision import Roll
from playwitness_contracts.recording import Take


def deciding_roll(evidence: Evidence) -> tuple[Roll, Take] | None:
    """The adopted roll, else the first. None if the run ended before play."""
    rolls = evidence.playtest.rolls
    if not rolls:
        return None
    index = (evidence.playtest.merge.adopted_roll or 1) - 1
    return rolls[index], deciding_take(rolls[index], evidence.takes[index])


def deciding_take(roll: Roll, takes: tuple[Take, ...]) -> Take:
    """The take that failed a floor gate, else the one that the roll's ledger came from."""
    if roll.floor.take is not None:
        return takes[roll.floor.take]
    return next(take for take in takes if take.recording.viewport == roll.viewport)


def obligation_statuses(roll: Roll) -> dict[str, str]:
    """The judges' word on each obligation, or the engine's where no judge sat."""
    engine = {each.obligation_id: each.status for each in roll.proof_obligations}
    judged = roll.consensus.obligations if roll.consensus else ()
    return {**engine, **{each.obligation_id: each.status for each in judged}}
