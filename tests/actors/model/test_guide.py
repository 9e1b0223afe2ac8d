"""What the guide shows and hides."""

from itertools import combinations

import numpy as np
import pytest

from playwitness.vision.boxes import contains, padded, shared_area
from playwitness.vision.compare import window
from playwitness.vision.guide import MARGIN, YELLOW, draw_guide, label_boxes, visible_targets
from playwitness_contracts.targets import Region
from tests.support.scripted import changed

FRAME = np.full((844, 390, 3), 120, np.uint8)


def regions(*outlines):
    return [
        Region(id=f"r{n:02}", bounds=(x, y, w, h), safe_point=(x + w // 2, y + h // 2), source=by)
        for n, ((x, y, w, h), by) in enumerate(outlines, 1)
    ]


def on_frame(guide):
    return guide[MARGIN:-MARGIN, MARGIN:-MARGIN]


PANEL, LEFT, RIGHT = (0, 0, 300, 200), (10, 10, 50, 50), (100, 10, 50, 50)


@pytest.mark.parametrize(
    ("outlines", "shown"),
    [
        ([(PANEL, "contour"), (LEFT, "colour"), (RIGHT, "colour")], ["r02", "r03"]),
        ([(PANEL, "contour"), (LEFT, "colour")], ["r01", "r02"]),
        ([(padded(LEFT, 10), "colour"), (LEFT, "contour")], ["r02"]),
        ([(LEFT, "colour"), (padded(LEFT, 10), "colour")], ["r02"]),
        ([(LEFT, "colour"), ((20, 10, 50, 50), "contour")], ["r01", "r02"]),
    ],
    ids=["container", "one-inside", "contour-wins", "larger-wins", "only-overlapping"],
)
def test_panels_and_second_outlines_are_hidden(outlines, shown, scene):
    targets = changed(scene.targets, targets=(*regions(*outlines), scene.targets.targets[-1]))
    assert [each.id for each in visible_targets(targets)] == [*shown, "g01"]


def test_no_grid_line_crosses_a_primary_target(scene):
    lattice, grid = scene.targets.lattices[0], scene.targets.targets[-1]
    assert (on_frame(draw_guide(FRAME, [grid]))[window(lattice.bounds)] != 120).any()
    assert (on_frame(draw_guide(FRAME, [lattice, grid]))[window(lattice.bounds)] == 120).all()
    with_grid, without = (draw_guide(FRAME, each) for each in (scene.visible, scene.visible[:-1]))
    for region in scene.targets.regions:
        inside = window(region.bounds)
        assert np.array_equal(on_frame(with_grid)[inside], on_frame(without)[inside])


def test_a_large_box_does_not_paint_over_a_tight_one():
    tight, large = regions(((240, 140, 40, 40), "contour"), (PANEL, "contour"))
    alone, both = (on_frame(draw_guide(FRAME, each)) for each in ([tight], [tight, large]))
    outline = window(tight.bounds, 2)
    assert np.array_equal(alone[outline][:, :3], both[outline][:, :3])
    assert (both[outline][:, :2] != 120).any(axis=2).all()


def test_labels_in_a_crowd_stay_apart_outside_their_boxes_and_off_every_dot():
    crowd = regions(*(((60 * (n % 6), 40 * (n // 6), 50, 30), "contour") for n in range(24)))
    guide = draw_guide(FRAME, crowd)
    boxes = label_boxes(crowd, guide.shape[1::-1])
    assert not any(shared_area(a, b) for a, b in combinations(boxes, 2))
    for region, (x, y, width, height) in zip(crowd, boxes, strict=True):
        assert contains((0, 0, *guide.shape[1::-1]), (x, y, width, height))
        label = (x - MARGIN, y - MARGIN, width, height)
        assert not shared_area(label, region.bounds)
        assert not any(shared_area(label, (*each.safe_point, 1, 1)) for each in crowd)
        assert tuple(on_frame(guide)[region.safe_point[::-1]]) == YELLOW
