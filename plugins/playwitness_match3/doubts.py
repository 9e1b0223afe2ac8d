"""Second opinions on a sorting. Classes that change when the comparison does are not trusted."""

from dataclasses import replace
from typing import Any

import numpy as np

from playwitness_match3.classes import Sorting, classes_within
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid
from playwitness_match3.likeness import Model, Tolerance, between
from playwitness_match3.looks import HEART_RADIUS, Looks
from playwitness_match3.solver import Classes, runs


def look_alikes(looks: Looks, sorting: Sorting, labels: Any, grid: Grid) -> set[int]:
    """The classes that may be parts of one kind, or may hold two."""
    second_opinion = _unlike_silhouettes if sorting.by_shape else _joined_when_laxer
    doubted = sorting.near | second_opinion(looks, sorting)
    first = labels[: grid.rows * grid.columns].reshape(grid.rows, grid.columns)
    return doubted if sorting.strict else doubted | _crowded(first)


def _joined_when_laxer(looks: Looks, sorting: Sorting) -> set[int]:
    """A pixel's slip, or the scenery around the pieces, may be all that parts two classes."""
    tolerance = sorting.tolerance
    radius = HEART_RADIUS if tolerance.backdrop else tolerance.radius
    lax = replace(tolerance, slip=max(tolerance.slip, 1.0), radius=radius)
    models = [Model(looks, each, lax) for each in sorting.models]
    return classes_within(between(models, looks, sorting.models), CONFIG.same / 2)


def _unlike_silhouettes(looks: Looks, sorting: Sorting) -> set[int]:
    """With no backdrop to excuse a difference, each cell must still be nearest to its class."""
    shapes, sorted_cells = looks.silhouettes(sorting.models), np.flatnonzero(sorting.labels >= 0)
    models = [Model(shapes, each, Tolerance(1, 0, tint=False)) for each in sorting.models]
    apart, labels = between(models, shapes, sorted_cells), sorting.labels[sorted_cells]
    own = apart[labels, np.arange(len(labels))]
    loose = (own > CONFIG.same_silhouette) | (own > apart.min(axis=0) + CONFIG.same)
    joined = classes_within(between(models, shapes, sorting.models), CONFIG.distinct)
    return joined | set(labels[loose].tolist())


def _crowded(labels: Any) -> set[int]:
    """A lax comparison can join two kinds. The class is then large, and has runs."""
    board: Classes = [[str(n) if n >= 0 else None for n in row] for row in labels.tolist()]
    sizes = np.bincount(labels[labels >= 0])
    others = (sizes.sum() - sizes) / max(int(np.count_nonzero(sizes)) - 1, 1)
    in_runs = {int(run.class_id) for run in runs(board)}
    return {n for n in in_runs if sizes[n] > CONFIG.crowded_share * others[n]}
