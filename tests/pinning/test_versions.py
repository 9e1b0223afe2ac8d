import pytest

from playwitness.pinning.versions import choose

VERSIONS = ["0.0.3", "0.0.4", "0.9.0", "0.9.5", "0.10.0", "1.2.0", "1.2.9", "1.10.0", "2.0.0"]
CHOICES = {
    "": "1.10.0",
    "next": "3.0.0-rc.1",
    "3.0.0-rc.1": "3.0.0-rc.1",
    "v1.2.0": "1.2.0",
    "1": "1.10.0",
    "1.2": "1.2.9",
    "1.2.x": "1.2.9",
    "*": "2.0.0",
    "^1.2.0": "1.10.0",
    "^0.9.1": "0.9.5",
    "^0.0.3": "0.0.3",
    "~1.2.1": "1.2.9",
    ">= 0.9.0 <1": "0.10.0",
    "0.9 - 1.2": "1.2.9",
    "^0.9.0 || ~1.2.0": "1.2.9",
    "3": None,
    "1.2.5": None,
    "2.0.0-beta": None,
    "r128": None,
}


@pytest.mark.parametrize(("wanted", "chosen"), CHOICES.items())
def test_the_highest_release_in_the_range_is_chosen(wanted, chosen):
    tags = {"latest": "1.10.0", "next": "3.0.0-rc.1"}
    assert choose(wanted, [*VERSIONS, "3.0.0-rc.1"], tags) == chosen
