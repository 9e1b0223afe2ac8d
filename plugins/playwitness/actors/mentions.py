"""Moves that the screen's text spells out: tap what an order or a prompt names, in its order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from playwitness.actors.moves import Move, drag, label_promise, move, tap_in_turn
from playwitness.actors.view import MOVES, Spot, View, middle
from playwitness.vision.boxes import area, contains, enclosing, padded
from playwitness.vision.words import Vocabulary
from playwitness_contracts.recording import Box

PHRASE = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)*")
TIMES = re.compile(r"\W{0,3}[x×*]\s?([2-5])")
COUNT = re.compile(r"(?<![\w$¥.])([0-5])\s?[x×份个]?\s?$")
MAX_CHOICES = 30
MAX_TAPS = 8
MAX_LABEL_CHARS = 32
MAX_DROP_PLACES = 6


@dataclass(frozen=True)
class Passage:
    text: str
    box: Box
    caption: str = ""
    """What stands just before it, as a dish's name does before its ingredients."""


def mention_moves(view: View, words: Vocabulary) -> Iterator[Move]:
    choices = _choices(view, words)
    if not 1 < len(choices) <= MAX_CHOICES:
        return
    names, passages = _names(choices), _passages(view)
    best: dict[tuple[Spot, ...], float] = {}
    for passage in passages:
        if named := _named_in(passage, names):
            promise = 2.0 + 0.9 * (len(named) > 1) + 2.0 * _is_called_for(passage, named, passages)
            best[named] = max(promise, best.get(named, 0))
    is_dragged = words.says("drag", view.prose) or any(s.kind == "handle" for s in choices)
    for named, promise in best.items():
        yield tap_in_turn("named", promise - is_dragged, named)
        if is_dragged and view.hears(MOVES):
            yield from _carried(view, named, promise + 0.8)


def _choices(view: View, words: Vocabulary) -> list[Spot]:
    """Short labels to pick from: the page's own controls, else drawn labels that stand in rows."""

    def is_choice(spot: Spot) -> bool:
        return 0 < len(spot.label) <= MAX_LABEL_CHARS and label_promise(words, spot.label) >= 0

    controls = [s for s in view.spots if s.kind in ("button", "handle") and is_choice(s)]
    if len(controls) > 1 or not view.picture:
        return controls
    lines = [Spot("text", t.box, middle(t.box), t.text) for t in view.text if _tokens(t.text)]
    lines = [spot for spot in lines if is_choice(spot)]
    rows = [[b for b in lines if abs(a.point[1] - b.point[1]) < 8] for a in lines]
    drawn = [a for a, row in zip(lines, rows, strict=True) if len(row) > 1]
    # An order is usually above the things that it names, and is not one of them.
    return [
        a
        for a in drawn
        if not any(b.label == a.label and b.point[1] > a.point[1] + 8 for b in drawn)
    ]


def _tokens(text: str) -> list[str]:
    """Its pictures, its phrases and then their words."""
    folded = text.casefold()
    phrases = PHRASE.findall(folded)
    symbols = [each for each in folded if unicodedata.category(each) == "So"]
    parts = [word for phrase in phrases for word in phrase.split() if len(word) > 2]
    return list(
        dict.fromkeys([*symbols, *(p for p in phrases if len(p) > 1 or not p.isascii()), *parts])
    )


def _names(spots: Sequence[Spot]) -> dict[Spot, list[str]]:
    """For each spot, the tokens that tell it from its like-sized neighbours."""
    counts = Counter((token, spot.box[3] // 8) for spot in spots for token in _tokens(spot.label))
    return {
        spot: [token for token in _tokens(spot.label) if counts[token, spot.box[3] // 8] == 1]
        for spot in spots
    }


def _passages(view: View) -> list[Passage]:
    """Each line, each row of lines, and each run of lines that no button interrupts."""
    buttons = [spot.box for spot in view.spots if spot.kind in ("button", "handle")]
    lines = [Passage(line.text.casefold(), line.box) for line in view.text]
    single = [
        replace(b, caption=a.text)
        for a, b in zip([Passage("", (0,) * 4), *lines], lines, strict=False)
    ]
    rows: dict[int, list[Passage]] = {}
    runs: list[list[Passage]] = [[]]
    for line in single:
        if any(contains(box, (*middle(line.box), 1, 1)) for box in buttons):
            runs.append([])
        else:
            y = middle(line.box)[1]
            rows.setdefault(next((row for row in rows if abs(row - y) < 9), y), []).append(line)
            runs[-1].append(line)
    return single + [
        Passage(
            " | ".join(p.text for p in group), enclosing(p.box for p in group), group[0].caption
        )
        for group in (*rows.values(), *runs)
        if len(group) > 1
    ]


def _places(token: str, text: str) -> list[re.Match[str]]:
    edge = r"\b" if token.isascii() else ""
    return list(re.finditer(rf"{edge}{re.escape(token)}(?:s{edge}|{edge})", text))


def _named_in(passage: Passage, names: dict[Spot, list[str]]) -> tuple[Spot, ...]:
    # In "Milk tea: tea + milk", the recipe starts after the name.
    text = re.split(r"[:：=]", passage.text, maxsplit=1)[-1].strip() or passage.text
    found: list[tuple[int, Spot]] = []
    for spot, tokens in names.items():
        is_inside = contains(padded(spot.box, 4), (*middle(passage.box), 1, 1))
        if is_inside or (spot.kind == "text" and contains(passage.box, spot.box)):
            continue
        for match in next(filter(None, (_places(token, text) for token in tokens)), []):
            times = TIMES.match(text, match.end()) or COUNT.search(text, 0, match.start())
            found += [(match.start(), spot)] * (int(times[1]) if times else 1)
    named = tuple(spot for _, spot in sorted(found, key=lambda pair: pair[0]))
    return named if len(named) <= MAX_TAPS else ()


def _is_called_for(passage: Passage, named: Sequence[Spot], passages: Sequence[Passage]) -> bool:
    """Whether this is a recipe whose name another part of the screen gives, as an order does."""
    head = re.split(r"[:：=|]", passage.text)[0]
    labels = " ".join(spot.label.casefold() for spot in named)
    titles = [p.strip() for each in (head, passage.caption) for p in PHRASE.findall(each)]
    titles = [each for each in titles if len(each.encode()) > 3 and each not in labels]
    others = [p.text for p in passages if "|" not in p.text and not contains(passage.box, p.box)]
    return any(
        sum(title in text for text in others) > (title in passage.caption) for title in titles
    )


def _carried(view: View, named: Sequence[Spot], promise: float) -> Iterator[Move]:
    """The same things, dragged to one of the largest places."""
    sources = [(*spot.point, 1, 1) for spot in named]
    places = [
        spot
        for spot in view.spots
        if spot.kind == "surface" or not any(contains(spot.box, each) for each in sources)
    ]
    for place in sorted(places, key=lambda spot: -area(spot.box))[:MAX_DROP_PLACES]:
        gestures = [drag(view.viewport, spot.point, place.point) for spot in named]
        name = ">".join(spot.name for spot in (*named, place))
        yield replace(move("carried", name, promise, *gestures, spots=named), end=place.point)
