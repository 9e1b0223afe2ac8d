"""The Allure report of a plain `check`, built by Allure's generator and read in a real browser."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

from playwitness.browser.locate import find_browser
from playwitness.cli.report import report
from playwitness.intake.errors import UsageError
from playwitness.review import allure_site
from playwitness_contracts.verdict import TesterError
from tests.support.commands import DEAF, DOOR_PROFILE, GOOD, PAGE, Project

pytestmark = pytest.mark.xdist_group("allure-report")

MARKUP = "<img id=planted src=x onerror=top.ran=1>"
NASTY = rf"{MARKUP}<script>top.ran=1<\/script> \u001b[31mred \ud83d"
AS_TEXT = rf"{MARKUP}<script>top.ran=1</script> \x1b[31mred"
SAYS = f'const nasty = "{NASTY}"; document.title = nasty; document.body.append(nasty);'
TALKER = PAGE % (
    SAYS + 'b.onclick = () => { document.body.style.background = "gold";'
    ' window.playwitness?.event("door.opened", { said: nasty.slice(0, -1) }, nasty); };'
)
WALKTHROUGH = 'walkthrough = [{ type = "tap", x = 60, y = 105 }]'
FILES = {
    "playwitness.toml": 'profile = "door"\nprofiles = ["door.toml"]\nmax_actions = 4\nout = "out"',
    "door.toml": DOOR_PROFILE,
    f"games/{MARKUP}\x1b[31m/index.html": TALKER,
    f"games/{MARKUP}\x1b[31m/game.toml": f'brief = "{MARKUP}"\n{WALKTHROUGH}',
    "games/throws.html": PAGE % (SAYS + "throw new Error(nasty);"),
    "games/deaf.html": DEAF,
    "games/宝石/index.html": GOOD,
    "games/宝石/game.toml": f'"{MARKUP}" = 1',
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report [1]"), FILES)
    project.run("playwitness", "check", "games", "-n", "1")
    project.done = project.run("playwitness", "report")
    project.page = project.folder / "out/allure-report/index.html"
    return project


class Reader:
    """A person at the report, on a machine that refuses and notes every outside request."""

    def __init__(self, browser, address):
        self.page, self.address, self.outside, self.errors = browser.new_page(), address, [], []
        self.page.route("**", self._route)
        self.page.on("pageerror", lambda error: self.errors.append(error.message))
        # The report's own policy stops a request before it is routed, and says so here.
        self.page.on(
            "console", lambda m: "Security Policy" in m.text and self.errors.append(m.text)
        )
        self.page.goto(address)

    def _route(self, route):
        if route.request.url.startswith(self.address.removesuffix("index.html")):
            route.continue_()
        else:
            self.outside.append(route.request.url)
            route.abort()

    def open(self, game):
        """The game's page with everything unfolded, as text."""
        self.page.evaluate("location.hash = ''")
        self.page.get_by_test_id("tree-leaf").filter(has_text=game).click()
        expect(self.page.get_by_test_id("test-result-info-title")).to_contain_text(game)
        steps = self.page.get_by_test_id("test-result-step-header")
        for title in ("The door opens", "door.opened"):
            for each in steps.filter(has_text=title).all():
                each.click()
        return self.page.get_by_test_id("base-layout")

    def attachment(self, name):
        found = self.page.get_by_test_id("test-result-attachment").filter(has_text=name)
        found.get_by_test_id("test-result-attachment-header").click()
        return found

    def description(self):
        return self.page.frame_locator("[data-testid=test-result-description-frame]")

    def found_no_markup(self):
        planted = "Boolean(document.querySelector('#planted') || top.ran)"
        return not any(frame.evaluate(planted) for frame in self.page.frames)


def read(address, reading):
    """In a thread, because Playwright's blocking API cannot share one with an event loop."""

    def session():
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=find_browser(),
                args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            )
            expect.set_options(timeout=30_000)
            reader = Reader(browser, address)
            reading(reader)
            assert (reader.outside, reader.errors) == ([], [])

    with ThreadPoolExecutor(1) as thread:
        thread.submit(session).result()


def test_the_four_outcomes_read_as_plain_text_with_no_outside_request(project):
    assert project.done.stdout == "Allure report: out/allure-report/index.html\n"
    read(project.page.as_uri(), _tour)


def _tour(reader):
    page = reader.page
    for words in ("1 of 4 accepted", "Chromium ", "door"):
        expect(page.get_by_test_id("base-layout")).to_contain_text(words)
    for look in (_accepted, _rejected, _inconclusive, _tester_error, _categories):
        look(reader)
        assert reader.found_no_markup(), look.__name__


def _accepted(reader):
    shown = reader.open(MARKUP + r"\x1b[31m")
    expect(shown.get_by_test_id("test-result-status-passed")).to_be_visible()
    for words in ("The door opens", "→ door.opened", AS_TEXT, "The pixels judge: accepted"):
        expect(shown).to_contain_text(words)
    expect(reader.description().locator("body")).to_contain_text(f"Brief: {MARKUP}")
    expect(reader.description().get_by_alt_text("Replay")).to_have_js_property("naturalWidth", 560)
    frames = reader.attachment("before and after").locator("img")
    expect(frames).to_have_js_property("naturalHeight", 448)


def _rejected(reader):
    shown = reader.open("throws")
    expect(shown.get_by_test_id("test-result-status-failed")).to_be_visible()
    expect(shown).to_contain_text(
        f"rejected (floor_gate): At load at throws.html:4: Error: {AS_TEXT}"
    )
    expect(reader.attachment("feedback.md")).to_contain_text(f"Error: {MARKUP}")
    expect(reader.attachment("decision.json")).to_contain_text(f"Error: {MARKUP}")


def _inconclusive(reader):
    shown = reader.open("deaf")
    expect(shown.get_by_test_id("test-result-status-skipped")).to_be_visible()
    expect(shown).to_contain_text("Not seen: The door opens")
    expect(shown.get_by_test_id("tree-leaf-status-failed")).to_have_count(0)


def _tester_error(reader):
    shown = reader.open("宝石")
    expect(shown.get_by_test_id("test-result-status-broken")).to_be_visible()
    expect(shown).to_contain_text(f"game.toml: {MARKUP} is not a known key")


def _categories(reader):
    reader.page.evaluate("location.hash = ''")
    reader.page.get_by_text("Categories").first.click()
    causes = ("The game throws Error", "No input had an effect of its own")
    for words in (*allure_site.CATEGORIES.values(), *causes):
        expect(reader.page.get_by_text(words, exact=True)).to_be_visible()


@pytest.fixture
def copy(project, tmp_path, monkeypatch):
    """The output folder as it would arrive from another machine."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(project.folder / "out", tmp_path / "moved")


@pytest.mark.long
def test_history_counts_each_batch_once_and_a_large_report_is_served(project, copy, monkeypatch):
    records = copy / "results.jsonl"
    records.write_text(next(x for x in records.read_text().splitlines() if "throws" in x))
    monkeypatch.setattr(allure_site, "MAX_ONE_FILE_BYTES", 0)
    for _ in range(2):
        assert report(copy, None, None).endswith("127.0.0.1 --directory moved/allure-report")
    lines = (copy / "allure-history.jsonl").read_text().splitlines()
    assert [len(json.loads(line)["testResults"]) for line in lines] == [4, 1]

    def history(reader):
        reader.open("throws").get_by_test_id("test-result-tab-history").click()
        expect(reader.page.get_by_test_id("test-result-history-item")).to_have_count(1)

    files = partial(SimpleHTTPRequestHandler, directory=copy / "allure-report")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        read(f"http://127.0.0.1:{server.server_port}/index.html", history)
        server.shutdown()


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho 2.30.0"], ids=["none", "allure-2"])
def test_without_allure_3_it_says_how_to_get_it(copy, monkeypatch, script):
    generator = copy / "allure"
    if script:
        generator.write_text(script)
        generator.chmod(0o755)
    monkeypatch.setenv("PLAYWITNESS_ALLURE", str(generator))
    with pytest.raises(TesterError, match=r"npm install --global allure@3\.\d+\.\d+"):
        report(copy, None, None)


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [
        ("results.jsonl", None, "holds neither results.jsonl nor Allure results"),
        ("results.jsonl", "{", "results.jsonl is damaged"),
        ("*/*/decision.json", "{}", "Cannot report moved/.*decision.json"),
    ],
)
def test_a_folder_that_cannot_be_reported_is_named(copy, pattern, content, message):
    for file in copy.glob(pattern):
        file.unlink()
        if content:
            file.write_text(content)
    with pytest.raises(UsageError, match=message):
        report(copy, None, None)
