"""The pipeline as Python and the commands evaluate it: at once, in this process."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.errors import InputError
from explorer.evaluation import checks
from explorer.logic import equivalence
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.gates import Gates
from explorer.logic.options import Options
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.distribution import Mixture
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.runtime.evaluator import Evaluator
from explorer.runtime.graph import Node
from explorer.shap.game import Scores
from explorer.shap.methods import Scorer


def _built(node: Node[Any]) -> Any:
    return property(lambda self: self.value(node))


class Pipeline(Evaluator):
    """The arrows for one Boolean classifier, evaluated in this process. Each is built when it is first asked for."""

    def __init__(
        self,
        classifier: Classifier,
        options: Options | None = None,
        players: Players | None = None,
        given: Mapping[Node[Any], Any] | None = None,
    ) -> None:
        """`given` has the values of stages that are known already, for a game without groups."""
        self.classifier, self.options = classifier, options or Options()
        self.players = players or Players(tuple(f"x{i + 1}" for i in range(classifier.n_features)))
        if self.options.order is not None and sorted(self.options.order) != list(range(classifier.n_features)):
            raise InputError("the order must list every feature once")
        self._scorers: dict[str, Scorer] = {}
        settings: dict[Node[Any], Any] = {
            pipeline.classifier: classifier,
            pipeline.options: self.options,
            pipeline.players: self.players,
        }
        super().__init__({**settings, **(given or {})})

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle keeps what the methods score with. Other stages are built again when they are asked for."""
        return Pipeline, (self.classifier, self.options, self.players), {"_scorers": self._scorers}

    @classmethod
    def of(
        cls, model: Model, class_index: int | None = None, options: Options | None = None, groups: bool = False
    ) -> "Pipeline":
        return cls(model.for_class(class_index), options, Players(model.feature_names, model.groups if groups else ()))

    def focused(self, free: Sequence[int], entity: np.ndarray) -> "Pipeline":
        """The smaller game over the features in `free`, with the others held at the entity's values."""
        smaller = self.classifier.focused(free, entity)
        return Pipeline(smaller, self.options.restricted(free), self.players.restricted(free))

    order: tuple[int, ...] = _built(pipeline.order)
    network: Network = _built(pipeline.network)
    formula: Gates = _built(pipeline.formula)
    cnf: Cnf = _built(pipeline.cnf)
    sdd_from_cnf: Sdd = _built(pipeline.sdd_from_cnf)
    sdd_from_network: Sdd = _built(pipeline.sdd_from_network)
    sdd: Sdd = _built(pipeline.sdd)
    models: int = _built(pipeline.models)
    circuit: Circuit = _built(pipeline.circuit)
    seconds: dict[str, float] = _built(checks.seconds)

    def check(self) -> equivalence.Equivalence:
        return self.value(checks.check)

    def prepare(self, name: str = "circuit") -> Scorer:
        """Build what the method of that name scores with."""
        if name not in self._scorers:
            self._scorers[name] = self.value(pipeline.scorer.given({pipeline.method: name}))
        return self._scorers[name]

    def score(self, entities: np.ndarray, mixture: Mixture, method: str = "circuit", index: str = "shap") -> Scores:
        return self.prepare(method).score(entities, mixture, index)
