"""Each cleared cell's core, ring and shards: the views, the receipts and the pixels must agree."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from playwitness.vision.compare import TOLERANCE, Mask, changed_mask, grow
from playwitness.vision.pictures import Image
from playwitness_contracts.base import canonical_json
from playwitness_match3.rules import name_cell
from playwitness_match3.standard import masks, surface, timing
from playwitness_match3.standard.filmstrip import Film
from playwitness_match3.standard.outcomes import Found, defect, drift, measured, occluded
from playwitness_match3.standard.records import EffectView, Palette, Part, Report, pieces_of
from playwitness_match3.standard.registry import kit_hash

MIN_AREA = {"core": 24, "ring": 32, "shards": 40}
MIN_CONTRAST = 0.18
MIN_RECALL = 0.6
MIN_ALPHA = 0.35
MIN_RING_GROWTH, MIN_SHARD_GROWTH, MIN_SHARD_TRAVEL = 7, 10, 12
MIN_LINE_WIDTH, MIN_SHARD_SIZE = 1.5, 2
CORE_RADII, RING_RADII = (3, 8), (8, 18)
MIN_CORE_STRENGTH = 0.8
"""Of its alpha. A pale piece that is half faded would otherwise pass for a core."""
MAX_OFF_COLOUR = 2 * TOLERANCE
MAX_VEILED = 0.5
"""Of the pixels between an effect's parts. A flash or a panel changes them all."""
FRESH_CONTEXT = {
    **{"is_main_canvas": True, "alpha": 1, "composite": "source-over"},
    **{"filter": "none", "shadow_blur": 0},
}
ADVICE = "Call the timeline's renderEffects once in each frame, last, on the main canvas."


def audit_effects(film: Film) -> Found:
    watched, name = film.watched, film.watched.swap.name
    clears = [timing.clear_at(index) for index in range(len(film.told.rounds))]
    for ms, (report, _) in watched.looks.items():
        may_clear = any(0 <= ms - at < timing.CLEAR_MS + timing.FRAME_MS for at in clears)
        if not may_clear and (
            report.effect_views or (report.receipt and report.receipt.effect_ids)
        ):
            yield defect(f"{name}: there are effects at {ms} ms, outside any clear. {ADVICE}")
    for index, start in enumerate(clears):
        reports = [watched.looks[start + ms].report for ms in timing.IN_CLEAR]
        where = f"{name}, round {index + 1}"
        if problem := next(_misreported(film, index, reports), None):
            yield defect(f"{where}: {problem}")
        else:
            yield from _on_the_screen(film, index, where)


def _misreported(film: Film, index: int, reports: list[Report]) -> Iterator[str]:
    for report in reports:
        yield from _views(film, index, report)
        yield from _receipt(film, index, report)
    first, last = reports[0], reports[-1]
    frames = round((last.elapsed_ms - first.elapsed_ms) / timing.FRAME_MS)
    if first.receipt and last.receipt:
        calls = last.receipt.render_seq - first.receipt.render_seq
        if calls != frames:
            yield f"effects are drawn {calls} times in {frames} frames. {ADVICE}"
    for views in zip(*map(masks.views_in, reports), strict=True):
        for rule in broken_thresholds(*views):
            yield f"in {name_cell(views[0].cell.at)}, {rule}. Use the kit's effects as they are."


def _views(film: Film, index: int, report: Report) -> Iterator[str]:
    told, colours = film.told, _colours(report.palette)
    step, views = told.rounds[index], masks.views_in(report)
    if [view.cell for view in views] != list(step.matched_cells):
        yield "the timeline is not clearing its cells in time. Give update each frame's own time."
    for view in views:
        piece = pieces_of(step.before)[view.cell.at]
        name = masks.effect_id(told.transaction_hash, index, piece.piece_id)
        due = (name, told.transaction_id, index, piece.piece_id, colours.get(piece.kind_token))
        named = (view.effect_id, view.transaction_id, view.cascade_index, view.piece_id)
        if (*named, view.ring.color) != due or not _is_in_place(view):
            raise drift("An effect's view is not what its transaction and palette give.")


def _colours(palette: Palette | None) -> dict[Any, str]:
    entries = [each.model_dump() for each in palette.entries] if palette else []
    text = canonical_json({"entries": entries}).decode()
    if palette is None or palette.palette_hash != kit_hash("match3-effect-palette", text):
        raise drift("The effect palette does not have its hash.")
    return {each.kind_token: each.color for each in palette.entries}


def _is_in_place(view: EffectView) -> bool:
    x, y = surface.GRID.centre(*view.cell.at)
    places: list[tuple[float, float]] = [(x, y), (x, y)]
    for index, shard in enumerate(view.shards):
        angle = masks.shard_angle(view.effect_id, index)
        places.append((x + shard.distance * math.cos(angle), y + shard.distance * math.sin(angle)))
    return bool(np.allclose([(part.x, part.y) for part in _parts(view)], places))


def _parts(view: EffectView) -> tuple[Part, ...]:
    return view.core, view.ring, *view.shards


def _receipt(film: Film, index: int, report: Report) -> Iterator[str]:
    views, receipt = masks.views_in(report), report.receipt
    if receipt is None or not receipt.effect_ids:
        yield f"the pieces go with no effect. {ADVICE}"
        return
    view_hash = kit_hash("match3-effect-view", canonical_json(report.effect_views).decode())
    sorts = ([v.core for v in views], [v.ring for v in views], [s for v in views for s in v.shards])
    counts = [sum(part.alpha > 0 for part in parts) for parts in sorts]
    if (
        (receipt.transaction_id, receipt.cascade_index) != (film.told.transaction_id, index)
        or (receipt.effect_view_hash, *receipt.effect_ids)
        != (view_hash, *(v.effect_id for v in views))
        or [receipt.core_count, receipt.ring_count, receipt.shard_count] != counts
    ):
        yield f"the effects that were drawn are not this frame's. {ADVICE}"
    if receipt.context != FRESH_CONTEXT:
        yield f"the context is not the board's, or has an alpha, blend, filter or shadow. {ADVICE}"


def broken_thresholds(early: EffectView, middle: EffectView, late: EffectView) -> list[str]:
    """Of one cell's views, at +20, +80 and +150 ms."""
    views = early, middle, late
    first, last = ([shard.distance for shard in view.shards] for view in (early, late))
    if any(len(view.shards) != masks.SHARDS for view in views):
        return [f"there must be {masks.SHARDS} shards"]
    rules = {
        f"every part needs an alpha of {MIN_ALPHA} at +{timing.MIDDLE} ms": all(
            part.alpha >= MIN_ALPHA for part in _parts(middle)
        ),
        f"the core must show from +{timing.EARLY} ms, and the rest until +{timing.LATE}": all(
            part.alpha > 0 for part in (early.core, late.ring, *late.shards)
        ),
        f"the core must grow within {CORE_RADII[0]} to {CORE_RADII[1]} px": (
            CORE_RADII[0] <= early.core.radius < middle.core.radius <= CORE_RADII[1]
        ),
        f"the ring must grow by {MIN_RING_GROWTH} px, within {RING_RADII[0]} to {RING_RADII[1]}": (
            RING_RADII[0] <= early.ring.radius <= late.ring.radius - MIN_RING_GROWTH
            and late.ring.radius <= RING_RADII[1]
        ),
        f"the ring's line must be {MIN_LINE_WIDTH} px wide": all(
            view.ring.line_width >= MIN_LINE_WIDTH for view in views
        ),
        f"the shards must move out by {MIN_SHARD_GROWTH} px, each to {MIN_SHARD_TRAVEL} px": (
            np.mean(last) - np.mean(first) >= MIN_SHARD_GROWTH and min(last) >= MIN_SHARD_TRAVEL
        ),
        f"the shards need a size of {MIN_SHARD_SIZE} px at +{timing.MIDDLE} ms": all(
            shard.size >= MIN_SHARD_SIZE for shard in middle.shards
        ),
    }
    return [rule for rule, holds in rules.items() if not holds]


def _on_the_screen(film: Film, index: int, where: str) -> Found:
    recalls = []
    for offset in (timing.MIDDLE, timing.LATE):
        ms = timing.clear_at(index) + offset
        image, views = film.images[ms], masks.views_in(film.watched.looks[ms].report)
        gaps = surface.around_icons(image.shape) & ~grow(masks.covered_by(views, image.shape), 1)
        for view in views:
            burst, own = Burst(view, image, film.bodies.bare), surface.cell_window(view.cell.at)
            what = f"{where}: at +{offset} ms, the effect in {name_cell(view.cell.at)}"
            is_veiled = (
                changed_mask(image[own], film.bodies.bare[own])[gaps[own]].mean() > MAX_VEILED
            )
            if is_veiled or (burst.shortfall and burst.is_covered):
                yield occluded(what)
            elif burst.shortfall:
                yield defect(f"{what} {burst.shortfall}", film.watched.frames[ms].ref)
            recalls.append(burst.recall)
    yield measured(f"{where}: the lowest recall of {len(recalls)} is {min(recalls):.2f}.")


class Burst:
    """One cell's effect in one frame. A pixel counts if it has the part's colour and contrast."""

    def __init__(self, view: EffectView, image: Image, bare: Image) -> None:
        where, core, ring, shards = masks.masks_of(view)
        pixels, behind = image[where].astype(float), bare[where].astype(float)
        is_lit = abs(masks.luminance(pixels) - masks.luminance(behind)) >= MIN_CONTRAST
        strength, is_tinted = _blend(pixels, behind, view.ring.color)
        core_strength, is_pale = _blend(pixels, behind, view.core.color)
        is_core = is_pale & (core_strength >= MIN_CORE_STRENGTH * view.core.alpha)
        outer, drawn = (ring | shards) & ~masks.CENTRE, is_lit & is_tinted
        areas = {"ring": ring & drawn, "shards": shards & drawn}
        areas |= {"core": core & is_lit & is_core} if core.any() else {}
        self.areas = {part: int(mask.sum()) for part, mask in areas.items()}
        self.recall = float(drawn[outer].mean())
        missed = outer & ~drawn if self.recall < MIN_RECALL else (core | outer) & ~drawn & ~is_core
        self.is_covered = bool(2 * (missed & ~is_tinted).sum() > missed.sum())
        self._is_faint = bool((is_tinted & (strength > MIN_ALPHA))[outer].mean() >= MIN_RECALL)

    @property
    def shortfall(self) -> str | None:
        small = [part for part, area in self.areas.items() if area < MIN_AREA[part]]
        if self.recall >= MIN_RECALL and not small:
            return None
        figures = [f"a recall of {self.recall:.2f} (needs {MIN_RECALL})"]
        figures += [f"{self.areas[p]} px of {p} (needs {MIN_AREA[p]})" for p in small]
        faint = f"Give the palette colours whose luminance is {MIN_CONTRAST} above the shell's."
        return f"has {', '.join(figures)}. {faint if self._is_faint else ADVICE}"


def _blend(pixels: Any, behind: Any, colour: str) -> tuple[Any, Mask]:
    """How much of the colour lies over what is behind, and whether that accounts for the pixel."""
    towards = np.array(list(bytes.fromhex(colour[1:]))[::-1]) - behind
    along = ((pixels - behind) * towards).sum(axis=2) / np.maximum((towards**2).sum(axis=2), 1)
    strength = along.clip(0, 1)
    left = abs(pixels - behind - strength[..., None] * towards).max(axis=2)
    return strength, left <= MAX_OFF_COLOUR
