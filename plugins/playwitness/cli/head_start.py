"""Starts the browser for a lone game while the rest of the program is still being imported."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from playwitness.harness.importing import kept_for_good

if TYPE_CHECKING:
    from playwitness.browser.sealed import SealedBrowser


@contextmanager
def starting_browser() -> Iterator[SealedBrowser]:
    """If the start fails, the first play tries again and says why."""
    with kept_for_good():
        from playwitness.browser.sealed import SealedBrowser

    with SealedBrowser() as browser, ThreadPoolExecutor(1) as pool:
        pool.submit(browser.started)
        yield browser
