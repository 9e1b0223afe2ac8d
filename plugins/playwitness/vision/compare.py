"""What differs between frames, and whether anything is drawn in one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from playwitness.vision.pictures import Image, Pictures
from playwitness_contracts.recording import Box

Mask = NDArray[np.bool_]

TOLERANCE = 12  # Of 255, per channel: anti-aliasing and dithering move a pixel by less.
MIN_EFFECT_PIXELS = 4  # Fewer is a stray edge; one changed digit at 12 px is about ten.
NOISE_MARGIN = 24  # Pixels. What wandered between two runs may be this far off in a third.
MAX_NOISE_SHARE = 0.25  # With more of the frame masked, seeing no effect proves nothing.
INK_STEP = 8  # Of 255. Neighbours in a smooth gradient differ by less; a faint edge by more.
MIN_INK_PIXELS = 24  # Fewer is a speck; a two-letter word at 12 px has about sixty.
MIN_BOX_INK_PIXELS = 4  # A full stop has this many.


@dataclass(frozen=True)
class Effect:
    """What an input did to the picture. `too_noisy` means that none was seen but one may hide."""

    changed: bool
    too_noisy: bool
    pixels: int
    box: Box | None


def changed_mask(a: Image, b: Image) -> Mask:
    """True where a channel differs by more than `TOLERANCE`; everywhere if the sizes differ."""
    if a.shape != b.shape:
        return np.ones(a.shape[:2], np.bool_)
    return _differs(a, b, TOLERANCE)


def same_picture(pictures: Pictures, hash_a: str, hash_b: str) -> bool:
    if hash_a == hash_b:
        return True
    mask = changed_mask(pictures.image(hash_a), pictures.image(hash_b))
    return int(np.count_nonzero(mask)) < MIN_EFFECT_PIXELS


def effect(pictures: Pictures, played: Sequence[str], withheld: Sequence[str]) -> Effect:
    """What differs between the two groups, leaving out what differs within either."""
    if len({*played, *withheld}) == 1:
        return Effect(changed=False, too_noisy=False, pixels=0, box=None)
    mask = changed_mask(pictures.image(played[0]), pictures.image(withheld[0]))
    floor, masked_share = MIN_EFFECT_PIXELS, 0.0
    if (noise := _noise(pictures, played, withheld)) is not None:
        masked = grow(noise, NOISE_MARGIN)
        mask &= ~masked
        masked_share = int(np.count_nonzero(masked)) / masked.size
        if min(len(played), len(withheld)) == 1:
            # A lone frame has noise too, and no twin shows where: the effect must outweigh it.
            floor += int(np.count_nonzero(noise))
    pixels = int(np.count_nonzero(mask))
    if pixels >= floor:
        return Effect(changed=True, too_noisy=False, pixels=pixels, box=bounding_box(mask))
    too_noisy = masked_share > MAX_NOISE_SHARE or pixels >= MIN_EFFECT_PIXELS
    return Effect(changed=False, too_noisy=too_noisy, pixels=0, box=None)


def _noise(pictures: Pictures, *groups: Sequence[str]) -> Mask | None:
    noise = None
    for first, *twins in groups:
        for twin in set(twins) - {first}:
            mask = changed_mask(pictures.image(first), pictures.image(twin))
            noise = mask if noise is None else noise | mask
    return noise


def grow(mask: Mask, margin: int) -> Mask:
    kernel = np.ones((2 * margin + 1, 2 * margin + 1), np.uint8)
    return np.asarray(cv2.dilate(mask.view(np.uint8), kernel)).view(np.bool_)


def bounding_box(mask: Mask) -> Box:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return left, top, width, height


def ink_mask(image: Image, step: int = INK_STEP) -> Mask:
    """True where the colour jumps by more than `step` to the pixel on the right or below."""
    ink = np.zeros(image.shape[:2], np.bool_)
    if min(ink.shape) > 1:
        ink[:, :-1] = _differs(image[:, :-1], image[:, 1:], step)
        ink[:-1] |= _differs(image[:-1], image[1:], step)
    return ink


def ink_permille(image: Image) -> int:
    """Edge pixels per thousand, rounded up so that only a picture with none gives 0."""
    ink = ink_mask(image)
    return math.ceil(1000 * int(np.count_nonzero(ink)) / ink.size)


def is_blank(image: Image) -> bool:
    """A flat colour or a smooth gradient is blank; one line of text is not."""
    return int(np.count_nonzero(ink_mask(image))) < MIN_INK_PIXELS


def has_ink(image: Image, box: Box) -> bool:
    """Whether anything is drawn in the part of the box that lies inside the picture."""
    return int(np.count_nonzero(ink_mask(image[window(box)]))) >= MIN_BOX_INK_PIXELS


def window(box: Box, margin: int = 0) -> tuple[slice, slice]:
    """The index that crops a picture or a mask to a box, cut off at the picture's edges."""
    left, top, width, height = box
    return (
        slice(max(0, top - margin), max(0, top + height + margin)),
        slice(max(0, left - margin), max(0, left + width + margin)),
    )


def _differs(a: Image, b: Image, tolerance: int) -> Mask:
    _, excess = cv2.threshold(cv2.absdiff(a, b), tolerance, 255, cv2.THRESH_BINARY)
    return np.asarray(cv2.cvtColor(excess, cv2.COLOR_BGR2GRAY) > 0)


def peak_difference(a: Image, b: Image) -> int:
    """Of 255, in the pixel and colour that differ most."""
    return int(cv2.norm(a, b, cv2.NORM_INF))
