"""Games whose title, text, events and errors hold markup, escapes and half an emoji."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.commands import DOOR_PROFILE, PAGE, Project

pytestmark = pytest.mark.xdist_group("plain-text")

MARKUP = "</script><blink onclick=x()>[red]`]]>&amp;"
NAME = "<blink onclick=x()>[red]&amp;\x1b[2J"
TEXT = json.dumps(f"{MARKUP}\x1b]0;title\x07\x1b[2J\ud83d").replace("/", "\\/")
SAYS = f"const text = {TEXT}; document.title = h.textContent = text;\n"
OPENS = """b.onclick = () => {
  document.body.style.background = "gold";
  playwitness.event("door.opened", { text: text.toWellFormed() }, text);
};"""
FILES = {
    "playwitness.toml": 'profile = "door"\nprofiles = ["door.toml"]\nmax_actions = 6\nout = "out"',
    "door.toml": DOOR_PROFILE,
    "games/opens.html": PAGE % (SAYS + OPENS),
    f"games/{NAME}.html": PAGE % (SAYS + "throw new Error(text);"),
    "games/reports.html": PAGE % (SAYS + "b.onclick = () => playwitness.event(text, { text });"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"), FILES)
    project.by_pytest = project.run("pytest", "games", "--junitxml=junit.xml", "--game-key=once")
    project.by_check = project.run("playwitness", "check", "games", "-n", "1", "--key=once")
    project.runs = {each["game"]: Path(each["run_dir"]) for each in project.records()}
    return project


def is_plain(text):
    return all(each.isprintable() for each in text.replace("\n", ""))


def test_each_game_is_decided_on_its_merits(project):
    outcomes = [(NAME, "reject"), ("opens", "accept"), ("reports", "tester_error")]
    assert project.outcomes() == outcomes


def test_both_terminals_show_the_text_and_name_the_index(project):
    for done in (project.by_pytest, project.by_check):
        assert f"{MARKUP}\\x1b]0;title\\x07\\x1b[2J" in done.stdout
        assert is_plain(done.stdout + done.stderr)
        assert "See them all in out/index.html" in done.stdout


def test_results_and_junit_parse_and_keep_the_text(project):
    assert is_plain((project.folder / "out/results.jsonl").read_text(encoding="ascii"))
    assert any(f"{MARKUP}\x1b]0;" in each["failure"]["reason"] for each in project.records())
    junit = ElementTree.parse(project.folder / "junit.xml")
    assert MARKUP in junit.find(".//failure").text
    assert is_plain("".join(junit.getroot().itertext()))


def test_feedback_quotes_the_text(project):
    feedback = (project.runs[NAME] / "feedback.md").read_text(encoding="utf-8")
    assert f'``"Error: {MARKUP}\\u001b]0;' in feedback
    assert is_plain(feedback)
    assert "</script><blink" in (project.runs["reports"] / "feedback.md").read_text("utf-8")


@pytest.mark.parametrize("game", [pytest.param(NAME, id="throws"), "opens", "reports", None])
def test_the_pages_show_the_text(project, visit, game):
    page = visit(
        project.runs[game] / "evidence.html" if game else project.folder / "out/index.html"
    )
    assert "<blink onclick=x()>[red]" in page.text_content("main")
    assert page.locator("blink, [onclick]").count() == 0
    assert is_plain(page.text_content("main"))
