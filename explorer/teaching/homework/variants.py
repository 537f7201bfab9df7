"""A different network and entity for each student, with everything that the key needs in fractions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer import budget
from explorer.errors import LimitError, counted
from explorer.logic.options import Options
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable, all_entities
from explorer.model.features import unnamed
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.teaching.homework.plan import Plan
from explorer.teaching.scores import Coalition, coalition_rows, coalition_values

PATIENCE = 4000
"""After this many draws in a row that are of no use, the shape is taken to have no more functions."""
SPARE_ELEMENTS = 2
"""By how much an SDD may differ from the usual size."""


@dataclass(frozen=True, eq=False)
class Variant:
    number: int
    pipeline: Pipeline
    entity: np.ndarray

    @classmethod
    def of(cls, number: int, network: Network, entity: np.ndarray) -> "Variant":
        return cls(number, _pipeline(network), entity)

    @property
    def names(self) -> Sequence[str]:
        return self.pipeline.players.feature_names

    @property
    def label(self) -> int:
        return int(self.pipeline.classifier.predict(self.entity[None])[0])

    @property
    def model(self) -> Model:
        """It opens on the sheet's entity."""
        table = EntityTable("the sheet's entity", self.entity[None], np.ones(1, dtype=np.int64))
        return Model(f"Variant {self.number}", self.pipeline.network, unnamed(len(self.names)), entities=table)

    @cached_property
    def truth_table(self) -> np.ndarray:
        """A row for each entity, with its features and then every neuron's output."""
        columns = [all_entities(len(self.names))]
        for layer in self.pipeline.network.layers:
            columns.append(layer.fires(columns[-1]))
        return np.hstack(columns).astype(np.uint8)

    @cached_property
    def values(self) -> dict[Coalition, Fraction]:
        """v(S) under the uniform distribution."""
        return coalition_values(self.pipeline, self.entity, Distribution())

    @cached_property
    def scores(self) -> list[Fraction]:
        rows = (coalition_rows(self.values, feature) for feature in range(len(self.names)))
        return [sum((row.term for row in each), Fraction(0)) for each in rows]

    @property
    def subject(self) -> int:
        """The feature whose γ and δ are asked."""
        return (self.number - 1) % len(self.names)


def variants(plan: Plan) -> Iterator[Variant]:
    """A larger count gives the same variants first, so a late student can be added."""
    rng, seen = np.random.default_rng(plan.seed), set[bytes]()
    for number in range(1, plan.count + 1):
        budget.tick("Drawing the variants", (number - 1) / plan.count)
        draws = (_draw(number, plan.shape, rng, seen) for _ in range(PATIENCE))
        variant = next(filter(None, draws), None)
        if variant is None:
            shape = "-".join(map(str, plan.shape))
            raise LimitError(
                f"only {counted(number - 1, 'different function')} fit for homework turned up among {shape} "
                "networks; ask for fewer, or choose another shape"
            )
        yield variant


def _draw(number: int, shape: Sequence[int], rng: np.random.Generator, seen: set[bytes]) -> Variant | None:
    network, entities = _random_network(shape, rng), all_entities(shape[0])
    labels = network.predict(entities)
    if labels.tobytes() in seen or not _is_interesting(labels, shape[0]) or not _neurons_differ(network, entities):
        return None
    seen.add(labels.tobytes())
    pipeline = _pipeline(network)
    clauses, elements = usual_size(shape)
    if abs(pipeline.sdd.size - elements) > SPARE_ELEMENTS or len(pipeline.cnf) != clauses:
        return None
    candidates = (Variant(number, pipeline, entity) for entity in rng.permutation(entities))
    return next((each for each in candidates if all(each.scores) and len(set(each.scores)) > 1), None)


def _pipeline(network: Network) -> Pipeline:
    return Pipeline(network, Options(order=tuple(range(network.n_features))))


def usual_size(shape: Sequence[int]) -> tuple[int, int]:
    """The clauses of every variant's CNF, and about the elements of its SDD, so that all are equally hard.

    These are among the commonest sizes, which leaves many functions to choose from, and they fit on paper.
    """
    n, has_hidden_layer = shape[0], len(shape) > 2
    return 2 if n == 3 and has_hidden_layer else n, 4 * n - 6


def _random_network(shape: Sequence[int], rng: np.random.Generator) -> Network:
    """Weights of ±1, as in the paper. No neuron is constant, and biases end in .5, so that no sum is ever 0."""
    layers = []
    for inputs, width in pairwise(shape):
        weights = rng.choice([-1, 1], size=(width, inputs))
        d = 1 + rng.binomial(inputs - 1, 0.5, size=width)
        biases = inputs - 2 * d + rng.choice([0.5, 1.5], size=width)
        layers.append((weights.tolist(), biases.tolist()))
    return Network.from_real(layers)


def _is_interesting(labels: np.ndarray, n_features: int) -> bool:
    """Every feature matters, and the function is more than one clause or one term."""
    cube = labels.reshape((2,) * n_features)
    all_matter = all((cube != np.flip(cube, feature)).any() for feature in range(n_features))
    return all_matter and 2 <= labels.sum() <= len(labels) - 2


def _neurons_differ(network: Network, entities: np.ndarray) -> bool:
    """No hidden neuron is constant, or equal or opposite to another of its layer."""
    bits = entities
    for layer in network.layers[:-1]:
        bits = layer.fires(bits)
        changes = {(column ^ column[0]).tobytes() for column in bits.T if column.any() and not column.all()}
        if len(changes) < len(layer):
            return False
    return True
