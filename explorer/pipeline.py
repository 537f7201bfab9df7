"""network → formula → CNF → SDD → circuit → Shap. Each stage is built when it is first asked for."""

import copy
import gc
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.logic import cover, equivalence
from explorer.logic.circuit import Circuit, circuit_of
from explorer.logic.formula import formula_of
from explorer.logic.gates import Gates
from explorer.logic.order import default_order
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import KINDS
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution, Mixture
from explorer.model.entities import distinct
from explorer.model.model import Classifier, Model
from explorer.model.network import NARROW_REACH, Network
from explorer.model.players import Players
from explorer.shap import black_box, gamma_delta
from explorer.shap.game import INDICES, Scores
from explorer.shap.reasons import Reasons, Rivals, reasons

ROUTES = ("direct", "cnf")
METHODS = ("circuit", "gamma-delta", "network-black-box", "circuit-black-box")
T = TypeVar("T")


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"there is no {what} {value!r}; choose one of {', '.join(choices)}")


@dataclass(frozen=True)
class Options:
    route: str = "direct"
    vtree: str = "right-linear"
    order: tuple[int, ...] | None = None
    """The features from left to right, or None for a good order."""

    def __post_init__(self) -> None:
        check_choice("route", self.route, ROUTES)
        check_choice("vtree", self.vtree, KINDS)

    @classmethod
    def named(cls, model: Model, route: str, vtree: str, order: Sequence[str] | None) -> "Options":
        """With the order as feature names."""
        return cls(
            route, vtree.replace("minimized", "minimised"), None if order is None else tuple(model.indices(order))
        )


class stage(Generic[T]):
    """A property that is built once, and timed apart from the stages that it uses."""

    def __init__(self, build: Callable[["Pipeline"], T]) -> None:
        self.build, self.name, self.__doc__ = build, build.__name__, build.__doc__

    def __get__(self, pipeline: "Pipeline", owner: type) -> T:
        if self.name not in pipeline.results:
            start = time.perf_counter() - sum(pipeline.seconds.values())
            pipeline.results[self.name] = self.build(pipeline)
            pipeline.seconds[self.name] = time.perf_counter() - sum(pipeline.seconds.values()) - start
        return pipeline.results[self.name]


class Pipeline:
    """One Boolean classifier's way to its circuit. It pickles, with the stages built so far."""

    def __init__(self, classifier: Classifier, options: Options | None = None, players: Players | None = None) -> None:
        self.classifier = classifier
        self.options = (
            replace(options or Options(), route="cnf") if isinstance(classifier, Cnf) else options or Options()
        )
        self.players = players or Players(tuple(f"x{i + 1}" for i in range(classifier.n_features)))
        self.order = self.options.order or default_order(classifier)
        if sorted(self.order) != list(range(classifier.n_features)):
            raise InputError("the order must list every feature once")
        self.class_name = ""
        """What label 1 means, where that is not simply the second of two classes."""
        self.results: dict[str, Any] = {}
        self.seconds: dict[str, float] = {}

    @classmethod
    def of(
        cls,
        model: Model,
        class_index: int | None = None,
        options: Options | None = None,
        groups: bool = False,
    ) -> "Pipeline":
        k, players = model.check_class(class_index), Players(model.feature_names, model.groups if groups else ())
        pipeline = cls(model.for_class(k), options, players)
        pipeline.class_name = model.class_name(k) if model.n_classes > 2 or k != 1 else ""
        return pipeline

    def having(self, players: Players | None = None, **results: Any) -> "Pipeline":
        """A copy with just these stages built, to send to another process."""
        twin = copy.copy(self)
        twin.players, twin.results, twin.seconds = players or self.players, results, {}
        return twin

    def focused(self, free: Sequence[int], entity: np.ndarray) -> "Pipeline":
        """The smaller game over the features in `free`, with the others held at the entity's values."""
        order = self.options.order and tuple(free.index(i) for i in self.order if i in free)
        options = replace(self.options, order=order)
        smaller = Pipeline(self.classifier.focused(free, entity), options, self.players.restricted(free))
        smaller.class_name = self.class_name
        return smaller

    @property
    def network(self) -> Network:
        if isinstance(self.classifier, Cnf):
            raise InputError("a DIMACS model has no network behind it")
        return self.classifier

    @property
    def _first_vtree(self) -> str:
        return "right-linear" if self.options.vtree == "minimised" else self.options.vtree

    # The paper's route.

    @stage
    def formula(self) -> Gates:
        return formula_of(self.network)

    @stage
    def cnf(self) -> Cnf:
        return cover.simplify(self.classifier) if isinstance(self.classifier, Cnf) else cover.cnf_of(self.formula)

    @stage
    def sdd_from_cnf(self) -> Sdd:
        from explorer.logic import apply

        return apply.compile_cnf(self.cnf, self._first_vtree, self.order)

    # The direct route.

    @stage
    def right_linear(self) -> Sdd:
        from explorer.logic import direct

        return direct.compile_network(self.network, self.order)

    @stage
    def sdd_from_network(self) -> Sdd:
        if self._first_vtree == "right-linear":
            return self.right_linear
        from explorer.logic import apply

        return apply.on_vtree(self.right_linear, self._first_vtree, self.order)

    # Where the routes meet.

    @stage
    def sdd(self) -> Sdd:
        sdd = self.sdd_from_cnf if self.options.route == "cnf" else self.sdd_from_network
        if self.options.vtree != "minimised":
            return sdd
        from explorer.logic import apply

        return apply.minimised(sdd)

    @stage
    def circuit(self) -> Circuit:
        return circuit_of(self.sdd)

    @stage
    def models(self) -> int:
        return self.sdd.model_count()

    def check(self) -> equivalence.Equivalence:
        """Compare the stages built so far with the classifier, and the two routes with each other."""
        names = {"formula": "formula", "cnf": "CNF", "sdd": "SDD", "circuit": "circuit"}
        stages = {name: self.results[key] for key, name in names.items() if key in self.results}
        both = {"sdd_from_cnf", "sdd_from_network"} <= self.results.keys()
        return equivalence.check(
            self.classifier, stages, self.sdd_from_cnf.same_as(self.sdd_from_network) if both else None
        )

    # One-hot groups as players: the classifier, conjoined with "exactly one category".

    @stage
    def possible_ones(self) -> "Pipeline":
        return self._constrained(1)

    @stage
    def possible_zeros(self) -> "Pipeline":
        return self._constrained(0)

    def _constrained(self, label: int) -> "Pipeline":
        # A group's variables stay together, so that few groups are half decided at once.
        group_of = {i: variables for variables in self.players.categories for i in variables}
        order = tuple(dict.fromkeys(j for i in self.order for j in group_of.get(i, (i,))))
        network = self.players.constrain(self.network.for_class(label))
        constrained = Pipeline(network, replace(self.options, order=order))
        constrained.prepare("circuit")
        return constrained

    @property
    def game(self) -> "Pipeline":
        """The pipeline that the open box scores."""
        return self.possible_ones if self.players.groups else self

    # Scores, and the other questions.

    def prepare(self, method: str) -> Any:
        """Build and return what the method scores with."""
        check_choice("method", method, METHODS)
        if method.endswith("black-box"):
            black_box.reserve_table(self.players)
            return self.classifier if method == "network-black-box" else self.circuit
        return self.game.sdd if method == "circuit" else self.game.circuit

    def score(self, entities: np.ndarray, mixture: Mixture, method: str = "circuit", index: str = "shap") -> Scores:
        check_choice("index", index, INDICES)
        built, entities = self.prepare(method), self.players.encode(entities)
        if method == "circuit":
            from explorer.shap import gradient

            return gradient.scores(built, self.players, entities, mixture, index)
        if method == "gamma-delta":
            return gamma_delta.scores(built, self.players, entities, mixture, index)
        return black_box.scores(built.predict, self.players, entities, mixture, index)

    def interactions(self, entities: np.ndarray, mixture: Mixture) -> np.ndarray:
        """A matrix of Shap interaction values per entity."""
        from explorer.shap import gradient

        n = len(self.players)
        budget.reserve(8 * n * (len(entities) * n + 8 * self.players.n_variables), "the interaction values")
        sdd, result = self.game.sdd, np.empty((len(entities), n, n))
        for start in range(0, len(entities), step := max(1, 2**20 // (n * mixture.rows.size))):
            with budget.part(start / len(entities), min(1, (start + step) / len(entities))):
                batch = self.players.encode(entities[start : start + step])
                result[start : start + step] = gradient.interactions(sdd, self.players, batch, mixture)
        return result

    def reasons(self, entities: np.ndarray) -> list[Reasons]:
        rows, places = distinct(entities)
        labels = self.classifier.predict(rows)
        found: dict[int, Reasons] = {}
        for label in np.unique(labels).tolist():
            some = np.flatnonzero(labels == label)
            rivals, encoded = self._rivals(label), self.players.encode(rows[some])
            found.update(zip(some.tolist(), reasons(rivals, self.players, encoded), strict=True))
        return [found[place] for place in places.tolist()]

    def _rivals(self, label: int) -> Rivals:
        """The possible entities that don't have this label."""
        if self.players.groups:
            return Rivals((self.possible_zeros if label else self.possible_ones).sdd)
        return Rivals(self.sdd, negated=bool(label))

    def warm_up(self) -> None:
        """Load the kernels that compile this classifier. Large weights have their own."""
        layers = self.classifier.layers if isinstance(self.classifier, Network) else ()
        largest = max((int(layer.reach.max()) for layer in layers), default=0)
        warm_up(*["cnf"] * (self.options.route == "cnf"), weight=2**20 if largest >= NARROW_REACH else 1)

    def attempt(self, name: str) -> Any:
        """A stage's result, or None if it is past a limit."""
        try:
            return getattr(self, name)
        except LimitError:
            return None


@cache
def warm_up(*methods: str, weight: int = 1) -> None:
    """Load the compilers' kernels and these methods', so that times measured afterwards leave that out."""
    with budget.within(budget.Budget()):
        pipeline = Pipeline(Network.random((2, 2, 1)))
        for method in methods:
            if method == "cnf":
                Pipeline(pipeline.cnf).prepare("circuit")
            else:
                pipeline.score(np.zeros((1, 2), np.uint8), Distribution().mixture(pipeline.players), method)
        for n in (2, 40):  # one is tabulated and one is swept
            Pipeline(Network.from_real([([[weight] + [1] * (n - 1)], [0])])).prepare("circuit")
    gc.freeze()  # or a full collection of numba's many objects could land in a measurement
