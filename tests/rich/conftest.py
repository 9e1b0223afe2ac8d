import pytest

from tests.support.rich import CART, checked


@pytest.fixture(scope="session")
def cart(chromium, tmp_path_factory):
    """The example game's run, under every contract."""
    return checked(chromium, CART, tmp_path_factory.mktemp("cart"))
