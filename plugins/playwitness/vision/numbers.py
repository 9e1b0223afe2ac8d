"""The numbers in a line of text, however a game chooses to write them."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

_NUMBER = re.compile(
    r"""
    (?P<clock> [0-9]+ (?: :[0-9]{2} )+ (?![0-9]) )
    | (?P<limit> (?<=[0-9]) \s*/\s* )?
      (?P<minus> (?<!\w) [-−] )?
      (?P<digits> [0-9]{1,3} (?: ,[0-9]{3} )+ (?![0-9]) | [0-9]+ ) (?P<fraction> \.[0-9]+ )?
      (?P<scale> [kK](?![A-Za-z]) | 万 )?
    | (?<=第) (?P<ordinal> [二三四五六七八九]?十[一二三四五六七八九]? | [一二三四五六七八九] )
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]+")
_SCALES = {None: 1, "k": 1000, "K": 1000, "万": 10_000}
_CHINESE_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)}


@dataclass(frozen=True)
class Number:
    value: Decimal
    unit: Decimal
    """What its last digit is worth."""
    label: str
    """The word before it, and any letter joined to its end: `Floor`, or `第层` for `第2层`."""

    lead: str = ""
    """All the text since the number before it."""

    def shows(self, claimed: float) -> bool:
        """Whether this is the claimed value, rounded either way to the digits displayed."""
        return abs(Decimal(str(claimed)) - self.value) < self.unit


def numbers_in(text: str) -> list[Number]:
    """The values that a line reports. A clock is none, and nor is the 10 of `3/10`."""
    text = unicodedata.normalize("NFKC", text)
    found, start = [], 0
    for match in _NUMBER.finditer(text):
        if not (match["clock"] or match["limit"]):
            word = _WORD.findall(text, start, match.start())[-1:]
            label = wording("".join(word) + text[match.end() : match.end() + 1])
            found.append(Number(*_value_and_unit(match), label, text[start : match.start()]))
        start = match.end()
    return found


def wording(text: str) -> str:
    """Only the letters, in one case."""
    return "".join(filter(str.isalpha, text)).casefold()


def _value_and_unit(match: re.Match[str]) -> tuple[Decimal, Decimal]:
    if match["ordinal"]:
        tens, ten, ones = match["ordinal"].rpartition("十")
        value = (10 * _CHINESE_DIGITS.get(tens, 1) if ten else 0) + _CHINESE_DIGITS.get(ones, 0)
        return Decimal(value), Decimal(1)
    fraction = match["fraction"] or "."
    size = Decimal(match["digits"].replace(",", "") + fraction) * _SCALES[match["scale"]]
    unit = Decimal(_SCALES[match["scale"]]).scaleb(1 - len(fraction))
    return -size if match["minus"] else size, unit
