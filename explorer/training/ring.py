"""A built-in table, to watch training without a file. No straight line parts its classes."""

import numpy as np

from explorer.tables.table import Table

TARGET = "place"
_ROWS, _RADIUS = 1000, 0.8
ABOUT = f"Random points from -1 to 1. Which of them lie inside a ring of radius {_RADIUS}?"


def table() -> Table:
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, _ROWS)).round(2)
    return Table.of({"x": x, "y": y, TARGET: np.where(np.hypot(x, y) < _RADIUS, "inside", "outside")}, "Ring")
