import pytest

from playwitness.browser.sealed import SealedBrowser


@pytest.fixture(scope="session")
def chromium():
    with SealedBrowser() as browser:
        yield browser
