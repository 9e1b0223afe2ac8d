"""Installs a wheel built here, and `git+file`, each in a new environment, and uses each as a user.

    python -m benchmarks.install [--uv PATH] [--pip]

Both are of the last commit. It needs uv, Chromium, and Allure 3 beside this Python or on PATH.
`--pip` installs with pip, which is slower. It stops at the first thing that goes wrong.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwitness.review.allure_site import ALLURE_VARIABLE, find_generator

CHECKOUT = Path(__file__).parents[1]
SOURCE_ROOTS = {"contracts": "", "plugins": "", "proof_profiles": "", "games": "playwitness_games/"}
NOT_SHIPPED = "contracts/schemas/"
MATCH3 = CHECKOUT / "games/tumble-gems"
"""Checked under the profile that the Match-3 plugin brings."""
UNRELATED = {
    "docs/index.html": "<script>throw new Error('not a game')</script>",
    "tests/test_own.py": """import sys, pytest

@pytest.fixture
def game():
    return "chess"

def test_own_fixture(game):
    assert game == "chess"

@pytest.mark.parametrize("verdict", [1, 2])
def test_one_fails(verdict):
    assert verdict == 1

def test_nothing_heavy_is_loaded():
    assert not {"cv2", "numpy", "playwright", "pydantic"} & set(sys.modules)
""",
}


@dataclass(frozen=True)
class Environment:
    home: Path
    installer: list[str]

    def install(self, requirement: str) -> None:
        run([*self.installer, "install", "--quiet", requirement], self.home, self.variables)

    def use(self, folder: Path, program: str, *arguments: str, status: int = 0) -> str:
        command = [str(self.home / "venv/bin" / program), *arguments]
        return run(command, folder, self.variables, status)

    @property
    def variables(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST_"))}
        return kept | {"VIRTUAL_ENV": str(self.home / "venv")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uv", default="uv")
    parser.add_argument("--pip", action="store_true")
    options = parser.parse_args()
    os.environ[ALLURE_VARIABLE] = find_generator()
    with TemporaryDirectory() as scratch:
        clone = Path(scratch) / "clone"
        run(["git", "clone", "--quiet", str(CHECKOUT), str(clone)], CHECKOUT)
        print("commit", run(["git", "rev-parse", "--short", "HEAD"], clone).strip())
        wheel = build_wheel(options.uv, clone)
        for name, source in {"wheel": str(wheel), "git": f"git+{clone.as_uri()}"}.items():
            started = time.monotonic()
            prove(new_environment(Path(scratch) / name, options.uv, options.pip), source)
            print(f"{name}: all passed in {time.monotonic() - started:.0f} s", flush=True)


def build_wheel(uv: str, clone: Path) -> Path:
    """By way of the source distribution, as a release would be."""
    run([uv, "build", "--quiet", "--python", sys.executable], clone)
    (wheel,) = clone.glob("dist/*.whl")
    tracked = run(["git", "ls-files", *SOURCE_ROOTS], clone).splitlines()
    parts = (path.split("/", 1) for path in tracked if not path.startswith(NOT_SHIPPED))
    wanted = {SOURCE_ROOTS[root] + rest for root, rest in parts}
    with zipfile.ZipFile(wheel) as archive:
        missing = wanted - set(archive.namelist())
    require(not missing, f"The wheel lacks {sorted(missing)}")
    print(f"{wheel.name}: {wheel.stat().st_size // 1024} KB, all {len(wanted)} source files")
    return wheel


def new_environment(home: Path, uv: str, with_pip: bool) -> Environment:
    home.mkdir()
    run([sys.executable, "-m", "venv", *([] if with_pip else ["--without-pip"]), "venv"], home)
    return Environment(home, [str(home / "venv/bin/pip")] if with_pip else [uv, "pip"])


def prove(environment: Environment, source: str) -> None:
    environment.install("pytest")
    before = unrelated_run(environment, "before")
    environment.install(source)
    after = unrelated_run(environment, "after")
    require(after == before, f"An unrelated project's run changed from\n{before}\nto\n{after}")
    folder = environment.home / "project"
    folder.mkdir()
    from_the_command_line(environment, folder)
    from_pytest(environment, folder)


def unrelated_run(environment: Environment, name: str) -> tuple[str, list[str]]:
    """What pytest says, but for the time, and the files that it leaves."""
    folder = environment.home / name
    for path, text in UNRELATED.items():
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_text(text)
    said = environment.use(folder, "pytest", ".", "-q", "-rA", status=1)
    require("1 failed, 3 passed" in said, said)
    files = sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))
    return re.sub(r" in [\d.]+s", "", said), files


def from_the_command_line(environment: Environment, folder: Path) -> None:
    environment.use(folder, "playwitness", "init", "narrative", "games/narrative")
    shutil.copytree(MATCH3, folder / "games/gems")
    (folder / "games/gems/game.toml").write_text('profile = "match3"')
    environment.use(folder, "playwitness", "board", "--help")
    lines = environment.use(folder, "playwitness", "check", "games", "--json", "-n", "1")
    run_dirs = [Path(json.loads(line)["run_dir"]) for line in lines.splitlines()]
    require(len(run_dirs) == 2, lines)
    for run_dir in run_dirs:
        require((run_dir / "evidence.html").is_file(), f"{run_dir} has no evidence page")
        environment.use(folder, "playwitness", "verify", str(run_dir))
    report(environment, folder, [], "2 of 2 accepted")


def from_pytest(environment: Environment, folder: Path) -> None:
    (folder / "games/broken.html").write_text(UNRELATED["docs/index.html"])
    arguments = ("games", "-k", "narrative or broken", "--alluredir=results")
    said = environment.use(folder, "pytest", *arguments, status=1)
    require("1 accepted, 1 rejected" in said, said)
    report(environment, folder, ["results"], "1 of 2 accepted")
    history = (folder / "reports/playwitness/allure-history.jsonl").read_text().splitlines()
    first, second = (set(json.loads(line)["testResults"]) for line in history)
    require(len(first & second) == 1, "The game in both batches does not have one history")


def report(environment: Environment, folder: Path, arguments: list[str], title: str) -> None:
    page = folder / environment.use(folder, "playwitness", "report", *arguments).split()[-1]
    require(title in page.read_text(), f"{page} does not say {title}")


def run(
    command: list[str], cwd: Path, variables: dict[str, str] | None = None, status: int = 0
) -> str:
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    problem = f"{' '.join(command)} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    require(done.returncode == status, problem)
    return done.stdout


def require(holds: bool, problem: str) -> None:
    if not holds:
        sys.exit(problem)


if __name__ == "__main__":
    main()
