import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def test_the_published_schemas_are_those_of_the_records(tmp_path):
    runpy.run_path(str(ROOT / "scripts/write_schemas.py"))["write_schemas"](tmp_path)
    assert contents(ROOT / "contracts/schemas") == contents(tmp_path), "Run `make schemas`."
