import json

import cv2
import numpy as np
import PIL.Image
import pytest
import typer
from typer.testing import CliRunner

from playwitness.intake.errors import UsageError
from playwitness_match3.board_command import board
from tests.support.boards import generate, partition
from tests.support.swap_oracle import oracle_swaps

CHOSEN = {"style": "sprites", "backdrop": "flat", "rows": 6, "columns": 7, "page": (640, 520)}
BOARD = generate(1, highlight=None, **CHOSEN)


def run(*arguments):
    app = typer.Typer()
    app.command()(board)
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def saved(folder, image):
    (path := folder / "棋盘.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return path


@pytest.fixture
def screenshot(tmp_path):
    return saved(tmp_path, BOARD.image())


def test_json_has_the_classes_and_the_swaps(screenshot):
    result = run(screenshot, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["status"], found["reason"]) == (0, "resolved", None)
    assert (found["rows"], found["columns"]) == (6, 7)
    assert partition(found["classes"]) == partition(BOARD.kinds)
    assert found["swaps"] == [[list(a), list(b)] for a, b in oracle_swaps(BOARD.kinds)]


def test_text_shows_the_board_as_letters_and_lists_the_swaps(screenshot):
    lines = run(screenshot).stdout.splitlines()
    swaps = oracle_swaps(BOARD.kinds)
    assert lines[0].startswith("6 rows, 7 columns")
    assert partition(line.split()[1:] for line in lines[3:9]) == partition(BOARD.kinds)
    assert lines[10] == f"Legal swaps, as (row, column): {len(swaps)}"
    assert lines[11].startswith(f"  {swaps[0][0]} with {swaps[0][1]} makes ")


def test_draw_puts_an_arrow_between_the_cells_of_each_swap(screenshot, tmp_path):
    run(screenshot, "--draw", tmp_path / "new/out.png")
    picture = cv2.imread(str(tmp_path / "new/out.png"))
    assert picture.shape == (520, 640, 3)
    for a, b in oracle_swaps(BOARD.kinds):
        x, y = np.mean([BOARD.centre(*a), BOARD.centre(*b)], axis=0).astype(int)
        assert (picture[y - 5 : y + 6, x - 5 : x + 6] == 255).all(axis=2).any()


def test_a_board_in_doubt_says_why_and_lists_no_swap(tmp_path):
    result = run(saved(tmp_path, generate(1, "special", **CHOSEN).image()))
    assert result.exit_code == 3
    assert "No swaps are listed (doubtful_cells)" in result.stdout


def test_no_board_is_said_in_words_and_in_json(tmp_path):
    blank = saved(tmp_path, np.zeros((300, 300, 3), np.uint8))
    words, data = run(blank), run(blank, "--json")
    assert (words.exit_code, data.exit_code) == (3, 3)
    assert words.stdout.startswith("No board of 5x5 to 12x12 cells was found.")
    assert json.loads(data.stdout).items() >= {"reason": "no_board", "rows": 0, "swaps": []}.items()


@pytest.mark.parametrize("name", ["missing.png", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(UsageError, match="is not a file"):
        run(tmp_path / name)


@pytest.mark.parametrize("kept", [0, 4, 400])
def test_an_empty_or_cut_file_is_refused(screenshot, kept):
    screenshot.write_bytes(screenshot.read_bytes()[:kept])
    with pytest.raises(UsageError, match="is not a readable image"):
        run(screenshot)


def test_an_oversized_image_is_refused(tmp_path):
    PIL.Image.new("1", (7000, 6000)).save(tmp_path / "huge.png")
    with pytest.raises(UsageError, match="over 40,000,000 pixels"):
        run(tmp_path / "huge.png")


def test_draw_refuses_another_format_and_the_screenshot_itself(screenshot):
    before = screenshot.read_bytes()
    with pytest.raises(UsageError, match=r"does not end in \.png"):
        run(screenshot, "--draw", screenshot.with_suffix(".jpg"))
    with pytest.raises(UsageError, match="would overwrite"):
        run(screenshot, "--draw", screenshot)
    assert screenshot.read_bytes() == before
