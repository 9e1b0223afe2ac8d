"""Lays out a plugin's plot for the evidence page."""

from typing import NamedTuple

from playwitness.hookspecs import Plot

WIDTH, HEIGHT = 900, 200
MAX_POINTS = 1500
"""For one line. More than the page can show, and a bound on its size."""


class Drawn(NamedTuple):
    lines: dict[str, str]
    """SVG points, by name."""
    marks: list[tuple[float, str]]
    x_range: tuple[float, float]
    y_range: tuple[float, float]


def drawn(plot: Plot) -> Drawn:
    points = [point for line in plot.series.values() for point in line] or [(0, 0)]
    xs, ys = [x for x, _ in points], [y for _, y in points]
    left, right, low, high = min(xs), max(xs), min(ys), max(ys)

    def across(x: float) -> float:
        return round((x - left) / (right - left or 1) * WIDTH, 1)

    def down(y: float) -> float:
        return round((high - y) / (high - low or 1) * HEIGHT, 1)

    lines = {
        name: " ".join(f"{across(x)},{down(y)}" for x, y in line[:: len(line) // MAX_POINTS + 1])
        for name, line in plot.series.items()
    }
    marks = [(across(x), label) for x, label in plot.marks if left <= x <= right]
    return Drawn(lines, marks, (left, right), (low, high))
