"""One pytest run, under -k and -n 2, seen through each of its reports."""

from xml.etree import ElementTree

import pytest

from tests.support.commands import DEAF, FOUR_OUTCOMES, GOOD, Project

pytestmark = pytest.mark.xdist_group("four-outcomes")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        **FOUR_OUTCOMES,
        "games/left-out.html": GOOD,
        "games/宝石/conftest.py": "raise SystemExit('the game ran code')",
        "games/宝石/test_own.py": "raise SystemExit('the game ran code')",
        "pytest.ini": "[pytest]\npython_functions = should_*",
    }
    project = Project(tmp_path_factory.mktemp("project"), files)
    reports = ["--junitxml=junit.xml", "--alluredir=allure"]
    project.done = project.run("pytest", "games/", "-k", "not left-out", "-n", "2", *reports)
    return project


def test_the_terminal_shows_pass_fail_xfail_and_error(project):
    assert "1 failed, 1 passed, 1 xfailed, 1 error" in project.done.stdout
    assert "1 accepted, 1 rejected, 1 inconclusive, 1 tester error" in project.done.stdout
    assert project.done.returncode == 1


def test_a_reject_reads_as_words_and_a_games_text_stays_text(project):
    assert "broken: rejected (floor_gate)" in project.done.stdout
    assert "broken.html:4" in project.done.stdout
    assert "<b>half" in project.done.stdout
    assert "\x1b" not in project.done.stdout


def test_each_selected_game_has_one_record(project):
    assert project.outcomes() == [
        ("broken", "reject"),
        ("dist", "inconclusive"),
        ("typo", "tester_error"),
        ("宝石", "accept"),
    ]


def test_junit_shows_the_four_outcomes(project):
    shown = {
        case.find(".//property[@name='outcome']").get("value"): [each.tag for each in case][1:]
        for case in ElementTree.parse(project.folder / "junit.xml").iter("testcase")
    }
    assert shown == {
        "accept": [],
        "reject": ["failure"],
        "inconclusive": ["skipped"],
        "tester_error": ["error"],
    }


def test_allure_shows_the_four_outcomes_under_readable_titles(project):
    statuses = {name: result["status"] for name, result in project.allure().items()}
    assert statuses == {"宝石": "passed", "broken": "failed", "dist": "skipped", "typo": "broken"}


@pytest.mark.parametrize("name", ["宝石", "broken", "dist"])
def test_allure_has_the_frames_and_the_decision(project, name):
    result = project.allure()[name]
    attachments = result["attachments"]
    frames = [each["source"] for each in result["steps"][-1]["attachments"]]
    assert (project.folder / "allure" / frames[-1]).read_bytes().startswith(b"\x89PNG")
    assert "decision.json" in [each["name"] for each in attachments]


def test_allure_has_the_games_words_and_time_in_place_of_pytests(project):
    results = project.allure()
    for name, words in {"dist": "dist: inconclusive (", "typo": "typo: tester error ("}.items():
        assert results[name]["statusDetails"]["message"].startswith(words)
    seconds = {record["game"]: record["seconds"] for record in project.records()}
    assert results["宝石"]["stop"] - results["宝石"]["start"] == round(seconds["宝石"] * 1000)
    suites = [each["value"] for each in results["宝石"]["labels"] if "uite" in each["name"]]
    assert suites == ["smoke"]


def test_report_takes_pytests_results_and_keeps_its_history_outside_them(project):
    done = project.run("playwitness", "report", "allure")
    assert done.stdout == "Allure report: out/allure-report/index.html\n"
    assert "1 of 4 accepted" in (project.folder / "out/allure-report/index.html").read_text()
    assert (project.folder / "out/allure-history.jsonl").read_text().count("\n") == 1


def test_a_dead_workers_game_keeps_its_record_and_its_allure_history(project, tmp_path):
    dying = """import os, pytest

@pytest.fixture(autouse=True)
def die(game):
    if game.id == "宝石":
        os._exit(1)
"""
    files = {"games/a/game.toml": "x", "games/a/index.html": "", "games/宝石/index.html": ""}
    files |= {"games/龙/game.toml": "x", "games/龙/index.html": "", "allure/old-result.json": ""}
    again = Project(tmp_path, {**files, "conftest.py": dying, "pytest.ini": ""})
    done = again.run("pytest", "games", "-n", "1", "--alluredir=allure", "--clean-alluredir")
    assert "3 errors" in done.stdout
    assert again.outcomes() == [(name, "tester_error") for name in ("a", "宝石", "龙")]
    assert sorted(again.allure()) == ["a", "宝石", "龙"]
    assert again.allure()["宝石"]["status"] == "broken"
    assert again.allure()["宝石"]["historyId"] == project.allure()["宝石"]["historyId"]


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("-q", 1, "An inconclusive game fails the run"),
        ("--runxfail", 1, "deaf: inconclusive ("),
        ("--game-allow-inconclusive", 0, "1 xfailed"),
    ],
)
def test_a_run_of_only_inconclusive_games_fails_unless_allowed(
    tmp_path_factory, option, status, words
):
    # One folder and one key for all three, so that the game is played once.
    project = Project(tmp_path_factory.getbasetemp() / "deaf", {"deaf.html": DEAF})
    done = project.run("pytest", "deaf.html", "--game-key=once", option)
    assert words in done.stdout
    assert done.returncode == status
