import random

import pytest

from playwitness.vision import compare
from playwitness.vision.compare import Effect
from playwitness.vision.pictures import Pictures
from tests.support.drawing import DESKTOP, Drawing


def effect(played, withheld):
    pictures = Pictures()
    groups = ([pictures.add(each.png) for each in group] for group in (played, withheld))
    return compare.effect(pictures, *groups)


def snow(seed):
    drawing, dice = Drawing(), random.Random(seed)
    for _ in range(150):
        drawing.disc(dice.randrange(390), dice.randrange(844), 2, "white")
    return drawing


@pytest.mark.parametrize("channel", range(3))
@pytest.mark.parametrize(
    ("step", "same"), [(compare.TOLERANCE, True), (compare.TOLERANCE + 1, False)]
)
def test_the_tolerance_holds_in_every_channel(channel, step, same):
    pictures, colour = Pictures(), tuple(step * (n == channel) for n in range(3))
    a, b = (pictures.add(Drawing((9, 9), top).png) for top in ((0, 0, 0), colour))
    assert compare.same_picture(pictures, a, b) is same


def test_pictures_of_different_sizes_differ_everywhere():
    assert compare.changed_mask(Drawing((9, 9)).image, Drawing((9, 8)).image).all()


def test_an_effect_has_its_size_and_place():
    assert effect([Drawing().box(10, 20, 5, 6)], [Drawing()]) == Effect(
        True, False, 30, (10, 20, 5, 6)
    )
    assert effect([Drawing()], [Drawing()]) == Effect(False, False, 0, None)


@pytest.mark.parametrize("digit", range(9))
def test_one_digit_of_a_small_score_counts_beside_noise(digit):
    def frames(score, *places):
        return [Drawing().text(f"Score: {score}", 9, 9, 12).disc(x, 400, 9) for x in places]

    seen = effect(frames(digit + 1, 100, 108), frames(digit, 120, 95))
    assert seen.changed
    assert seen.box[1] + seen.box[3] < 30


def test_a_small_noisy_region_is_masked():
    a, b, c, d = (Drawing().disc(x, 400, 9) for x in (100, 108, 120, 95))
    assert effect([a, b], [c, d]) == Effect(False, False, 0, None)


def test_noise_everywhere_is_too_noisy():
    assert effect([snow(1), snow(2)], [snow(3), snow(4)]) == Effect(False, True, 0, None)


def test_the_noise_of_a_lone_control_is_not_an_effect():
    a, b, c = (Drawing().disc(200, y, 9) for y in (100, 300, 700))
    assert effect([a, b], [c]) == Effect(False, True, 0, None)


def test_flat_colours_and_gradients_are_blank_and_a_word_is_not():
    gradient = Drawing(DESKTOP, (0, 0, 0), (255, 128, 255))
    assert compare.is_blank(Drawing().image)
    assert compare.is_blank(gradient.image)
    assert compare.ink_permille(gradient.image) == 0
    gradient.text("Hi", 600, 300, 12)
    assert not compare.is_blank(gradient.image)
    assert compare.ink_permille(gradient.image) == 1


@pytest.mark.parametrize(
    ("box", "inked"),
    [
        ((-20, -20, 60, 60), True),
        ((100, 100, 50, 20), False),
        ((-90, -90, 50, 50), False),
        ((900, 0, 50, 50), False),
        ((0, 0, 0, 0), False),
    ],
)
def test_ink_is_looked_for_only_inside_the_box(box, inked):
    assert compare.has_ink(Drawing().text("7", 5, 5, 12).image, box) is inked
