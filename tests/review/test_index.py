"""The index of a batch, in the browser."""

import pytest
from playwright.sync_api import expect

from playwitness.review.index import cause, write_index
from playwitness_contracts.result import ObligationResult
from tests.support import shown
from tests.support.commands import Project

pytestmark = pytest.mark.xdist_group("index-page")
UNSEEN = (ObligationResult(id="end", status="missing", title="An ending"),)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    results = {name: shown.sealed(out, run) for name, run in shown.four_outcomes().items()}
    results["inconclusive"] = results["inconclusive"].model_copy(
        update={"obligations": UNSEEN, "genre": "puzzle"}
    )
    again = results["reject"].model_copy(update={"game": "Again"})
    write_index(out, [*results.values(), again])
    return out / "index.html", results


def games(page):
    return page.locator("#runs li:not([hidden]) h3").all_text_contents()


@pytest.mark.parametrize("width", [1280, 390])
def test_the_worst_come_first_each_with_its_outcome_and_why(visit, batch, width):
    page = visit(batch[0], width)
    assert page.inner_text("h1") == "1 of 5 games accepted"
    assert games(page) == ["typo", "Again", "宝石 #1", "long", "good"]
    outcomes = ["Tester error", "Rejected", "Rejected", "Inconclusive", "Accepted"]
    assert page.locator("#runs b").all_text_contents() == outcomes
    whys = page.locator("#runs p + p").all_text_contents()
    assert whys[:4] == ["No such.", *["TypeError: no gem."] * 2, "Not seen: An ending"]
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_card_shows_a_thumbnail_and_opens_its_run(visit, batch):
    page = visit(batch[0])
    card = page.locator("#runs a", has_text="宝石")
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    card.click()
    expect(page).to_have_title("宝石 #1: Rejected")


def test_filters_combine_and_clear(visit, batch):
    page = visit(batch[0])
    page.select_option("[name=genre]", "puzzle")
    assert games(page) == ["long"]
    page.check("[value=reject]")
    assert (games(page), page.is_visible("#none")) == ([], True)
    page.select_option("[name=genre]", "smoke")
    page.fill("[name=game]", "aGa")
    assert (games(page), page.inner_text("#count")) == (["Again"], "1 of 5")
    page.click("#clear")
    assert len(games(page)) == 5


def test_the_keyboard_filters_by_outcome_and_by_the_commonest_cause(visit, batch):
    page = visit(batch[0])
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    assert games(page) == ["good"]
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("[aria-pressed=true]").split("\n") == ["The game throws TypeError", "2"]
    assert games(page) == ["Again", "宝石 #1"]


def test_a_filter_survives_a_visit_to_a_run(visit, batch):
    page = visit(batch[0])
    page.check("[value=accept]")
    page.click("#runs li:not([hidden]) a")
    page.go_back()
    expect(page.locator("#count")).to_have_text("1 of 5")


def test_of_a_thousand_runs_a_few_screens_are_shown_at_a_time(visit, batch, tmp_path):
    results = [*batch[1].values()] * 250
    write_index(tmp_path, results)
    page = visit(tmp_path / "index.html")
    page.check("[value=reject]")
    assert page.inner_text("#count") == "250 of 1000"
    assert games(page) == ["宝石 #1"] * 60
    page.press("#more", "Enter")
    assert (len(games(page)), page.inner_text("#more")) == (120, "Show more (130 left)")
    expect(page.locator("#runs li:not([hidden]) a").nth(60)).to_be_focused()


def test_a_subtype_that_we_do_not_know_is_its_own_cause(batch):
    assert cause(batch[1]["reject"].model_copy(update={"subtype": "rule_broken"})) == "Rule broken"


def test_someone_elses_index_is_left_alone_and_ours_is_replaced(batch, tmp_path):
    index, results = tmp_path / "index.html", list(batch[1].values())
    for count in (4, 2):
        write_index(tmp_path, results[:count])
        assert f"1 of {count} games" in index.read_text()
    index.write_text("<h1>My site")
    write_index(tmp_path, results)
    assert index.read_text() == "<h1>My site"


def test_no_index_is_written_into_a_folder_that_holds_the_games(tmp_path):
    files = {f"games/{game}/{name}": "x" for game in "ab" for name in ("index.html", "game.toml")}
    done = Project(tmp_path, files).run("playwitness", "check", "games", "-n", "1", "--out", ".")
    assert "No index was written" in done.stdout
    assert not (tmp_path / "index.html").exists()
