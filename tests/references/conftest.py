import traceback

import pytest

from playwitness.references import consume
from playwitness_contracts.verdict import TesterError
from tests.support.references import POLICY, entry, trust_of, trusted_root, with_manifest
from tests.support.trees import write_tree

PRIVATE = b"private words"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "root"


@pytest.fixture
def trust(root):
    """Two records. Of the second, a writer sees only a note that lies outside its artifact."""
    games = {"gem/index.html": "gem", "gem/js/宝.js": "js", "maze/index.html": PRIVATE}
    approved = trust_of(trusted_root(root, games))
    write_tree(root, {"notes/maze/design.md": PRIVATE})
    return with_manifest(approved, "maze", [entry("notes/maze/design.md", PRIVATE)])


@pytest.fixture
def refused(tmp_path):
    """Gives a refusal's code, record and path, once it is seen to tell nothing more."""

    def refusal(trust, policy_id=POLICY, verify=consume, **arguments):
        with pytest.raises(TesterError) as raised:
            verify(trust, policy_id, **arguments)
        error = raised.value
        told = "".join(traceback.format_exception(error)).encode()
        assert PRIVATE not in told
        assert bytes(tmp_path) not in told
        assert error.record_id is None or error.record_id in error.verdict.reason
        assert error.path is None or repr(error.path) in error.verdict.reason
        return error.verdict.subtype.removeprefix("reference_"), error.record_id, error.path

    return refusal
