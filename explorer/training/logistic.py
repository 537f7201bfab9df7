"""Logistic regression on a table's own numbers: the usual model to measure a network against."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer import budget

_MAX_STEPS = 200
_MEMORY = 10
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""Gives a loss and its gradient."""


@dataclass(frozen=True)
class Logistic:
    centres: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    """A row per class, with its bias last. Of two classes, only the second has one."""

    @classmethod
    def fit(cls, inputs: np.ndarray, classes: np.ndarray, class_weights: np.ndarray) -> Self:
        """With standardised numbers and an L2 penalty of ½‖w‖², as is usual. An empty number counts as the mean."""
        n_classes, row_weights = len(class_weights), class_weights[classes]
        budget.reserve(8 * len(inputs) * (3 * inputs.shape[1] + 4 * n_classes), "logistic regression")
        known = np.isfinite(inputs)
        n_known = np.maximum(known.sum(axis=0), 1)
        reach = np.maximum(np.abs(np.where(known, inputs, 0)).max(axis=0), 1e-300)  # so that squares can't overflow
        centres = (np.where(known, inputs, 0) / n_known).sum(axis=0)
        spreads = reach * np.sqrt((np.where(known, inputs / reach - centres / reach, 0) ** 2).sum(axis=0) / n_known)
        is_bit = ((inputs == 0) | (inputs == 1)).all(axis=0)
        shape = (1 if n_classes == 2 else n_classes, inputs.shape[1] + 1)
        untrained = cls(centres, np.where(is_bit | (spreads == 0), 1, spreads), np.zeros(shape))
        design, rows = untrained._design(inputs), np.arange(len(inputs))

        def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
            weights = vector.reshape(shape)
            penalised = np.pad(weights[:, :-1], ((0, 0), (0, 1)))
            logs = _log_probabilities(weights @ design)
            loss = (penalised**2).sum() / 2 - logs[classes, rows] @ row_weights
            errors = np.exp(logs)
            errors[classes, rows] -= 1
            gradient = (row_weights * errors[-shape[0] :]) @ design.T + penalised
            return loss / len(rows), gradient.ravel() / len(rows)

        return cls(centres, untrained.scales, _minimise(objective, untrained.weights.ravel()).reshape(shape))

    def _design(self, inputs: np.ndarray) -> np.ndarray:
        """A column per row, with a last input of 1 for the bias."""
        design = np.ones((inputs.shape[1] + 1, len(inputs)))
        with np.errstate(all="ignore"):
            design[:-1] = (inputs / self.scales - self.centres / self.scales).T
        return np.clip(np.nan_to_num(design, copy=False, posinf=0, neginf=0), -1e6, 1e6, out=design)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return np.exp(_log_probabilities(self.weights @ self._design(inputs))).T

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return self.probabilities(inputs).argmax(axis=1)


def _log_probabilities(scores: np.ndarray) -> np.ndarray:
    if len(scores) == 1:
        scores = np.vstack([np.zeros_like(scores), scores])
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


def _minimise(objective: Objective, point: np.ndarray) -> np.ndarray:
    """L-BFGS, with steps halved until the loss falls (Armijo's rule)."""
    loss, gradient = objective(point)
    history: list[tuple[np.ndarray, np.ndarray]] = []
    for number in range(_MAX_STEPS):
        budget.tick("Fitting logistic regression", number / _MAX_STEPS)
        if np.abs(gradient).max() < 1e-5:
            break
        step = -_times_inverse_hessian(gradient, history)
        for _ in range(30):
            new_loss, new_gradient = objective(point + step)
            if new_loss <= loss + 1e-4 * (gradient @ step):
                break
            step /= 2
        change = new_gradient - gradient
        if step @ change <= 1e-20:
            break
        history = [*history[1 - _MEMORY :], (step, change)]
        point, loss, gradient = point + step, new_loss, new_gradient
    return point


def _times_inverse_hessian(gradient: np.ndarray, history: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The two-loop recursion over the latest steps and the changes of gradient that they brought."""
    result, alphas = gradient.copy(), []
    for step, change in reversed(history):
        alphas.append(step @ result / (step @ change))
        result -= alphas[-1] * change
    if history:
        step, change = history[-1]
        result *= step @ change / (change @ change)
    for (step, change), alpha in zip(history, reversed(alphas), strict=True):
        result += (alpha - change @ result / (step @ change)) * step
    return result
