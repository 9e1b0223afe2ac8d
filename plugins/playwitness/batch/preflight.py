"""The two-way check before round one. A harness that passes all or nothing measures nothing."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from playwitness.browser.sealed import SealedBrowser
from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

KNOWN_GOOD = Path(__file__).with_name("preflight_games") / "known-good"
KNOWN_BAD = KNOWN_GOOD.with_name("known-bad")
"""The same page, but its button does nothing. It passes the floor, so only the proof can tell."""
FOR_OUR_PAGES = {"profile": "smoke", "max_actions": 4, "root": KNOWN_GOOD.parent}
"""They belong to no genre, have one button, and lie outside any root of the caller's."""


def preflight(
    browser: SealedBrowser,
    config: Path | None,
    options: Mapping[str, Any],
    *,
    good: Path | None = None,
    bad: Path | None = None,
    checks: Iterable[Callable[[], None]] = (),
) -> None:
    """Raise `TesterError` unless the good game is accepted and the bad one is played and is not.

    `checks` are the writer's own, such as build tools and quota. They raise `TesterError` too.
    """
    for check in checks:
        check()
    for path, ours, to_accept in ((good, KNOWN_GOOD, True), (bad, KNOWN_BAD, False)):
        game = one_game(path or ours)
        checker = Checker([game], config, options if path else {**options, **FOR_OUR_PAGES})
        _expect(checker.check(game, browser, checker.settings.clock, checker.judges), to_accept)


def _expect(result: Result, to_accept: bool) -> None:
    if result.outcome == "tester_error" or result.accepted != to_accept:
        why = "" if result.accepted else f" {result.failure.reason}"
        raise TesterError(
            "environment_error",
            f"The check before round one failed: the known {'good' if to_accept else 'bad'} game "
            f"({result.game}) ended in {result.outcome}.{why} Mend the set-up before measuring a "
            f"model. The evidence is in {result.run_dir}",
        )
