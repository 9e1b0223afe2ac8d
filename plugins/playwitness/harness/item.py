"""The built-in test. pytest collects this module once for each game."""

import pytest

from playwitness.harness.wording import as_text, headline
from playwitness_contracts.result import Result


def test_playable(verdict: Result) -> None:
    """A person can play this game through."""
    if verdict.outcome == "inconclusive":
        pytest.xfail(headline(verdict))
    if not verdict.accepted:
        raise AssertionError(as_text(verdict))
