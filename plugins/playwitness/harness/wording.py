"""A result in words, the same for pytest, Allure and the command line."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from playwitness_contracts.result import Result
    from playwitness_contracts.verdict import Outcome
    from playwitness_contracts.writing import Generation, Stop

Label = Literal["why", "where", "seen", "not seen", "note", "writer", "next", "evidence"]

OUTCOME_WORDS: dict[Outcome, str] = {
    "accept": "accepted",
    "reject": "rejected",
    "inconclusive": "inconclusive",
    "tester_error": "tester error",
}
STOPS: dict[Stop | None, str] = {
    "turns": "with its checks (a smoke preview, then any gates) still failing",
    "seconds": "stopped at the time limit",
    "cost": "stopped at the cost cap",
    "error": "stopped by an error",
}
MAX_FINDINGS = 5
"""More would push the verdict off the screen. The evidence page has them all."""


def headline(result: Result) -> str:
    subtype = f" ({result.subtype})" if result.subtype else ""
    reason = "" if result.accepted else f": {_why(result)}"
    return printable(f"{result.game}: {OUTCOME_WORDS[result.outcome]}{subtype}{reason}")


def as_text(result: Result) -> str:
    rows = (f"  {label:<9}{text}" for label, text in details(result) if label != "why")
    return "\n".join((headline(result), *rows))


def details(result: Result) -> list[tuple[Label, str]]:
    return [(label, printable(text)) for label, text in _details(result)]


def printable(text: str) -> str:
    """One line with no escape codes or half characters, whatever a game put into it."""
    line = " ".join(text.split())
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


def shown(path: Path) -> str:
    """As short as it can be while it still opens from here."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _details(result: Result) -> Iterator[tuple[Label, str]]:
    failure = result.failure
    if not result.accepted:
        yield "why", _why(result)
    if failure.file and failure.file not in failure.reason:
        yield "where", f"{failure.file}:{failure.line}" if failure.line else failure.file
    never_tried = failure.layer == "mechanical" or result.outcome == "tester_error"
    for each in () if never_tried else result.obligations:
        if each.status == "satisfied":
            yield "seen", each.title
        else:
            yield "not seen", f"{each.title} ({each.reason or each.status})"
    for finding in result.findings[:MAX_FINDINGS]:
        yield "note", finding.message
    if (more := len(result.findings) - MAX_FINDINGS) > 0:
        yield "note", f"and {more} more on the evidence page"
    if result.generation:
        yield from (("writer", line) for line in _generation(result.generation))
    if step := _next_step(result):
        yield "next", step
    yield "evidence", shown(result.run_dir / "evidence.html")


def _generation(made: Generation) -> Iterator[str]:
    work = f"{made.turns} turn{'s' * (made.turns != 1)}" + " and a repair" * made.repairs
    cost = f"cost {made.cost.normalize():f}" if made.cost else None
    yield ", ".join(filter(None, [work, STOPS.get(made.stopped_by), cost]))
    if made.version is None:
        yield "The folder holds a draft, which is not a version."
    else:
        yield f"The folder holds {made.version}" + ("." if made.advanced else ": nothing changed.")
    if made.last_good not in (None, made.version):
        yield f"`playwitness restore` on the folder brings back {made.last_good}."


def _why(result: Result) -> str:
    """An inconclusive reason ends with what was seen and not seen, which get lines of their own."""
    reason = result.failure.reason
    return reason.partition(" Seen: ")[0] if result.outcome == "inconclusive" else reason


def _next_step(result: Result) -> str | None:
    """A tester error's reason already says what to do, unless the machine is at fault."""
    feedback = shown(result.run_dir / "feedback.md")
    if result.outcome == "reject":
        return f"Fix the game. The steps that show the defect are in {feedback}"
    if result.outcome == "inconclusive":
        return f"No defect is proven. What would settle it is in {feedback}"
    if (result.subtype or "").startswith("environment"):
        return "The game is not to blame. Run: playwitness doctor"
    return None
