"""The separate things drawn in a picture: patches of one colour, and outlines."""

from dataclasses import dataclass
from typing import Any, Literal

import cv2
import numpy as np

from playwitness.vision.boxes import area
from playwitness.vision.compare import ink_mask
from playwitness.vision.pictures import Image
from playwitness.vision.target_config import CONFIG
from playwitness_contracts.recording import Box
from playwitness_contracts.targets import Point


@dataclass(frozen=True)
class Shape:
    box: Box
    source: Literal["contour", "colour"]
    outline: Any
    """An OpenCV contour in the shrunk picture."""

    @property
    def pixels(self) -> float:
        return float(cv2.contourArea(self.outline)) * CONFIG.shrink**2

    def safe_point(self) -> Point:
        """The point farthest from the outline; of several, the one nearest the middle."""
        left, top, width, height = cv2.boundingRect(self.outline)
        inside = np.zeros((height + 2, width + 2), np.uint8)
        cv2.drawContours(inside, [self.outline], 0, (1,), cv2.FILLED, offset=(1 - left, 1 - top))
        depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3)
        rows, columns = np.nonzero(depth >= depth.max())
        best = np.argmin((rows - (height + 1) / 2) ** 2 + (columns - (width + 1) / 2) ** 2)
        x, y = int(columns[best]) + left - 1, int(rows[best]) + top - 1
        return x * CONFIG.shrink + CONFIG.shrink // 2, y * CONFIG.shrink + CONFIG.shrink // 2


def find_shapes(image: Image) -> list[Shape]:
    """Largest first, in an order that does not depend on the library's."""
    height, width = (side // CONFIG.shrink for side in image.shape[:2])
    whole = image[: height * CONFIG.shrink, : width * CONFIG.shrink]
    small = np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    faint, strong = (
        ink_mask(small, step).view(np.uint8) for step in (CONFIG.faint_step, CONFIG.strong_step)
    )
    joined = cv2.morphologyEx(strong, cv2.MORPH_CLOSE, np.ones((CONFIG.join,) * 2, np.uint8))
    found = [
        *(shape for edges in (faint, strong) for shape in _outlined(1 - edges, "colour")),
        *(shape for edges in (faint, strong, joined) for shape in _outlined(edges, "contour")),
    ]
    distinct = {shape.box: shape for shape in found}.values()
    return sorted(distinct, key=lambda shape: (-area(shape.box), shape.box))[: CONFIG.max_shapes]


def _outlined(mask: Any, source: Literal["contour", "colour"]) -> list[Shape]:
    if source == "colour":
        # Contours join diagonal neighbours, and would leak through a one-pixel slanted edge.
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    shapes = []
    for outline, (*_, parent) in zip(outlines, links[0].tolist() if outlines else (), strict=True):
        x, y, w, h = cv2.boundingRect(outline)
        if parent < 0 and min(w, h) * CONFIG.shrink >= CONFIG.min_cell_side:
            n = CONFIG.shrink
            shapes.append(Shape((x * n, y * n, w * n, h * n), source, outline))
    return shapes
