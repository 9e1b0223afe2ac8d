"""The gold set: good games, and small changes that break them."""

import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEFECTS = ROOT / "tests" / "gold" / "defects"


@dataclass(frozen=True)
class Defect:
    id: str
    game: str
    file: str
    what: str
    old: str
    new: str

    def plant(self, parent):
        folder = shutil.copytree(ROOT / self.game, parent / self.id)
        source = (folder / self.file).read_text("utf-8")
        assert source.count(self.old) == 1, f"{self.id} no longer fits {self.game}"
        (folder / self.file).write_text(source.replace(self.old, self.new), "utf-8")
        return folder


def defects(*names):
    tables = (tomllib.loads((DEFECTS / f"{name}.toml").read_text("utf-8")) for name in names)
    return {each["id"]: Defect(**each) for table in tables for each in table["defect"]}
