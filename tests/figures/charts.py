"""Each chart, filled from the examples."""

from functools import cache

import numpy as np

from explorer import Explainer, load
from explorer.figures.beeswarm import Swarm, beeswarm
from explorer.figures.curve import curve
from explorer.figures.interactions import matrix
from explorer.figures.network.figure import layers
from explorer.figures.network.state import NetworkState
from explorer.figures.pixels import Pixels, heat_map, pad
from explorer.figures.reasons import Family, reasons_table
from explorer.figures.scene import Figure
from explorer.figures.scores import Bars, Score, bars, scores_of
from explorer.figures.shares import Row, shares
from explorer.figures.tally import tally
from explorer.figures.telling import Telling, telling
from explorer.figures.truth_table import truth_table
from explorer.model.entities import random_entities
from explorer.model.model import Model

HOUSING_ROWS = np.array([[*np.eye(5)[k % 5], *map(int, f"{37 * k % 256:08b}")] for k in range(120)], dtype=np.uint8)


def state_of(model, **options):
    model = model if isinstance(model, Model) else Model.of(model)
    entity = tuple(random_entities(model.n_features, 1)[0].tolist())
    return NetworkState(model.network, model.feature_names, **{"entity": entity} | options)


@cache
def housing():
    explainer = Explainer(load("housing"))
    return explainer, explainer(HOUSING_ROWS)


def housing_bars(row=0, **options):
    explainer, found = housing()
    return Bars(scores_of(found[row : row + 1], explainer.players), float(found.base_values[row]), **options)


def housing_swarm():
    explainer, found = housing()
    return Swarm(found, explainer.players, np.arange(1, 121), np.arange(120))


def ring(side):
    rows, columns = np.indices((side, side)) - side / 2
    entity = (abs(np.hypot(rows, columns) - side / 3) < side / 9).ravel().astype(int).tolist()
    pixels = Pixels((side, side), [f"p{i}" for i in range(side**2)], entity, {"p9"})
    scores = (np.sin(rows / 2) * np.cos(columns / 3) / 50).ravel().tolist()
    return pixels, tuple(Score(*row, error=0.001) for row in zip(pixels.names, map(str, entity), scores, strict=True))


def influence():
    names = housing()[0].players.names
    return [Row(name, (0.4 / (k + 1) ** 4,), name, "↕ both") for k, name in enumerate(names)]


CHARTS = {
    "paper": lambda: Figure(layers, state_of(load("paper"))),
    "paper, edited": lambda: Figure(layers, state_of(load("paper"), editing=True)),
    "housing": lambda: Figure(layers, state_of(load("housing"))),
    "housing as matrices": lambda: Figure(layers, state_of(load("housing"), as_matrices=True)),
    "mnist": lambda: Figure(layers, state_of(load("mnist"))),
    "bars": lambda: Figure(bars, housing_bars(3, marked={"households > 500"})),
    "waterfall": lambda: Figure(bars, housing_bars(3, waterfall=True, by_size=True)),
    "estimates": lambda: Figure(bars, Bars(ring(28)[1], by_size=True)),
    "beeswarm": lambda: Figure(beeswarm, housing_swarm(), (), 3),
    "pad": lambda: Figure(pad, ring(28)[0]),
    "heat map": lambda: Figure(heat_map, *ring(14)),
    "interactions": lambda: Figure(
        matrix, housing()[0].players.names, housing()[0].interactions(HOUSING_ROWS[3:4])[0], {"households > 500"}
    ),
    "influence": lambda: Figure(shares, influence(), ()),
    "flips": lambda: Figure(shares, [Row("1 flip", (0.6, 0.5), ""), Row("2 flips", (None, 0.0001), "")], ()),
    "truth table": lambda: Figure(truth_table, ["x1", "x2", "x3", "x4"], [0, 1, 1, 0] * 4, 5),
    "curve": lambda: Figure(curve, "Size of the SDD", [k * (700 - k) // 90 for k in range(700)], 500, "clauses"),
}


def told(count):
    rows = housing_bars(3).scores
    return Telling(rows, tuple(np.linspace(0.4, 1, 10)[: count + 1]), "“above mean price”")


def reasons():
    names = housing()[0].players.names
    sets = tuple(tuple(names[k % 9 :: 1 + k // 9]) for k in range(30))
    families = [Family("Keep these, and the label stays", "sufficient reason", 10**20, sets, "Enough:")] * 2
    return {name: f"{name} = 1" for name in names}, dict.fromkeys(names, "necessary"), families, ()


STEPS = np.sin(np.arange(450).reshape(50, 9)) / 3
WIDE_CHARTS = {
    "nothing told": lambda: Figure(telling, told(0), STEPS[:0], 0),
    "many orders": lambda: Figure(telling, told(9), STEPS, 20),
    "one order": lambda: Figure(telling, told(4), None, 0),
    "reasons": lambda: Figure(reasons_table, *reasons()),
    "tally": lambda: Figure(tally, [49, 24, 1207], [("49", "with “above mean price”"), ("1,000,000", "with others")]),
}
"""These have a whole page."""
