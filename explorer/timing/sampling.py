"""What sampling costs: permutation estimates converging on the exact uniform scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.model.distribution import Distribution
from explorer.pipeline import Pipeline
from explorer.shap.black_box import Predict

RUNS = 7


@dataclass(frozen=True)
class Sample:
    predictions: int
    error: float
    """The largest error of any feature's estimate: the median over RUNS independent runs."""
    low: float
    high: float


def sampling(pipeline: Pipeline, entity: np.ndarray, max_predictions: int = 2**19) -> Iterator[tuple[Sample, ...]]:
    """Yield the samples so far each time that the number of permutations doubles."""
    n, rng = len(entity), np.random.default_rng(0)
    exact = pipeline.score(entity[None], Distribution().mixture(pipeline.players)).values[0]
    totals, done, target = np.zeros((RUNS, n)), 0, 1
    samples: tuple[Sample, ...] = ()
    while target * (n + 1) <= max_predictions:
        while done < target:
            budget.tick("Sampling permutations", done * (n + 1) / max_predictions)
            count = min(target - done, max(1, 2**20 // n**2))
            totals += [contributions(pipeline.classifier.predict, entity, count, rng) for _ in range(RUNS)]
            done += count
        errors = np.abs(totals / done - exact).max(axis=1)
        samples += (Sample(done * (n + 1), float(np.median(errors)), float(errors.min()), float(errors.max())),)
        yield samples
        target *= 2


def contributions(predict: Predict, entity: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Turn `count` random entities into this one, a feature at a time in random order, and sum each one's effects."""
    n = len(entity)
    turns = rng.random((count, n)).argsort(axis=1)
    starts = rng.integers(2, size=(count, 1, n), dtype=np.uint8)
    walks = np.where(turns[:, None, :] < np.arange(n + 1)[:, None], entity, starts)
    changes = np.diff(predict(walks.reshape(-1, n)).reshape(count, n + 1).astype(np.int64), axis=1)
    return np.take_along_axis(changes, turns, axis=1).sum(axis=0)
