import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from playwitness.vision.boxes import contains, overlap
from playwitness.vision.pictures import Pictures
from playwitness.vision.targets import aim_points, find_targets
from playwitness_contracts.targets import MAX_REGIONS, VisualTargetSet
from tests.support.drawing import DESKTOP, Drawing

COLOURS = ["tomato", "gold", "limegreen", "deepskyblue", "orchid"]


def targets(png):
    pictures = Pictures()
    return find_targets(pictures, pictures.add(png))


def board(rows, columns, absent=()):
    drawing = Drawing()
    for row, column in np.ndindex(rows, columns):
        if (row, column) not in absent:
            drawing.disc(40 + 44 * column, 200 + 44 * row, 17, COLOURS[(row * 2 + column) % 5])
    return drawing


def test_a_blank_frame_has_only_the_fallback_grid():
    (grid,) = targets(Drawing().png).targets
    assert (grid.id, len(grid.column_centres), len(grid.row_centres)) == ("g01", 8, 17)
    assert aim_points(grid)[:2] == ((24, 24), (73, 24))
    assert len(aim_points(targets(Drawing(DESKTOP).png).targets[0])) == 26 * 15


def test_buttons_and_pale_cards_are_regions_in_reading_order():
    boxes = [(30, 100, 140, 200), (220, 100, 140, 200), (95, 600, 200, 56)]
    drawing = Drawing(top=(244, 244, 244))
    for box, colour in zip(boxes, ("white", "white", "seagreen"), strict=True):
        drawing.box(*box, colour, radius=12)
    regions = targets(drawing.text("Start", 170, 612).png).regions
    assert [region.id for region in regions] == ["r01", "r02", "r03"]
    for region, box in zip(regions, boxes, strict=True):
        assert overlap(region.bounds, box) > 0.85
        assert contains(box, (*aim_points(region)[0], 1, 1))


def test_a_safe_point_lies_on_the_shape_and_not_in_its_hollow():
    drawing = Drawing().box(50, 50, 40, 200).box(50, 210, 200, 40)
    x, y = targets(drawing.png).regions[0].safe_point
    assert drawing.image[y, x].tolist() == [225, 105, 65]


def test_specks_and_backdrops_are_not_regions():
    assert targets(Drawing().box(9, 9, 16, 16).box(20, 200, 350, 600).png).regions == ()


def test_a_board_is_one_lattice_that_hides_its_pieces():
    found = targets(board(6, 8, absent={(2, 3)}).box(95, 700, 200, 56).png)
    (lattice,) = found.lattices
    expected = [(40 + 44 * column, 200 + 44 * row) for row, column in np.ndindex(6, 8)]
    assert np.abs(np.subtract(aim_points(lattice), expected)).max() <= 3
    assert (3, 4) not in lattice.observed_cells
    assert lattice.coverage_permille == 979
    assert len(found.regions) == 1


def test_cells_parted_by_hairlines_are_a_lattice():
    drawing = Drawing(top=(255, 255, 255))
    for n in range(4):
        drawing.box(45 + 100 * n, 200, 1, 301, "grey").box(45, 200 + 100 * n, 301, 1, "grey")
    (lattice,) = targets(drawing.png).lattices
    assert lattice.observed_cells == tuple((r + 1, c + 1) for r, c in np.ndindex(3, 3))


def test_two_rows_or_uneven_columns_are_not_a_lattice():
    uneven = Drawing()
    for x in (40, 84, 156, 200):
        for y in (200, 244, 288):
            uneven.disc(x, y, 17)
    assert targets(board(2, 8).png).lattices == targets(uneven.png).lattices == ()


def test_a_crowded_frame_stays_within_the_limits():
    blocks = np.random.default_rng(1).integers(0, 255, (21, 37, 3), np.uint8)
    crowded = cv2.resize(blocks, (1279, 719), interpolation=cv2.INTER_NEAREST)
    assert len(targets(cv2.imencode(".png", crowded)[1].tobytes()).regions) == MAX_REGIONS


def test_the_hash_follows_the_picture():
    first, again, other = (targets(board(4, n).png).target_set_hash for n in (4, 4, 5))
    assert first == again != other


@pytest.mark.parametrize(
    ("drift", "message"),
    [
        ({"id": "l02"}, "ids must run"),
        ({"bounds": (300, 0, 200, 50)}, "outside the viewport"),
        ({"coverage_permille": 900}, "does not agree"),
        ({"observed_cells": ((2, 1), (1, 1))}, "row-major"),
    ],
)
def test_a_set_that_has_drifted_is_refused(drift, message):
    data = targets(board(4, 4).png).model_dump()
    data["targets"][0].update(drift)
    with pytest.raises(ValidationError, match=message):
        VisualTargetSet.model_validate(data)
