"""`index.html`: the runs of one batch, the worst first."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from playwitness.evidence.seal import encode_text
from playwitness.review.markup import render
from playwitness.review.page import EVIDENCE_PAGE, THUMBNAIL
from playwitness.review.wording import describe_subtype
from playwitness_contracts.result import Result

INDEX = "index.html"
SIGNATURE = b'<meta name="generator" content="playwitness">'
WORST_FIRST = ("tester_error", "reject", "inconclusive", "accept")
NO_GENRE = "unknown"
THROWN = re.compile(r": ([A-Za-z]{0,30}Error): ")
WHEN_AND_WHERE = re.compile(r"^(?:During action-\d+|At load).*?: ")


@dataclass(frozen=True)
class Card:
    result: Result
    genre: str
    cause: str
    why: str
    page: str
    thumbnail: str | None


def write_index(out: Path, results: Sequence[Result]) -> None:
    """An `index.html` that someone else put there is left alone."""
    path = out / INDEX
    if not path.exists() or is_index(path):
        path.write_bytes(encode_text(_index_page(results)))


def is_index(path: Path) -> bool:
    return path.is_file() and SIGNATURE in path.read_bytes()


def cause(result: Result) -> str:
    """Words that runs which went wrong in the same way have in common. Empty for an accept."""
    if result.subtype == "floor_gate" and (thrown := THROWN.search(result.failure.reason)):
        return f"The game throws {thrown[1]}"
    unmet = (each.title for each in result.obligations if each.status != "satisfied")
    if result.subtype == "proof_missing" and (title := next(unmet, None)):
        return f"Not seen: {title}"
    return describe_subtype(result.subtype or "")


def _index_page(results: Sequence[Result]) -> str:
    ordered = sorted(results, key=lambda each: (WORST_FIRST.index(each.outcome), each.game))
    cards = [_card(result, result.genre or NO_GENRE) for result in ordered]
    causes = Counter(card.cause for card in cards if card.cause)
    return render(
        "index",
        cards=cards,
        outcomes=Counter(result.outcome for result in results),
        genres=sorted({card.genre for card in cards}),
        causes=causes.most_common(),
        tones={card.cause: card.result.outcome for card in cards},
    )


def _why(result: Result) -> str:
    """A card has room for two lines, so what happened goes before where."""
    failure = result.failure
    if result.subtype == "proof_missing":
        return cause(result)
    place = f" ({failure.file}:{failure.line})" if failure.file and failure.line else ""
    return WHEN_AND_WHERE.sub("", failure.reason) + place


def _card(result: Result, genre: str) -> Card:
    folder = quote("/".join(result.run_dir.parts[-2:]))
    thumbnail = f"{folder}/{THUMBNAIL}" if (result.run_dir / THUMBNAIL).is_file() else None
    return Card(result, genre, cause(result), _why(result), f"{folder}/{EVIDENCE_PAGE}", thumbnail)
