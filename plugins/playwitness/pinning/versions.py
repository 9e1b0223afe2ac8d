"""npm's version ranges. A pre-release is chosen only by its exact name or by a tag."""

import re
from collections.abc import Collection, Mapping

Version = tuple[int, ...]

RELEASE = re.compile(r"\d+\.\d+\.\d+")
COMPARATOR = re.compile(
    r"(\^|~|[<>]=?|=?)v?(\d{1,9}|[x*])(?:\.(\d{1,9}|[x*]))?(?:\.(\d{1,9}|[x*]))?(?:-[\w.-]+)?"
)


def choose(wanted: str, versions: Collection[str], tags: Mapping[str, str]) -> str | None:
    exact = tags.get(wanted or "latest", wanted.removeprefix("v"))
    if exact in versions:
        return exact
    releases = {_parsed(each): each for each in versions if RELEASE.fullmatch(each)}
    best = max((each for each in releases if _satisfies(each, wanted)), default=None)
    return releases[best] if best else None


def _parsed(release: str) -> Version:
    return tuple(map(int, release.split(".")))


def _satisfies(version: Version, wanted: str) -> bool:
    spelt_out = re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", re.sub(r"([<>=^~]) +", r"\1", wanted))
    return any(
        all(_meets(version, comparator) for comparator in alternative.split())
        for alternative in spelt_out.split("||")
    )


def _meets(version: Version, comparator: str) -> bool:
    found = COMPARATOR.fullmatch(comparator)
    if not found or (not found[1] and "-" in comparator):
        return False
    operator, *parts = found.groups("x")
    given = tuple(map(int, parts[: [*(part.isdigit() for part in parts), False].index(False)]))
    head = version[: len(given)]
    if operator in ("^", "~"):
        first_nonzero = next((n for n, part in enumerate(given, 1) if part), len(given))
        fixed = first_nonzero if operator == "^" else min(2, len(given))
        return head >= given and head[:fixed] == given[:fixed]
    order = "=" if head == given else "<" if head < given else ">"
    return order in (operator or "=")
