"""What sampling costs: the `sampling` method's estimates converging on the exact uniform scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.model.distribution import Distribution
from explorer.pipeline import Pipeline
from explorer.shap.sample_space import SampleSpace
from explorer.shap.sampling import Sampler

RUNS = 7


@dataclass(frozen=True)
class Sample:
    predictions: int
    error: float
    """The largest error of any feature's estimate: the median over RUNS independent runs."""
    low: float
    high: float


def sampling(pipeline: Pipeline, entity: np.ndarray, max_predictions: int = 2**19) -> Iterator[tuple[Sample, ...]]:
    """Yield the points so far each time that the number of samples doubles."""
    uniform = Distribution().mixture(pipeline.players)
    exact = pipeline.score(entity[None], uniform).values[0]
    space = SampleSpace.of(pipeline.classifier, pipeline.players, uniform)
    variables = pipeline.players.encode(entity[None])[0]
    samplers = [Sampler(space, variables, seed) for seed in range(RUNS)]
    points: tuple[Sample, ...] = ()
    # A sample needs the label of one entity, and one for each other value of each player.
    count, each = 1, 1 + sum(arity - 1 for arity in pipeline.players.arities)
    while count * each <= max_predictions:
        for sampler in samplers:
            with budget.part(count * each / max_predictions, count * each / max_predictions):
                sampler.draw_until(samples=count)
        errors = [float(np.abs(sampler.estimate().values - exact).max()) for sampler in samplers]
        points += (Sample(count * each, float(np.median(errors)), min(errors), max(errors)),)
        yield points
        count *= 2
