"""The words by which a screen says start, score, win and so on."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from playwitness_contracts.request import Words

Kind = Literal[
    "start",
    "restart",
    "score",
    "floor",
    "level",
    "stage",
    "win",
    "loss",
    "ending",
    "continue",
    "avoid",
    "instruction",
    "hold",
    "drag",
    "rub",
    "timing",
    "clock",
    "best",
    "again",
    "paused",
    "cost",
    "name",
    "typing",
    "rules",
]

MAX_REMEMBERED = 16384
"""A game shows the same few texts after most actions."""
_GAP = r"[\s\-_']*"  # OCR drops spaces and apostrophes, and authors vary them.
_LOWER_THEN_UPPER = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SPACED_LETTERS = re.compile(r"(?<=\b\w) (?=\w\b)")


class Vocabulary:
    def __init__(self, phrases: Mapping[str, Iterable[str]]) -> None:
        self._patterns = {
            kind: re.compile("|".join(map(_pattern, each))) for kind, each in phrases.items()
        }
        self.phrase = lru_cache(MAX_REMEMBERED)(self._phrase)
        """The text's first phrase of this kind, in lower case."""

    def says(self, kind: Kind, text: str) -> bool:
        """Whether the text holds a phrase of this kind. One text may say several kinds."""
        return self.phrase(kind, text) is not None

    def _phrase(self, kind: Kind, text: str) -> str | None:
        found = (self._patterns[kind].search(form) for form in _forms(text))
        return next((match[0] for match in found if match), None)


@cache
def vocabulary(*extra: Words) -> Vocabulary:
    """The built-in English and Chinese lists, and any further words."""
    phrases = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    for words in extra:
        for kind, more in words.model_dump().items():
            phrases[kind] += [phrase for phrase in more if re.sub(_GAP, "", phrase.lstrip("="))]
    return Vocabulary(phrases)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'")


@lru_cache(maxsize=4096)
def _forms(text: str) -> tuple[str, ...]:
    """The text as it is, with `FinalScore` parted, and with `S T A R T` joined."""
    plain = _plain(text)
    forms = (plain, _LOWER_THEN_UPPER.sub(" ", plain), _SPACED_LETTERS.sub("", plain))
    return tuple(dict.fromkeys(form.casefold() for form in forms))


def _pattern(phrase: str) -> str:
    plain = _plain(phrase).casefold().strip()
    body = _GAP.join(map(re.escape, re.findall(r"[a-z0-9]+|[^\s\-_']", plain.lstrip("="))))
    if plain.startswith("="):
        return rf"^\W*{body}\W*$"
    # Chinese has no word boundaries, and a digit may touch a word, as in `Lv3`.
    before = "(?<![a-z])" if plain[0].isascii() else ""
    after = "(?![a-z])" if plain[-1].isascii() else ""
    return before + body + after
