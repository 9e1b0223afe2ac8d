import argparse
import compileall
import os
import tempfile
from pathlib import Path

from benchmarks import speed
from benchmarks.speed import playing, reading, targets
from benchmarks.speed.bench import Bench
from benchmarks.verdicts import listed
from tests.support.defects import ROOT

FEATURES = {each.__name__.rstrip("_"): each for each in (*playing.SECTIONS, *reading.SECTIONS)}
TARGETS = {each.__name__: each for each in targets.SECTIONS}
SOURCES = ("contracts", "plugins", "proof_profiles")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=speed.__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    names = [*FEATURES, *TARGETS]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="these sections")
    parser.add_argument("--table", type=Path, help="a TSV of games")
    parser.add_argument("--folder", type=Path, help="holds a folder for each id of the table")
    options = parser.parse_args()
    if bool(options.table) != bool(options.folder):
        parser.error("--table and --folder go together")
    table = list(listed(options.table, options.folder.resolve())) if options.table else []
    _compile_as_installed()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        if features := [FEATURES[name] for name in FEATURES if name in options.only]:
            bench.header()
        for section in features:
            section(bench)
        for name in (name for name in TARGETS if name in options.only):
            print(f"\n{TARGETS[name].__doc__}", flush=True)
            TARGETS[name](bench, table)


def _compile_as_installed() -> None:
    """pip compiles what it installs, so no figure should include compiling a checkout."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for folder in SOURCES:
        compileall.compile_dir(ROOT / folder, quiet=1)


if __name__ == "__main__":
    main()
