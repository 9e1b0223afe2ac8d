"""`evidence.html`: one offline page that shows why a run ended as it did."""

from collections.abc import Iterator, Sequence

from playwitness.evidence.folder import Evidence
from playwitness.hookspecs import Figure
from playwitness.review.accounts import Account, account
from playwitness.review.figures import drawn
from playwitness.review.films import keycap, trace
from playwitness.review.markup import render
from playwitness.review.previews import preview, thumbnail
from playwitness.review.rolls import deciding_roll
from playwitness.review.sections import Section, sections
from playwitness.review.wording import FAULTS, describe_subtype
from playwitness_contracts.decision import Playtest
from playwitness_contracts.recording import Frame

EVIDENCE_PAGE = "evidence.html"
THUMBNAIL = "thumbnail.svg"
MAX_KEY_FRAMES = 16
"""Enough for six obligations, both window sizes and a section. Each may have to be decoded."""


def pages(
    evidence: Evidence, section: Sequence[str] = (), figures: Sequence[Figure] = ()
) -> dict[str, str]:
    """The page, and its picture for the index. `section` is the plugins' part of the feedback."""
    playtest, pictures = evidence.playtest, evidence.pictures
    accounts = _accounts(evidence)
    lead = accounts[0] if accounts else None
    contributed = sections(section, lead.film.take.recording.frames if lead else ())
    key_frames = filter(None, _key_frames(lead, contributed)) if lead else ()
    hashes = list(dict.fromkeys(frame.hash for frame in key_frames))[:MAX_KEY_FRAMES]
    written = {THUMBNAIL: thumbnail(pictures.image(hashes[0]))} if hashes else {}
    written[EVIDENCE_PAGE] = render(
        "evidence",
        playtest=playtest,
        request=playtest.request,
        headline=_headline(playtest, lead),
        reason=_reason(playtest, lead),
        accounts=accounts,
        lead=lead,
        sections=contributed,
        previews={each: preview(pictures.image(each)) for each in hashes},
        figures=figures,
        drawn=drawn,
        trace=trace,
        keycap=keycap,
    )
    return written


def _accounts(evidence: Evidence) -> list[Account]:
    """The deciding roll's comes first."""
    deciding = deciding_roll(evidence)
    rolls = zip(evidence.playtest.rolls, evidence.takes, strict=True)
    ordered = sorted(rolls, key=lambda each: bool(deciding and each[0] is not deciding[0]))
    return [account(roll, takes, evidence.pictures) for roll, takes in ordered]


def _key_frames(lead: Account, contributed: Sequence[Section]) -> Iterator[Frame | None]:
    """The most telling first."""
    yield lead.poster.frame
    yield from (frame for each in contributed for frame in each.frames)
    yield from (film.last_drawn.frame for film in lead.films)
    if lead.poster.fault:
        yield lead.film.stills[max(0, lead.poster.number - 1)].frame
    yield from (frame for pair in lead.pairs for frame in (pair.played.frame, pair.other))


def _headline(playtest: Playtest, lead: Account | None) -> str:
    if playtest.accepted:
        is_whole = playtest.first_play.loop_closed is not None
        return "The game can be played through" if is_whole else "Everything required was proven"
    fault = lead.roll.floor.fault if lead and playtest.subtype == "floor_gate" else None
    return (fault and FAULTS.get(fault.kind)) or describe_subtype(playtest.subtype or "")


def _reason(playtest: Playtest, lead: Account | None) -> str:
    """Without its list of what was seen and not seen, where the page has that list beside it."""
    reason = playtest.failure.reason or playtest.merge.merge_candidate.reason
    is_listed = lead and lead.proofs and playtest.subtype == "proof_missing"
    return reason.partition("Seen: ")[0].strip() if is_listed else reason
