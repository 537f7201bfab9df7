"""How time and the SDD grow with the number of features, on random ±1 networks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.compilers.warm_up import warm_up_compiler
from explorer.model.distribution import Distribution
from explorer.model.entities import random_entities
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.shap.definition import Scores
from explorer.timing.stopwatch import BlackBoxCost, Timing, measure
from explorer.timing.warm_up import warm_up

ENTITIES = 10
NARROW = 3
SIZES = {
    "narrow": (4, 8, 12, 16, 20, 24, 32, 40, 48, 56, 64),
    "square": (4, 8, 12, 16, 18, 20, 22, 24, 26, 28, 32),
}
SHAPES = {"narrow": f"n-{NARROW}-1", "square": "n-n-1"}


@dataclass(frozen=True)
class Step:
    family: str
    n_features: int
    sdd_size: int
    """An estimate where `open_box` is one."""
    open_box: Timing
    """Compiling, and then scoring ENTITIES entities."""
    black_box: Timing


def growth(sizes: Mapping[str, Sequence[int]] = SIZES, allowance: float = 0.5) -> Iterator[tuple[Step, ...]]:
    """Yield the steps so far after each one."""
    warm_up("circuit", "network-black-box")
    warm_up_compiler(Network.random((40, NARROW, 1)))
    steps: tuple[Step, ...] = ()
    for family, counts in sizes.items():
        for n in counts:
            done = len(steps) / sum(map(len, sizes.values()))
            with budget.part(done, done):
                steps += (_step(family, n, [step for step in steps if step.family == family], allowance),)
            yield steps


def _step(family: str, n: int, before: list[Step], allowance: float) -> Step:
    network = Network.random((n, NARROW if family == "narrow" else n, 1), seed=n)
    entities, size = random_entities(n, ENTITIES), 0

    def score(method: str) -> Scores:
        nonlocal size
        pipeline = Pipeline(network)
        scores = pipeline.score(entities, Distribution().mixture(pipeline.players), method)
        size = pipeline.sdd.size if method == "circuit" else size
        return scores

    def timed(method: str, expected: float) -> Timing:
        try:
            # Both methods have two phases, so their progress is no guide, and a run that starts is finished.
            if expected <= allowance:
                return measure(lambda: score(method), allowance, interrupt=False)[0]
        except LimitError:
            if not expected:
                raise
        return Timing.estimate(expected)

    expected = 0.0
    if len(before) > 2:  # the size keeps its recent growth per feature, and the time follows n × size
        last, sizes = before[-1], np.log([max(step.sdd_size, 1) for step in before[-3:]])
        slope, _ = np.polyfit([step.n_features for step in before[-3:]], sizes, 1)
        factor = float(np.exp(slope * (n - last.n_features)))
        size, expected = round(last.sdd_size * factor), last.open_box.seconds * factor * n / last.n_features
    open_box = timed("circuit", expected)
    black = timed(
        "network-black-box", BlackBoxCost.sample(network.predict, Players(("",) * n)).vectorised(len(entities))
    )
    return Step(family, n, size, open_box, black)
