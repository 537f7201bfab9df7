"""A classifier, with all that is known about its features and classes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted, located
from explorer.model.classifier import Classifier
from explorer.model.entities import EntityTable
from explorer.model.features import Feature, Group, Target, check_features, one_hot_groups, unnamed
from explorer.model.network import Network


@dataclass(frozen=True, repr=False)
class Model:
    """A classifier with the names of its features and classes, as `load`, `train` and the `from_…` functions give it.

    It never changes. `predict` gives its classes, and an `Explainer` its scores.
    """

    name: str
    """For titles and messages."""
    classifier: Classifier
    """A network, a formula, a CNF or a circuit."""
    features: tuple[Feature, ...]
    """Each has a `name`, and perhaps the rule by which it is made from a raw `column`."""
    classes: tuple[str, ...] = ()
    """The classes' names, if they have any."""
    description: str = ""
    """What the model is. A trained one has its accuracy here."""
    target: Target | None = None
    """The raw column with the true class, if that is known."""
    grid: tuple[int, int] | None = None
    """Rows and columns, where the features are the pixels of a picture, row by row."""
    entities: EntityTable | None = None
    """The model's own table, if it has one. It can be explained or be a background, and `bits` has its rows."""
    notes: tuple[str, ...] = ()
    """What an importer assumed or noticed, which users should see."""
    weights: tuple[float, ...] = ()
    """Each feature's probability of being 1, where the model's file brings its own distribution."""
    colour: tuple[int, ...] = ()
    """Where the features are a picture with several channels, its shape: channels first or last, whichever is less."""

    def __post_init__(self) -> None:
        n = self.classifier.n_features
        budget.at_most(n, budget.MAX_FEATURES, "features")
        if len(self.features) != n:
            raise InputError(f"{counted(len(self.features), 'feature')} named, but the classifier has {n}")
        check_features(self.features)
        if self.classes and len(self.classes) != self.n_classes:
            raise InputError(f"'classes' has {counted(len(self.classes), 'name')} for {self.n_classes} classes")
        if self.weights and len(self.weights) != n:
            raise InputError(f"'weights' must have a probability for each of {counted(n, 'feature')}")
        if self.grid and (min(self.grid) < 1 or self.grid[0] * self.grid[1] != n):
            raise InputError(f"a grid of {self.grid[0]}×{self.grid[1]} does not hold {counted(n, 'feature')}")
        if self.colour and (len(self.colour) != 3 or min(self.colour) < 1 or math.prod(self.colour) != n):
            raise InputError(f"'colour' must be three sizes whose product is the {counted(n, 'feature')}")

    def __repr__(self) -> str:
        form = self.classifier.enters_at.replace("numbers", "network on real numbers")
        if self.network:
            form = f"{'-'.join(map(str, self.network.shape))} network"
        return f"<Model {self.name[:60]!r}: {form}, {counted(self.n_features, 'feature')}, {self.n_classes} classes>"

    @classmethod
    def of(cls, classifier: Classifier, name: str = "Untitled", notes: Sequence[str] = ()) -> "Model":
        """With the features x1, x2, …."""
        return cls(name, classifier, unnamed(classifier.n_features), notes=tuple(notes))

    @property
    def n_features(self) -> int:
        """How many values an entity has."""
        return len(self.features)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """In the order of an entity's values."""
        return tuple(feature.name for feature in self.features)

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """The one-hot groups, each with its `column` and its `members`."""
        return one_hot_groups(self.features)

    @property
    def network(self) -> Network | None:
        """The classifier, if it is a binary network. Its `layers` have fixed `weights`, `thresholds` and `biases`."""
        return self.classifier if isinstance(self.classifier, Network) else None

    @property
    def takes_bits(self) -> bool:
        """Otherwise its entities are rows of real numbers, and it has a circuit only between two of them."""
        return self.classifier.enters_at != "numbers"

    @property
    def value_type(self) -> type:
        """Of the arrays that hold its entities."""
        return np.uint8 if self.takes_bits else np.float64

    @property
    def n_classes(self) -> int:
        """A classifier with one output has two."""
        return max(2, self.classifier.n_outputs)

    def predict(self, entities: Any) -> np.ndarray:
        """Each entity's class, counted from 0. `classes` has their names.

        The entities are an array of rows or of pictures, a DataFrame with the features or the raw columns, a table's
        path or `model.entities`. One row, picture or dict gives an array of one class.
        """
        from explorer.tables.arguments import entity_table

        return self.classifier.predict(entity_table(entities, self).bits).astype(np.int64)

    def class_name(self, k: int) -> str:
        """The name of class k, or "class k" if the classes have none."""
        return self.classes[k] if self.classes else f"class {k}"

    def explained_name(self, k: int, model_output: str = "label") -> str:
        """The class that is explained, unless it is simply the label 1 of two classes."""
        return self.class_name(k) if self.n_classes > 2 or k != 1 or model_output == "score" else ""

    def check_class(self, k: int | str | None) -> int:
        """The number of a class that is given by its number or its name. Of two classes, the default is 1."""
        if isinstance(k, str) and k in (names := [self.class_name(j) for j in range(self.n_classes)]):
            return names.index(k)
        if k is None and self.n_classes == 2:
            return 1
        if k is None or k not in range(self.n_classes):
            listing = ", ".join(f"{j} ({self.classes[j]})" if self.classes else str(j) for j in range(self.n_classes))
            cause = f"there is no class {k!r}"
            if k is None:
                cause = "choose the class to explain with --class, or class_index in Python"
            raise InputError(f"{self.name}: {cause}; the classes are {listing}")
        return int(k)

    def for_class(self, k: int | str | None) -> Classifier:
        """The Boolean classifier whose label is 1 for class k."""
        k = self.check_class(k)
        with located(self.name):
            return self.classifier.for_class(k)

    def on_grid(self, grid: Sequence[int] | None) -> "Model":
        """With its features as a picture of that many rows and columns, if any are given."""
        if grid is None:
            return self
        if np.shape(grid) != (2,) or not all(isinstance(side, Integral) for side in grid):
            raise InputError(f"a grid is the picture's rows and columns, such as (14, 14), not {grid!r}")
        return replace(self, grid=(int(grid[0]), int(grid[1])))

    def renamed(self, names: Sequence[str]) -> "Model":
        """A copy whose features have these names."""
        if len(names) != self.n_features:
            raise InputError(f"{counted(len(names), 'name')} given for {counted(self.n_features, 'feature')}")
        return replace(self, features=tuple(map(_renamed, self.features, names)))

    def indices(self, names: Sequence[str]) -> list[int]:
        """The features with these names. A raw column's name stands for all the features that are made from it."""
        names = [names] if isinstance(names, str) else list(names)
        known: dict[str, tuple[int, ...]] = {}
        for i, feature in enumerate(self.features):
            if feature.column is not None:
                known[feature.column] = (*known.get(feature.column, ()), i)
        known |= {" ".join(name.split()): (i,) for i, name in enumerate(self.feature_names)}
        known |= {name: (i,) for i, name in enumerate(self.feature_names)}
        for name in names:
            if name not in known:
                shown = ", ".join(self.feature_names[:20]) + (", …" if self.n_features > 20 else "")
                raise InputError(f"no feature is named {name!r}; the features are {shown}")
        return list(dict.fromkeys(i for name in names for i in known[name]))

    def with_whole_groups(self, features: Sequence[int]) -> tuple[int, ...]:
        """These features, and the other members of their one-hot groups."""
        touched = [group for group in self.groups if not set(group.members).isdisjoint(features)]
        return tuple(dict.fromkeys([*features, *(i for group in touched for i in group.members)]))


def check_model(model: object, taker: str) -> None:
    """For Python's callers, who may pass a path or a framework's own model."""
    if not isinstance(model, Model):
        raise InputError(f"{taker} takes a model, such as one from explorer.load() or explorer.from_arrays()")


def _renamed(feature: Feature, name: str) -> Feature:
    """An imported network's rule, such as 'x1 ≥ 40', is on a column that had no name. That column takes the name."""
    if feature.column and name != feature.name and re.fullmatch(r"x\d+ [≥>] \S+", feature.name):
        return replace(feature, name=name + feature.name.removeprefix(feature.column), column=name)
    return replace(feature, name=name)
