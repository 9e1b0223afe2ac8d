import csv
from decimal import Decimal

import pytest

from playwitness.batch.spreadsheet import inert, write_csv


@pytest.mark.parametrize("sign", "=+-@＝＋－＠﹦−")
@pytest.mark.parametrize("lead", ["", "  ", "\u3000", "\u00a0", "\u200b", "\ufeff", "\0", '"'])
def test_no_text_starts_a_formula(lead, sign):
    assert inert(f"{lead}{sign}1+1") == f"'{lead}{sign}1+1"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("\tx", "'\tx"),
        ("\r=1", "'\r'=1"),
        ("a;=1", "a;'=1"),
        ("a\n @b", "a\n' @b"),
        ("a=1; b-2", "a=1; b-2"),
        ("", ""),
    ],
)
def test_nor_does_a_piece_that_another_separator_would_cut_off(text, written):
    assert inert(text) == written


def test_numbers_stay_numbers_and_excel_is_told_the_encoding(tmp_path):
    rows = [['宝石, "一"', "-1", "half \ud83d"], [-0.25, Decimal("1.5"), -3]]
    write_csv(tmp_path / "a.csv", ["a", "b", "c"], rows)
    assert (tmp_path / "a.csv").read_bytes().startswith(b'\xef\xbb\xbf"a"')
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *read = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
    assert read == [['宝石, "一"', "'-1", "half \\ud83d"], [-0.25, 1.5, -3]]
