"""The caller's own mistakes. They stop a run before any game is played."""

from collections.abc import Iterator
from contextlib import contextmanager


class UsageError(ValueError):
    """A path, option or setting is wrong. The message says which, and how to put it right."""


@contextmanager
def as_usage_error(where: str = "") -> Iterator[None]:
    """Around the loading of a profile, plugin, actor or judge that the caller named."""
    # Imported here because pytest loads this module in every project, and pydantic is slow.
    from playwitness_contracts.verdict import TesterError

    try:
        yield
    except TesterError as error:
        raise UsageError(f"{where}: {error}" if where else str(error)) from error
