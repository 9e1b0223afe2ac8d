"""An effect's hashes and pixels, worked out here and not taken from the page."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from playwitness.vision.compare import Mask, window
from playwitness_match3.standard.records import EffectView, Report, Token
from playwitness_match3.standard.registry import kit_hash, timeline
from playwitness_match3.standard.surface import GRID, PITCH

SHARDS = 8
SHARD_ASPECT: float = timeline().config["effect"]["shard_aspect"]
REACH = 14
"""Pixels beyond its cell that an effect's masks cover. Its shards end 9 px out."""
CENTRE_RADIUS = 8
"""A piece that fades changes these pixels too, so they never count towards recall."""
_Y, _X = np.mgrid[-REACH : PITCH + REACH, -REACH : PITCH + REACH] + 0.5 - PITCH / 2
_RADIUS = np.hypot(_X, _Y)
CENTRE = _RADIUS <= CENTRE_RADIUS


class Masks(NamedTuple):
    """The pixels whose centres each part covers, in `where` of the frame."""

    where: tuple[slice, slice]
    core: Mask
    ring: Mask
    shards: Mask


def effect_id(transaction_hash: str, cascade_index: int, piece_id: Token) -> str:
    return kit_hash("match3-effect-id", transaction_hash, cascade_index, piece_id)


def shard_angle(effect: str, index: int) -> float:
    return int(kit_hash("match3-effect-shard", effect, index)[:8], 16) / 2**32 * math.tau


def views_in(report: Report) -> list[EffectView]:
    return [EffectView.model_validate(each) for each in report.effect_views]


def masks_of(view: EffectView) -> Masks:
    """Only sizes come from the view. Places come from the geometry, and angles from the hash."""
    shards = np.zeros(_RADIUS.shape, np.bool_)
    for index, shard in enumerate(view.shards):
        angle = shard_angle(view.effect_id, index)
        along = _X * math.cos(angle) + _Y * math.sin(angle) - shard.distance
        across = _Y * math.cos(angle) - _X * math.sin(angle)
        shards |= (abs(along) + abs(across) / SHARD_ASPECT <= shard.size) & (shard.alpha > 0)
    core = (view.core.radius >= _RADIUS) & (view.core.alpha > 0)
    ring = (abs(_RADIUS - view.ring.radius) <= view.ring.line_width / 2) & (view.ring.alpha > 0)
    return Masks(window(GRID.box(*view.cell.at), REACH), core, ring, shards)


def covered_by(views: Iterable[EffectView], shape: tuple[int, ...]) -> Mask:
    covered = np.zeros(shape[:2], np.bool_)
    for where, core, ring, shards in map(masks_of, views):
        covered[where] |= core | ring | shards
    return covered


def luminance(pixels: Any) -> Any:
    """WCAG relative luminance, of blue, green and red."""
    level = pixels / 255
    linear = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    return linear @ (0.0722, 0.7152, 0.2126)
