"""From a model's features to what training sees of them, and from a trained network back to a model.

Training sees bins as a thermometer code, and the columns in the order of their names, so the order of a table's
columns does not matter. A column whose bins are automatic offers many thresholds, and keeps those that get a weight.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from explorer.model.features import Feature
from explorer.model.layers import Layer
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.tables import cells
from explorer.tables.header import Header
from explorer.training import bins
from explorer.training.examples import Examples, Input
from explorer.training.plan import Plan
from explorer.training.rules import Rule
from explorer.training.shapes import widened

_MOST_THRESHOLDS = 1024
"""That the automatic columns offer between them."""


class Coding:
    def __init__(self, plan: Plan, model: Model, header: Header, bits: np.ndarray, rows: np.ndarray) -> None:
        """`bits` are the table's under the model. Only the training `rows` of either are read."""
        self.plan, self.model = plan, model
        self._automatic = {rule.column: rule for rule in plan.rules if rule.is_automatic}
        self._values: list[np.ndarray] = []
        self._spreads: list[float] = []
        self._inputs: list[Input] = []
        self._offered: dict[str, dict[int, float]] = {}
        """For each automatic column, its thresholds by their places among the inputs."""
        features = model.features
        for name, group in groupby(name_order(features), key=lambda i: features[i].column or features[i].name):
            members = list(group)
            if features[members[0]].is_numeric:
                column = header.get(name)
                numbers = column.dates() if features[members[0]].is_date else column.numbers()
                self._add_numbers(name, numbers[rows], [features[i].above for i in members])
            else:
                self._add_categories(bits[:, members][rows])

    def _add_categories(self, one_hot: np.ndarray) -> None:
        """They count from 1, and 0 is none of them. A yes/no column has one."""
        codes = np.arange(1, one_hot.shape[1] + 1)
        self._inputs += [Input(len(self._values), code - 1, code) for code in codes.tolist()]
        self._values.append(one_hot @ codes)
        self._spreads.append(np.nan)

    def _add_numbers(self, name: str, numbers: np.ndarray, bounds: list[float | None]) -> None:
        rising = np.sort(numbers[np.isfinite(numbers)])
        cuts = [bound for bound in bounds if bound is not None]
        if name in self._automatic:
            cuts = self._thresholds_to_offer(self._automatic[name], rising) or cuts
            self._offered[name] = dict(enumerate(cuts, start=len(self._inputs)))
        self._inputs += [
            Input(len(self._values), _halfway(rising, cut), optional=name in self._automatic) for cut in cuts
        ]
        self._values.append(numbers)
        self._spreads.append(_spread(rising))

    def _thresholds_to_offer(self, rule: Rule, rising: np.ndarray) -> list[float]:
        n_bins = min(max(_MOST_THRESHOLDS // len(self._automatic), 2), bins.MAX_BINS)
        return rule.cuts_of(rising, n_bins) if len(rising) else []

    def examples(self, classes: np.ndarray, class_weights: np.ndarray) -> Examples:
        values = np.array(self._values, dtype=np.float64)
        return Examples(values, np.array(self._spreads), tuple(self._inputs), classes, class_weights)

    def decoded(self, network: Network) -> tuple[Plan, Model]:
        """For a network over the examples' inputs. A column that it ignores keeps its middle threshold."""
        first, *later = network.layers
        plan, kept = self.plan, np.ones(first.n_inputs, dtype=bool)
        for name, offered in self._offered.items():
            places = list(offered)
            used = [i for i in places if first.weights[:, i].any()] or [places[len(places) // 2]]
            kept[places] = np.isin(places, used)
            plan = plan.with_rule(self._automatic[name].cut_at([offered[i] for i in used]))
        features = plan.features()
        binned = bins.binned_groups(features)
        lowest = {group.members[0] for group in binned}
        order = np.array([i for i in name_order(features) if i not in lowest])
        coded = widened(Network((Layer(first.weights[:, kept], first.biases), *later)), order, len(features))
        return plan, replace(self.model, features=features, classifier=bins.over_bins(coded, binned))


def name_order(features: Sequence[Feature]) -> list[int]:
    keys = [(cells.name_key(f.column or f.name), f.column or "", cells.category_key(f.equals or "")) for f in features]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _halfway(rising: np.ndarray, cut: float) -> float:
    """A threshold that parts these numbers as `cut` does, and that noise crosses as easily from either side."""
    place = int(np.searchsorted(rising, cut, "right"))
    if not 0 < place < len(rising):
        return cut
    middle = float(rising[place - 1] / 2 + rising[place] / 2)
    return middle if rising[place - 1] <= middle < rising[place] else cut


def _spread(rising: np.ndarray) -> float:
    """The standard deviation, with the outermost fiftieth on each side moved in, since it may hold outliers."""
    if not len(rising):
        return 0.0
    edge = len(rising) // 50
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.clip(rising, rising[edge], rising[-1 - edge]).std(), posinf=0))
