import pytest

from playwitness.evidence.snapshot import Snapshot
from playwitness.vision.ocr import read_text
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Tap, Text, Wait
from playwitness_contracts.recording import DESKTOP, MOBILE
from tests.support.pages import SMALL, TAP, page, pixels, play, said, texts

CANVAS = "<canvas id=c width=200 height=150 style='width:400px'></canvas>"
PEN = "const pen = c.getContext('2d'); pen.font = '16px sans-serif';"
COVER = "position:fixed;inset:0;background:"


def test_inline_pieces_are_one_text_with_its_box(chromium):
    html = "<div style='position:fixed;left:30px;top:40px'>Score: <b>10</b><br>Lives 3</div>"
    score, lives = play(chromium, page(html)).boot_frame.text
    assert (score.text, score.source, score.box[:2]) == ("Score: 10", "dom", (30, 40))
    assert lives.text == "Lives 3"


def test_hidden_and_off_screen_text_is_left_out(chromium):
    ways = ["display:none", "visibility:hidden", "opacity:0", "font-size:0", "color:transparent"]
    ways += ["position:fixed;left:-900px", "height:0;overflow:hidden", "transform:scale(0)"]
    ways += ["clip-path:inset(50%)", "margin-top:900px"]
    html = "".join(f"<div style='{way}'><span>{way}</span></div>" for way in ways)
    assert texts(play(chromium, page(f"<div>Shown</div>{html}")).boot_frame) == ["Shown"]


def test_text_painted_by_its_background_or_outline_is_kept(chromium):
    ways = ["background:linear-gradient(red,blue);background-clip:text", "text-shadow:0 0 red"]
    ways += ["-webkit-text-stroke:1px red"]
    html = "".join(f"<div style='color:transparent;{way}'>Win</div>" for way in ways)
    assert texts(play(chromium, page(html)).boot_frame) == ["Win"] * 3


@pytest.mark.parametrize(
    ("style", "expected"),
    [("black", []), ("black;pointer-events:none", []), ("rgba(0,0,0,.4)", ["You win"])],
)
def test_text_counts_only_if_it_shows_through_what_covers_it(chromium, style, expected):
    snapshot = page(f"<p>You win</p><div style='{COVER}{style}'></div>")
    assert texts(play(chromium, snapshot).boot_frame) == expected


def test_text_in_frames_and_shadow_trees_is_placed_in_the_top_window(chromium):
    frame = "<iframe style='border:0;margin:100px' srcdoc='<body style=margin:0>Inner'></iframe>"
    snapshot = page(
        f"{frame}<p id=host style='position:fixed;top:0'>",
        "host.attachShadow({mode: 'open'}).innerHTML = '<b>Shadow</b>'",
    )
    shadow, inner = play(chromium, snapshot).boot_frame.text
    assert (shadow.text, inner.text, inner.box[:2]) == ("Shadow", "Inner", (100, 100))


def test_canvas_text_follows_transforms_and_scaling(chromium):
    script = f"{PEN} pen.translate(50, 60); pen.fillText('HI', 0, 0); pen.fillText('Out', 500, 0)"
    [text] = play(chromium, page(CANVAS, script)).boot_frame.text
    left, top, _, height = text.box
    assert (text.text, text.source) == ("HI", "canvas")
    assert (left, top + height) == pytest.approx((102, 120), abs=3)


@pytest.mark.parametrize(
    "erase", ["pen.clearRect(0, 0, 200, 150)", "pen.fillRect(0, 0, 99, 99)", "c.width = 200"]
)
def test_canvas_text_stays_until_it_is_painted_over(chromium, erase):
    script = f"{PEN} pen.fillText('Over', 20, 40); onclick = () => {erase}"
    frames = play(chromium, page(CANVAS, script), Wait(), TAP).frames
    assert [texts(frame) for frame in frames] == [["Over"], ["Over"], []]


@pytest.mark.parametrize(
    "spare", ["document.createElement('canvas')", "new OffscreenCanvas(99, 99)"]
)
def test_text_of_an_off_screen_canvas_counts_once_it_is_copied(chromium, spare):
    script = f"""{PEN} const spare = {spare}; spare.getContext('2d').fillText('Win', 10, 20);
        onclick = () => pen.drawImage(spare, 40, 0)"""
    boot, copied = play(chromium, page(CANVAS, script), TAP).frames
    assert (texts(boot), texts(copied)) == ([], ["Win"])
    assert copied.text[0].box[0] == pytest.approx(100, abs=3)


def test_a_dialog_is_legible_in_its_own_frame_and_unseen_by_the_game(chromium):
    script = """new MutationObserver(() => say('mutated'))
          .observe(document, {subtree: true, childList: true, attributes: true});
        onclick = () => { alert('Game "over"'); setTimeout(() =>
          say(getComputedStyle(document.documentElement, '::after').content), 600) }"""
    pictures, html = Pictures(), "<p style='margin:140px'>Score 5</p>"
    recording = play(chromium, page(html, script), TAP, Wait(), pictures=pictures)
    boot, shown, later = recording.frames
    score, dialog = shown.text
    assert (score.text, dialog.text, dialog.source) == ("Score 5", 'Game "over"', "dialog")
    assert "over" in " ".join(each.text for each in read_text(pictures.image(shown.hash)))
    assert later == boot
    assert said(*recording.steps) == ["none"]


def test_a_dialog_outlives_a_reload_and_shows_in_a_late_picture(chromium):
    snapshot = page("Title", "onclick = () => { alert('Game over'); location.reload() }")
    shown = play(chromium, snapshot, TAP).frames[-1]
    with chromium.open(snapshot, viewport=SMALL) as session:
        session.act(TAP, capture=False)
        assert session.picture() == shown.hash != session.boot_frame.hash
    assert texts(shown) == ["Title", "Game over"]


def test_dialogs_are_answered_at_once(chromium):
    script = "say([prompt('Name?', 'Ann'), confirm('Sure?')]); onclick = () => say(prompt('Now?'))"
    recording = play(chromium, page(script=script), Text(text="Bo"), TAP)
    assert texts(recording.boot_frame) == ["Name?", "Sure?"]
    assert said(*recording.steps) == [["Ann", True], "Bo"]


def test_a_dialog_that_keeps_coming_back_is_stopped_without_blame(chromium):
    recording = play(chromium, page(script="onclick = () => { for (;;) alert('No') }"), TAP)
    assert (recording.notices, recording.faults) == (("dialog-loop",), ())


@pytest.mark.parametrize(
    "source",
    ["<p>开始".encode(), "<meta charset=gbk><p>开始".encode("gbk"), "<p>开始".encode("utf-8-sig")],
    ids=["undeclared", "GBK", "BOM"],
)
def test_text_reads_as_it_does_from_disk(chromium, source):
    snapshot = Snapshot({"我的 游戏/Index.HTM": source}, "我的 游戏/Index.HTM")
    assert texts(play(chromium, snapshot).boot_frame) == ["开始"]


@pytest.mark.parametrize("viewport", [DESKTOP, MOBILE], ids=["desktop", "mobile"])
def test_the_page_and_its_picture_fill_the_viewport_also_after_a_reload(chromium, viewport):
    script = """
        say([innerWidth, innerHeight, outerWidth, outerHeight, screen.width, screen.height]);
        onresize = () => say('resized'); corner.onclick = () => location.reload()"""
    html = "<div id=corner style='position:fixed;right:0;bottom:0;padding:9px;background:red'>"
    pictures, size = Pictures(), [viewport.width, viewport.height]
    tap = Tap(x=viewport.width - 5, y=viewport.height - 5)
    recording = play(chromium, page(html, script), tap, viewport=viewport, pictures=pictures)
    picture = pixels(pictures, recording.frames[-1])
    assert said(*recording.steps) == [size * 3] * 2
    assert (list(picture.shape[1::-1]), list(picture[-1, -1])) == (size, [255, 0, 0])
