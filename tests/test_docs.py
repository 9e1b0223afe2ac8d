"""Every example in the manual is run, and every link and subtype in it exists."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import cv2
import pytest

from playwitness.intake.games import one_game
from playwitness.intake.manifest import Manifest, read_manifest
from playwitness.intake.settings import load_settings
from playwitness.plugins import Plugins
from playwitness.proof.registry import load_profile
from tests.support.boards import generate
from tests.support.checking import check_with
from tests.support.commands import Project
from tests.support.gems import SILENT, changed
from tests.support.invoking import invoke

ROOT = Path(__file__).parents[1]
DOCUMENTS = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
STAND_IN = ROOT / "games" / "lighthouse"
"""Takes the place of whatever game an example names."""
COMMAND = re.compile(r"^(?: *- run: |\.venv/bin/)?((?:playwitness|pytest) .*)", re.MULTILINE)


def blocks(document, *languages):
    fenced = re.findall(
        r"^```(\w*)\n(.*?)^```", document.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )
    return [code for language, code in fenced if language in languages]


def examples(language):
    found = [(document.name, code) for document in DOCUMENTS for code in blocks(document, language)]
    return [pytest.param(code, id=f"{name}-{n}") for n, (name, code) in enumerate(found)]


def commands(document):
    text = (
        document.read_text("utf-8")
        if document.suffix == ".yml"
        else "".join(blocks(document, "sh", ""))
    )
    lines = (line.partition(" > ")[0] for line in COMMAND.findall(text))
    # One that names a URL or a host would need the network.
    return [
        shlex.split(line, comments=True) for line in lines if not re.search("https://|ssh=", line)
    ]


def provide(project, word, game, browser):
    """Make the thing that an argument names, and give the argument to use."""
    path = project.folder / word
    if word == "RUN_DIR":
        if not list(project.folder.rglob("decision.json")):
            check_with(browser, game)
        return max(project.folder.rglob("decision.json"), key=lambda file: file.parent.name).parent
    if word.endswith("shot.png"):
        cv2.imwrite(
            str(path), generate(1, style="sprites", backdrop="flat", highlight=None).image()
        )
    elif word == "games.csv":
        path.write_text(f"path,model,variant\n{game},small,v1\n")
    elif word.endswith(".html"):
        shutil.copytree(game, path.parent, dirs_exist_ok=True)
        shutil.copyfile(game / "index.html", path)
    elif word.endswith("/"):
        shutil.copytree(game, path if word == "build/" else path / game.name, dirs_exist_ok=True)
    return word


WITH_COMMANDS = [
    document for document in (*DOCUMENTS, *(ROOT / "docs").rglob("*.yml")) if commands(document)
]


IN_CI = ("README.md", "evidence.md", "models.md")
"""Most of the other pages play a game for each of several commands."""


@pytest.mark.parametrize(
    "document",
    [pytest.param(d, marks=[pytest.mark.long] * (d.name not in IN_CI)) for d in WITH_COMMANDS],
    ids=lambda document: document.name,
)
def test_a_documents_commands_succeed_in_order(document, tmp_path, monkeypatch, chromium):
    project = Project(tmp_path / "project", {})
    (project.folder / "playwitness.toml").unlink()
    game = changed(tmp_path, SILENT) if document.name == "match3.md" else STAND_IN
    monkeypatch.chdir(project.folder)
    for command in commands(document):
        words = [provide(project, word, game, chromium) for word in command]
        # Starting an interpreter is most of what the others cost, but pytest needs its own.
        runs_pytest = words[0] == "pytest" or words[1] in ("check", "baseline")
        done = project.run(*words) if runs_pytest else invoke(*words[1:])
        assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("code", examples("toml"))
def test_a_toml_example_loads_as_what_it_is(code, tmp_path):
    keys = tomllib.loads(code).keys()
    if "obligations" in keys:
        (tmp_path / "profile.toml").write_text(code, "utf-8")
        assert load_profile(tmp_path / "profile.toml").obligations
    elif keys <= Manifest.model_fields.keys():
        (tmp_path / "index.html").write_text("<p>")
        (tmp_path / "game.toml").write_text(code.replace('"..."', f'"{"0" * 64}"'), "utf-8")
        assert read_manifest(one_game(tmp_path)) != Manifest()
    else:
        (tmp_path / "playwitness.toml").write_text(code, "utf-8")
        assert load_settings(tmp_path / "playwitness.toml", {}, []).model_fields_set >= keys


@pytest.mark.parametrize("code", examples("python"))
def test_a_python_example_runs(code, tmp_path, monkeypatch):
    shutil.copytree(STAND_IN, tmp_path / "games" / "lighthouse")
    monkeypatch.chdir(tmp_path)
    if "@hookimpl" in code:
        Path("gates.py").write_text(code, "utf-8")
        profile = next(iter(re.findall(r'profile_id == "(.*?)"', code)), "smoke")
        assert len(Plugins(["gates.py"]).gates(profile)) > len(Plugins().gates(profile))
    elif "def test_" in code or "@pytest.fixture" in code:
        project = Project(tmp_path, {"conftest.py" if "fixture" in code else "test_mine.py": code})
        named = ["games/"] if "fixture" in code else ["test_mine.py", "--game-path", "games/"]
        done = project.run("pytest", *named)
        assert done.returncode == 0, done.stdout
    else:
        Path("example.py").write_text(code, "utf-8")
        assert runpy.run_path("example.py")["result"].accepted


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda document: document.name)
def test_every_link_leads_to_a_file_and_heading(document):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", document.read_text("utf-8")
    ):
        linked = document.parent / target if target else document
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_subtype_in_the_source_is_explained():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "plugins").rglob("*.py"))
    raised = re.findall(r'(?:TesterError\(|_error\(|_inconclusive\(|subtype=)\s*"(\w+)"', source)
    manual = "".join(document.read_text("utf-8") for document in DOCUMENTS)
    assert len(set(raised)) > 15
    assert {name for name in raised if f"{name}`" not in manual} == set()
