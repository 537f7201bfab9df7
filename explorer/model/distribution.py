"""Where the features outside a coalition come from."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.players import Players

Kind = Literal["uniform", "probabilities", "marginals", "background"]
_OF_KMEANS = "shap.kmeans rounds each column by itself, which can do that; give the table itself, or shap.sample of it"


@dataclass(frozen=True)
class Mixture:
    """Row k is drawn with probability shares[k]. It gives each variable's probability, with players independent."""

    rows: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True)
class Distribution:
    kind: Kind = "uniform"
    probabilities: tuple[float, ...] = ()
    table: EntityTable | None = None
    from_file: bool = False
    """Whether the probabilities are the weights in the model's own file."""
    of_means: bool = False
    """Whether the table's rows are clusters' means, rounded column by column, as `shap.kmeans` gives them."""

    def __post_init__(self) -> None:
        if self.kind in ("marginals", "background") and not self.table:
            raise InputError(f"the {self.kind} table is empty")
        for number, p in enumerate(self.probabilities, start=1):
            if not 0 <= p <= 1:
                raise InputError(f"probability {number} is {p:g}, which is outside [0, 1]")

    @classmethod
    def of_weights(cls, weights: tuple[float, ...]) -> Self:
        """A model's default: its own weights, or else uniform."""
        return cls("probabilities", weights, from_file=True) if weights else cls()

    @classmethod
    def of_probabilities(cls, values: Sequence[float | str]) -> Self:
        numbers = []
        for number, value in enumerate(values, start=1):
            try:
                numbers.append(float(value))
            except (TypeError, ValueError):
                raise InputError(f"probability {number} is {value!r}, which is not a number") from None
        return cls("probabilities", tuple(numbers))

    @property
    def name(self) -> str:
        if self.kind == "probabilities":
            return "the weights in the model's file" if self.from_file else "chosen probabilities"
        if self.table is None or self.kind == "uniform":
            return "uniform"
        rows = counted(int(self.table.counts.sum()), "row" if self.table.weights is None else "weighted row")
        return f"{self.kind}{' of' if self.kind == 'marginals' else ':'} {self.table.name} ({rows})"

    def restricted(self, free: Sequence[int], n_features: int) -> "Distribution":
        """Over some of the features. Probabilities may be given for those alone, or for all."""
        chosen = self.probabilities
        return replace(
            self,
            probabilities=tuple(chosen[i] for i in free) if len(chosen) == n_features else chosen,
            table=self.table and replace(self.table.bare(), bits=self.table.bits[:, list(free)]),
        )

    def detached(self) -> "Distribution":
        """With its own copy of just what it needs of a table, which the caller may then change or drop."""
        return replace(self, table=self.table and deepcopy(self.table.bare()))

    def model_to_score(self, model: Model) -> Model:
        """A cluster that no category has most of gets none. As in shap, the classifier is given that row as it is."""
        if not (self.of_means and self.table):
            return model
        lacking = {i for group in model.groups if not group.admits(self.table.bits).all() for i in group.members}
        features = [
            replace(feature, or_none=not feature.is_numeric, or_empty=feature.is_numeric) if i in lacking else feature
            for i, feature in enumerate(model.features)
        ]
        return replace(model, features=tuple(features)) if lacking else model

    def widened(self, free: Sequence[int], model: Model) -> "Distribution":
        """Over all the features, where probabilities were given for those in `free` alone. The others are uniform."""
        if not free or not len(self.probabilities) == len(free) < model.n_features:
            return self
        uniform = Distribution().mixture(Players(model.feature_names, model.groups)).rows[0, : model.n_features]
        uniform[list(free)] = self.probabilities
        return replace(self, probabilities=tuple(uniform.tolist()))

    def mixture(self, players: Players) -> Mixture:
        if self.kind == "uniform":
            row = np.full(players.n_variables, 0.5)
            for variables in players.categories:
                row[list(variables)] = 1 / len(variables)
            return Mixture(row[None], np.ones(1))
        if self.table is None or self.kind == "probabilities":
            return Mixture(players.encode(self._checked(players)[None]), np.ones(1))
        try:
            players.check(self.table.bits, f"{self.kind} row")
        except InputError as error:
            if not self.of_means:
                raise
            raise InputError(f"{error}. {_OF_KMEANS}") from None
        table = self.table.condensed()
        rows = players.encode(table.bits).astype(float)
        if self.kind == "marginals":
            return Mixture((table.masses @ rows)[None] / table.masses.sum(), np.ones(1))
        return Mixture(rows, table.shares)

    def _checked(self, players: Players) -> np.ndarray:
        row, n = np.array(self.probabilities), len(players.feature_names)
        if len(row) != n:
            raise InputError(f"{counted(len(row), 'probability', 'probabilities')} given for {counted(n, 'feature')}")
        for group in players.groups:
            total = row[list(group.members)].sum()
            if total > 1 + 1e-6 or (total < 1 - 1e-6 and not group.or_none):
                must = "at most 1" if group.or_none else "1"
                raise InputError(
                    f"the probabilities of the one-hot group {group.column!r} sum to {total:g}, not {must}"
                )
            row[list(group.members)] /= max(total, 1) if group.or_none else total
        return row
