import json
import sys

import pytest

from playwitness.hookspecs import Case
from playwitness_contracts.verdict import TesterError
from playwitness_rich.gates.contracts import ContractGates
from playwitness_rich.settings import RichSettings
from tests.support.rich import CART

TABLES = [
    {"file": "goods.json", "schema_file": "rows.json"},
    {
        "file": "orders.json",
        "schema_file": "rows.json",
        "references": {"wants": "goods.json"},
        "system": "order",
    },
]
FILES = {
    "goods.json": [{"id": "tea"}, {"id": 1}],
    "orders.json": [{"id": "a", "wants": "tea"}, {"id": "b", "wants": ["tea", 1]}],
    "rows.json": {"items": {"required": ["id"]}},
}


def gates(files, **settings):
    contracts = ContractGates(RichSettings.model_validate(settings))
    data = {k: v if isinstance(v, bytes) else json.dumps(v).encode() for k, v in files.items() if v}
    case = Case(None, None, None, {path: data.get(path) for path in contracts.files})
    results = list(contracts.check(case, {}))
    assert [each.gate for each in results] == contracts.names
    return results


def test_a_contract_that_was_not_asked_for_has_no_gate():
    assert gates(FILES) == []


def test_sound_tables_pass():
    assert [each.passed for each in gates(FILES, tables=TABLES)] == [True]


@pytest.mark.parametrize(
    ("file", "content", "system", "said"),
    [
        ("orders.json", [{"id": "a", "wants": "jam"}], "order", 'goods.json has no row "jam"'),
        ("orders.json", [{"id": "a", "wants": ["1"]}], "order", 'has no row "1"'),
        ("orders.json", [{"id": "a"}, {"id": "a"}], "order", '$[1]: an earlier row has the id "a"'),
        ("orders.json", [{"id": "a", "wants": "\ud800"}], "order", "\\ud800"),
        ("orders.json", [{"wants": "tea"}], "order", "'id' is a required property"),
        ("goods.json", {"id": "tea"}, "resource", "not a list of rows"),
        ("goods.json", b'[{"id": NaN}]', "resource", "not JSON"),
        ("goods.json", None, "resource", "does not exist"),
        ("rows.json", {"type": "table"}, "resource", "not a JSON Schema"),
        ("rows.json", 5, "resource", "not a JSON Schema"),
        ("rows.json", {"$ref": "other.json"}, "resource", "a $ref leads out of the file"),
    ],
)
def test_a_broken_table_names_its_file_and_system(file, content, system, said):
    (gate,) = gates(FILES | {file: content}, tables=TABLES)
    assert (gate.defect, gate.file, gate.fail_system) == ("files", file, system)
    assert said in gate.reason


def test_tables_say_what_to_install_when_the_library_is_absent(monkeypatch):
    monkeypatch.setitem(sys.modules, "jsonschema", None)
    with pytest.raises(TesterError, match=r"pip install 'playwitness\[rich\]'"):
        gates(FILES, tables=TABLES)


def test_each_source_check_is_a_gate_of_its_own():
    checks = ["play_scene", "synchronous_events", "revision", "first_tap"]
    files = {"game.js": (CART / "game.js").read_bytes()}
    results = gates(files, sources=[{"file": "game.js", "checks": checks}])
    assert [(each.gate, each.passed) for each in results] == [
        ("Contract: play scene", True),
        ("Contract: synchronous events", False),
        ("Contract: revision", False),
        ("Contract: first tap", False),
    ]


def test_the_callers_names_reach_the_source_checks():
    files = {"game.js": (CART / "game.js").read_bytes()}
    sources = [{"file": "game.js", "checks": ["play_scene"]}]
    (gate,) = gates(files, sources=sources, names={"tick": "everyFrame"})
    assert (gate.passed, gate.file, gate.fail_system) == (False, "game.js", "presentation")
    assert "everyFrame" in gate.reason
