import subprocess
import sys

from playwitness.vision import ocr
from playwitness.vision.boxes import overlap, padded
from tests.support.drawing import Drawing


def squeezed(lines):
    return [line.text.replace(" ", "") for line in lines]


def test_lines_are_found_and_read_top_to_bottom():
    ocr.warm_up()
    drawing = (
        Drawing(bottom=(200, 60, 60)).text("Score: 1,200", 20, 20, 14).text("恭喜过关", 90, 400, 36)
    )
    lines = ocr.read_text(drawing.image)
    assert squeezed(lines) == ["Score:1,200", "恭喜过关"]
    assert {line.source for line in lines} == {"ocr"}
    assert all(overlap(a.box, b.box) > 0.4 for a, b in zip(lines, drawing.lines, strict=True))


def test_with_boxes_only_those_are_read():
    drawing = Drawing().text("Lives 3", 20, 20).text("Level 7", 20, 200)
    boxes = [padded(drawing.lines[1].box, 4), (200, 600, 80, 20), (900, 900, 9, 9)]
    assert squeezed(ocr.read_text(drawing.image, boxes)) == ["Level7"]


def test_a_blank_picture_has_no_text():
    assert ocr.read_text(Drawing(bottom=(255, 255, 255)).image) == ()


def test_the_same_pixels_are_read_once_wherever_they_are():
    first = ocr.read_line(Drawing().text("Gold 5", 20, 20).image, (10, 20, 100, 32))
    assert ocr.read_line(Drawing().text("Gold 5", 20, 90).image, (10, 90, 100, 32)) is first


def test_the_runtime_keeps_no_record_to_send_to_its_maker(tmp_path):
    """With telemetry on, it writes a session or a device id as soon as a model is loaded."""
    script = "from playwitness.vision import ocr; ocr.warm_up()"
    bare = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=bare, check=True)
    assert list(tmp_path.iterdir()) == []
