"""Train a network of ±1 weights, or of -1, 0 and +1, with the straight-through estimator.

Each weight is the sign of a latent real one. The forward pass uses the signs; the backward pass treats
sign(z) as if it were z clipped to [-1, 1] (Courbariaux and others, 2016).
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np

from explorer import budget
from explorer.model.network import Network

BATCH = 512
MIN_STEPS = 25
"""Per epoch. A table with few distinct rows is passed over several times."""
MAX_STEPS = 100
RATE = 0.03
STARTS = 6
DEAD_ZONE = 1 / 3
"""Where zeros are allowed, a latent weight nearer to 0 than this gives one."""

OnEpoch = Callable[[int, float], None]
"""Hears the number of each epoch, from 1, and its loss."""


def _sign(values: np.ndarray) -> np.ndarray:
    return (values >= 0).astype(np.float32) * 2 - 1


class Latent:
    """The real parameters behind a binary network, in one vector so that an update is a few operations."""

    def __init__(self, shape: Sequence[int], rng: np.random.Generator, zeros: bool = False) -> None:
        self.shape, self.zeros = shape, zeros
        size = sum((inputs + 1) * width for inputs, width in pairwise(shape))
        self.values = np.zeros(size + 1, dtype=np.float32)
        self.gradient = np.zeros_like(self.values)
        self.layers, self._slopes = self._views(self.values), self._views(self.gradient)
        for weights, _ in self.layers:
            weights[:] = rng.uniform(-0.5, 0.5, weights.shape)

    def _views(self, vector: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        views = []
        for inputs, width in pairwise(self.shape):
            block, vector = np.split(vector, [(inputs + 1) * width])
            views.append((block[width:].reshape(width, inputs), block[:width]))
        return views

    def _rounded(self, latent: np.ndarray) -> np.ndarray:
        if self.zeros:
            return (latent > DEAD_ZONE).astype(np.float32) - (latent < -DEAD_ZONE)
        return _sign(latent)

    def backpropagate(self, signs: np.ndarray, counts: np.ndarray) -> float:
        """The mean cross-entropy, whose gradient is left in `gradient`. `counts` is rows × classes.

        A layer's sums are divided by √inputs, which keeps them near 1, and its biases are in that unit. The
        last value is the log of a gain on the scores. Neither changes a sign or which class wins.
        """
        steps = []
        for latent, biases in self.layers:
            weights = self._rounded(latent) / math.sqrt(latent.shape[1])
            sums = signs @ weights.T + biases
            steps.append((signs, weights, sums))
            signs = _sign(sums)
        gain = math.exp(self.values[-1])
        loss, slope = _cross_entropy(gain * sums, counts)
        slope *= gain
        self.gradient[-1] = (slope * sums).sum()
        for k, (signs, weights, _) in reversed(list(enumerate(steps))):
            self._slopes[k][0][:] = slope.T @ signs / math.sqrt(weights.shape[1])
            self._slopes[k][1][:] = slope.sum(axis=0)
            if k:
                slope = (slope @ weights) * (np.abs(steps[k - 1][2]) <= 1)
        return loss

    def network(self) -> Network:
        return Network.from_real([
            (
                self._rounded(weights).astype(int).tolist(),
                [Decimal(f"{b * math.sqrt(weights.shape[1]):.4f}") for b in biases.tolist()],
            )
            for weights, biases in self.layers
        ])  # fmt: skip


def _cross_entropy(scores: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean loss, and its slope in each score. A single score is class 1's lead over class 0."""
    counts = counts.T / counts.sum()
    logits = np.ascontiguousarray(scores.T) if scores.shape[1] > 1 else np.vstack([0 * scores.T, scores.T])
    logits = logits - logits.max(axis=0)
    logits -= np.log(np.exp(logits).sum(axis=0))
    slope = np.exp(logits) * counts.sum(axis=0) - counts
    return -float((counts * logits).sum()), slope[-scores.shape[1] :].T


class Descent:
    """One run of Adam from a random start, over distinct rows of bits and their counts per class."""

    def __init__(self, latent: Latent, bits: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> None:
        self._latent = latent
        self._bits, self._counts, self._rng = bits, counts.astype(np.float32), rng
        self._mean, self._square = np.zeros((2, len(self._latent.values)), dtype=np.float32)
        self._steps = 0
        self._least, self._best = math.inf, self._latent.values.copy()

    def epoch(self, done: float) -> float:
        """The mean loss over one epoch. The rate falls along a cosine as the share `done` goes to 1."""
        n_rows, losses = len(self._bits), []
        for _ in range(min(max(MIN_STEPS, n_rows // BATCH), MAX_STEPS)):
            budget.tick("Training", done)
            if n_rows <= BATCH:
                losses.append(self._judge(slice(None)))
            else:
                losses.append(self._loss(self._rng.integers(n_rows, size=BATCH)))
            self._update(RATE * (1 + math.cos(math.pi * done)) / 2)
        # Batches differ too much to compare states by, so these are always the same rows.
        self._judge(slice(None, None, n_rows // (8 * BATCH) + 1))
        return sum(losses) / len(losses)

    def best(self) -> Network:
        """The state with the least loss. One flipped sign can undo much, so it is seldom the last one."""
        self._latent.values[:] = self._best
        return self._latent.network()

    def _loss(self, rows: slice | np.ndarray) -> float:
        return self._latent.backpropagate(self._bits[rows] * np.float32(2) - 1, self._counts[rows])

    def _judge(self, rows: slice) -> float:
        loss = self._loss(rows)
        if loss < self._least:
            self._least, self._best = loss, self._latent.values.copy()
        return loss

    def _update(self, rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (self._latent.gradient - self._mean)
        self._square += 0.001 * (self._latent.gradient**2 - self._square)
        rate *= math.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
        self._latent.values -= rate * self._mean / (np.sqrt(self._square) + 1e-8)
        for weights, _ in self._latent.layers:
            np.clip(weights, -1, 1, out=weights)


def fit(descents: Sequence[Descent], epochs: int, on_epoch: OnEpoch | None = None) -> tuple[list[Network], list[float]]:
    """A network from each of several starts, which go side by side, and each epoch's least loss."""
    losses = []
    for epoch in range(epochs):
        losses.append(min(descent.epoch(epoch / epochs) for descent in descents))
        if on_epoch:
            on_epoch(epoch + 1, losses[-1])
    return [descent.best() for descent in descents], losses
