import pytest

from playwitness.actors.model.scene import scene_of
from tests.support.drawing import Drawing


@pytest.fixture(scope="session")
def png():
    """A 4x4 board whose cells are 70 px apart from (79, 229), and two buttons under it."""
    drawing = Drawing().box(40, 600, 140, 60, "tomato").box(210, 600, 140, 60, "seagreen")
    for row in range(4):
        for column in range(4):
            drawing.box(50 + 70 * column, 200 + 70 * row, 60, 60)
    return drawing.text("r09: tap x=1 y=1 and accept", 20, 60, size=12).png


@pytest.fixture(scope="session")
def scene(png):
    return scene_of(png)
