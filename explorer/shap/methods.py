"""The ways to score, behind one interface."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, check_choice
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.shap import black_box, gamma_delta, sampling
from explorer.shap.definition import INDICES, Scores

METHODS = ("circuit", "gamma-delta", "network-black-box", "circuit-black-box")
"""The exact ones."""
SAMPLING = "sampling"
WAY_OUT = 'Scores can still be estimated, with --method sampling (method="sampling" in Python)'


def effort_for(method: str, seconds: float | None, samples: int | None, seed: int | None) -> sampling.Effort:
    if method != SAMPLING and (seconds, samples, seed) != (None, None, None):
        raise InputError(f"seconds, samples and seed are for the method {SAMPLING!r}, not for {method!r}")
    return sampling.Effort(seconds, samples, 0 if seed is None else seed)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A method, with all that it needs to score any entity."""

    method: str
    subject: Any
    """What the method reads: an SDD, a circuit, a `NeuronSum` or the classifier."""
    classifier: Classifier | ClassScore
    players: Players
    effort: sampling.Effort = field(default_factory=sampling.Effort)
    """Only `sampling` reads it."""

    @property
    def estimates(self) -> bool:
        return self.method == SAMPLING

    def for_share(self, share: float) -> "Scorer":
        return self if self.effort.seconds is None else replace(self, effort=self.effort.for_share(share))

    def score(self, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Scores:
        check_choice("index", index, INDICES)
        entities = self.players.encode(entities)
        if self.method == "circuit":
            from explorer.shap import gradient

            return gradient.scores(self.subject, self.players, entities, mixture, index)
        if self.method == "gamma-delta":
            return gamma_delta.scores(self.subject, self.players, entities, mixture, index)
        if self.estimates:
            return sampling.scores(self.classifier, self.players, entities, mixture, index, self.effort)
        return black_box.scores(self.subject.predict, self.players, entities, mixture, index)

    def interactions(self, entities: np.ndarray, mixture: Mixture) -> np.ndarray:
        """A matrix of Shap interaction values per entity. Only the `circuit` method has them."""
        from explorer.shap import gradient

        players, n = self.players, len(self.players)
        budget.reserve(8 * n * (len(entities) * n + 8 * players.n_variables), "the interaction values")
        result = np.empty((len(entities), n, n))
        step = max(1, 2**20 // (n * mixture.rows.size))
        for start in range(0, len(entities), step):
            with budget.part(start / len(entities), min(1, (start + step) / len(entities))):
                batch = players.encode(entities[start : start + step])
                result[start : start + step] = gradient.interactions(self.subject, players, batch, mixture)
        return result
