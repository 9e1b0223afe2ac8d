"""One roll as the page tells it: its takes, each obligation's proof, and its other controls."""

from collections.abc import Iterator
from dataclasses import dataclass

from playwitness.review.films import Film, Still, films
from playwitness.review.pairs import Pair, Pairs
from playwitness.review.rolls import deciding_take, obligation_statuses
from playwitness.vision.pictures import Pictures
from playwitness_contracts.decision import Roll
from playwitness_contracts.events import Event
from playwitness_contracts.proof import Candidate
from playwitness_contracts.recording import Take

MAX_OTHER_CONTROLS = 2
"""Each costs two decoded frames, and the verdict waits for the page."""


@dataclass(frozen=True)
class Link:
    """One step of a proof."""

    event: Event
    origin: Still
    """What the player saw as they made the input."""
    cause: Still
    result: Still


@dataclass(frozen=True)
class Proof:
    candidate: Candidate
    status: str
    reason: str
    links: tuple[Link, ...]
    pair: Pair | None
    """For its last step."""


@dataclass(frozen=True)
class Account:
    roll: Roll
    films: list[Film]
    film: Film
    """The one that decided the roll."""
    proofs: list[Proof]
    other_controls: list[Pair]
    """Those that no proof shows. Only a roll that lacks a proof has any."""

    @property
    def exhibits(self) -> dict[Pair | None, list[Proof]]:
        """What is unmet comes first. Obligations that rest on the same frames show them once."""
        grouped: dict[Pair | None, list[Proof]] = {}
        for proof in sorted(self.proofs, key=lambda each: each.status == "satisfied"):
            grouped.setdefault(proof.pair, []).append(proof)
        return grouped

    @property
    def pairs(self) -> list[Pair]:
        return [*(each.pair for each in self.proofs if each.pair), *self.other_controls]

    @property
    def poster(self) -> Still:
        """The frame that says most: play that was proven, or else where things went wrong."""
        failed = (still for still in self.film.stills if still.fault)
        unmet = (each.links[-1].result for each in self.proofs if _is_refuted(each))
        proven = (each.played for each in self.pairs if self.roll.roll_outcome.outcome == "accept")
        found = (*failed, *unmet, *proven)
        return next((still for still in found if still.frame), self.film.last_drawn)


def account(roll: Roll, takes: tuple[Take, ...], pictures: Pictures) -> Account:
    played = films(roll, takes)
    film = next(each for each in played if each.take is deciding_take(roll, takes))
    pairs = Pairs(film, pictures)
    proofs = [_proof(roll, candidate, film, pairs) for candidate in roll.proof_obligations]
    return Account(roll, played, film, proofs, _other_controls(proofs, pairs))


def _is_refuted(proof: Proof) -> bool:
    return bool(proof.links) and proof.status not in ("satisfied", "missing")


def _proof(roll: Roll, candidate: Candidate, film: Film, pairs: Pairs) -> Proof:
    links = tuple(_links(roll, candidate, film))
    rows = (row for slot in roll.judges if slot.result for row in slot.result.obligations)
    refusals = (
        row.reason
        for row in rows
        if row.obligation_id == candidate.obligation_id and row.status != "satisfied"
    )
    status = obligation_statuses(roll)[candidate.obligation_id]
    pair = _pair(links[-1], pairs) if links else None
    return Proof(candidate, status, candidate.reason or next(refusals, ""), links, pair)


def _links(roll: Roll, candidate: Candidate, film: Film) -> Iterator[Link]:
    events = {event.seq: event for event in roll.events}
    for ref in candidate.sequence_refs:
        event, cause = events[ref.event_ref], film.after(ref.action_ref)
        yield Link(event, film.stills[cause.number - 1], cause, film.after(event.action_id))


def _pair(link: Link, pairs: Pairs) -> Pair:
    controlled = pairs.controlled(link.cause, link.result) if link.event.attribution else None
    return controlled or pairs.uncontrolled(link.cause, link.result)


def _other_controls(proofs: list[Proof], pairs: Pairs) -> list[Pair]:
    if all(each.status == "satisfied" for each in proofs):
        return []
    shown = {each.pair.withheld[0] - 1 for each in proofs if each.pair and each.pair.withheld}
    others = [each for each in pairs.withheld_sets if each[0] not in shown]
    return list(dict.fromkeys(filter(None, map(pairs.of_control, others[-MAX_OTHER_CONTROLS:]))))
