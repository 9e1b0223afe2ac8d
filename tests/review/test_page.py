"""The evidence page, in the browser."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from playwitness_contracts.actions import Key
from playwitness_contracts.recording import Fault
from playwitness_contracts.verdict import Finding
from tests.support import shown, stored

pytestmark = pytest.mark.xdist_group("evidence-page")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    runs = shown.four_outcomes().items()
    return {name: shown.sealed(out, run).run_dir / "evidence.html" for name, run in runs}


def page_of(tmp_path, evidence, section=()):
    return shown.sealed(tmp_path, evidence, section).run_dir / "evidence.html"


def position(page):
    return page.inner_text("#position").split(" · ")[0]


def shade_at(locator, x, y):
    """Of what is painted at a share of an element's width and height."""
    image = cv2.imdecode(np.frombuffer(locator.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    return image[int(y * image.shape[0]), int(x * image.shape[1])]


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        ("accept", ["Accepted", "All proven.", "Pop", "1 finding"]),
        ("reject", ["Rejected", "The game throws an error.", "TypeError: no gem", "gem.pop()"]),
        ("inconclusive", ["Inconclusive", "never seen", "End", "not seen", "No end."]),
        ("tester_error", ["Tester error", "No such."]),
    ],
)
def test_the_verdict_and_why_are_on_a_phones_first_screen(visit, pages, outcome, words):
    page = visit(pages[outcome], width=390)
    said, box = page.inner_text("#verdict"), page.locator("#verdict").bounding_box()
    assert [each for each in words if each not in said] == []
    assert box["y"] + box["height"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_page_follows_the_readers_colour_scheme(visit, pages):
    light, dark = (visit(pages["tester_error"], scheme=each) for each in ("light", "dark"))
    assert shade_at(dark.locator("body"), 0, 0) < 40 < 220 < shade_at(light.locator("body"), 0, 0)


def test_the_keyboard_steps_through_the_frames_with_each_input_drawn(visit, pages):
    page = visit(pages["accept"])
    frames = shown.four_outcomes()["accept"].takes[0][0].recording.frames
    for _ in ("the obligation", "the findings", "Play", "the slider"):
        page.keyboard.press("Tab")
    seen = []
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight", "End", "ArrowLeft"):
        page.keyboard.press(key)
        trace = page.get_attribute("#player .input", "d").partition("0M")[2]
        source = page.get_attribute("#player img", "src")
        seen.append((source, trace, page.text_content("#player kbd")))
    drag = (frames[3].ref, "100 200h0L300 400", "")
    assert seen == [
        (frames[0].ref, "40 50h0", ""),
        (frames[1].ref, "", ""),
        (frames[2].ref, "", "←"),
        drag,
        (frames[4].ref, "", ""),
        drag,
    ]


def test_play_runs_from_the_first_frame_to_the_last_and_can_be_paused(visit, pages):
    page = visit(pages["accept"])
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#play")
    page.clock.run_for(500)
    page.keyboard.press("Space")
    page.clock.run_for(5000)
    assert position(page) == "1 / 4"
    page.keyboard.press("Space")
    page.clock.run_for(5000)
    assert (position(page), page.inner_text("#play")) == ("4 / 4", "Play")


def test_an_obligation_leads_to_its_input_its_frame_and_its_event(visit, pages):
    page = visit(pages["accept"])
    page.click(".checks a")
    proof = page.locator(":target")
    assert 'gem.popped from the game\n{"score":30}' in proof.inner_text()
    proof.get_by_text("tap (40, 50)").click()
    assert position(page) == "0 / 4"
    expect(page.locator("#player")).to_be_focused()
    page.locator(".proofs").get_by_text("2, at 1.2 s").click()
    assert position(page) == "2 / 4"
    assert "gem.popped" in page.inner_text("#caption")


def test_an_input_stands_beside_its_control_with_the_difference_marked(visit, pages):
    played, control = visit(pages["accept"]).locator(".proofs figure").all()
    assert control.inner_text() == "Control: input withheld"
    for figure in (played, control):
        marks = figure.locator(".mark").evaluate_all("all => all.map(e => e.x.baseVal.value)")
        assert sorted(marks) == [90, 890]


def test_both_judges_the_findings_and_both_window_sizes_are_shown(visit, pages):
    page = visit(pages["accept"])
    said = page.inner_text("main")
    words = ["All there.", "It gave up.", "cannot tell whether a game fits", "It is too wide."]
    assert [each for each in words if each not in said] == []
    desktop, phone = (each.bounding_box() for each in page.locator(".takes .shot").all())
    assert desktop["y"] == phone["y"]
    page.select_option("#take", "Phone")
    assert page.get_attribute("#player svg", "viewBox") == "0 0 390 844"


def test_a_repro_has_the_file_the_line_and_the_steps(visit, pages):
    page = visit(pages["reject"])
    assert page.inner_text("#repro .source").split() == ["game.js:12", "gem.pop()"]
    assert page.locator("#repro li").all_inner_texts() == [
        "open the page",
        "tap (40, 50)",
        "wait 600 ms",
        "press ArrowLeft",
        "drag (100, 200) to (300, 400)",
    ]
    assert (position(page), page.inner_text("#caption .failed")) == ("4 / 4", "TypeError: no gem")


def test_the_adopted_roll_leads_and_the_other_can_be_opened(visit, tmp_path):
    lost, won = shown.judged("inconclusive", "proof_missing", "Roll 1 fell short."), shown.judged()
    second = won.playtest.rolls[0].model_copy(update={"roll_id": 2})
    merge = won.playtest.merge.model_copy(update={"adopted_roll": 2})
    update = {"rolls": (lost.playtest.rolls[0], second), "merge": merge}
    both = replace(won, playtest=won.playtest.model_copy(update=update), takes=won.takes * 2)
    page = visit(page_of(tmp_path, both))
    assert page.input_value("#take") == "Roll 2: Desktop"
    page.click(".other-roll > summary")
    assert "Roll 1 fell short." in page.inner_text(".other-roll")
    page.click(".other-roll .link a")
    assert page.input_value("#take") == "Roll 1: Desktop"


def test_a_copy_away_from_its_folder_still_shows_the_key_frames(visit, pages, tmp_path):
    shutil.copy(pages["accept"], tmp_path)
    page = visit(tmp_path / "evidence.html")
    expect(page.locator("#away")).to_be_visible()
    played, control = page.locator(".proofs .shot").all()
    spot = (910 / 1280, 510 / 720)
    assert shade_at(control, *spot) < 40 < 220 < shade_at(played, *spot)
    assert shade_at(page.locator("#player .shot"), *spot) > 220
    page.press("#scrub", "ArrowRight")
    assert position(page) == "4 / 4"


def test_beside_its_folder_the_page_shows_the_full_frames(visit, pages):
    page = visit(pages["accept"])
    expect(page.locator("#player img")).to_have_js_property("naturalWidth", 1280)
    expect(page.locator("#away")).to_be_hidden()


def test_a_plugins_section_keeps_its_drawing_and_shows_the_frames_that_it_names(visit, tmp_path):
    evidence = stored.run()
    ref = evidence.takes[0][0].recording.frames[1].ref
    lines = ["## Holes stay", "```", "a  B", "# <b>", "```", f"See `{ref}`, `other.png`"]
    section = visit(page_of(tmp_path, evidence, lines)).locator(".contributed")
    assert section.locator("h2").inner_text() == "Holes stay"
    assert section.locator("pre").inner_text() == "a  B\n# <b>"
    assert section.locator("img").get_attribute("src") == ref


def test_every_text_of_a_run_stays_text(visit, tmp_path):
    text = "\"'></title></script><blink onclick=x>\x1b[2J\u202e"
    evidence = shown.judged(
        "reject",
        "floor_gate",
        text,
        text,
        game_id=text,
        brief=text,
        actions=[Key(keys=(text,))] * 2,
        fault=Fault(kind="exception", message=text, file=text, source_line=text),
        findings=[Finding(code=text, message=text)],
    )
    page = visit(page_of(tmp_path, evidence, [f"## {text}", text]))
    legible = text.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
    assert page.locator("blink, [onclick]").count() == 0
    assert (page.inner_text("h1"), page.title()) == (legible, f"{legible}: Rejected")
    assert page.text_content("#player kbd") == legible
    assert not {"\x1b", "\u202e"} & set(page.content())


def test_the_policy_stops_a_script_that_is_not_the_pages_own(reader, pages, tmp_path):
    changed = tmp_path / "evidence.html"
    html = pages["tester_error"].read_text()
    changed.write_text(html.replace("<main>", "<main><script>document.title = 'ran'</script>"))
    with reader.new_context() as context:
        page = context.new_page()
        page.goto(changed.as_uri())
        assert page.title() == "typo: Tester error"
