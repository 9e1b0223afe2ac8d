import pytest
from playwright.sync_api import sync_playwright

from playwitness.browser.locate import find_browser


@pytest.fixture(scope="module")
def reader():
    """An ordinary browser, as a person who opens a page has."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def visit(reader):
    """Opens a file. The test fails if the page throws, breaks its policy or asks for a URL."""
    context, complaints = reader.new_context(offline=True), []
    context.on("weberror", lambda error: complaints.append(error.error.message))
    context.on("console", lambda said: "Policy" in said.text and complaints.append(said.text))
    context.on("request", lambda asked: asked.url.startswith("file:") or complaints.append(asked))

    def visit(path, width=1280, scheme="light"):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert complaints == []
