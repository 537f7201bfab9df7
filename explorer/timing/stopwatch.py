"""Measure one way of scoring: a median of repeats, or an estimate where it would take too long."""

import math
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from explorer import budget
from explorer.logic.compilers.circuit import Circuit
from explorer.model.distribution import Distribution
from explorer.model.entities import entity_range, random_entities
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.shap import black_box, gamma_delta
from explorer.shap.black_box import Predict
from explorer.shap.definition import Scores

REPEATS = 5
SHORT, SHORT_REPEATS = 0.05, 3
"""A run of so few seconds is easily disturbed, so it is repeated whatever the allowance."""
SAMPLE_FEATURES = 16
"""A black box that is out of reach is extrapolated from a game of this size."""
SMALL_WORK = 10**7


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The median of the repeats, or the estimate."""
    low: float
    high: float
    repeats: int

    @classmethod
    def estimate(cls, seconds: float) -> "Timing":
        return cls(seconds, seconds, seconds, 0)

    @property
    def estimated(self) -> bool:
        return not self.repeats


class _Stopwatch:
    """Leaves out the wait for a busy processor, which a long run can't escape and a short one often does."""

    def __init__(self) -> None:
        self._wall, self._processor = time.perf_counter(), time.process_time()

    @property
    def seconds(self) -> float:
        """Work on several cores takes less than its processor time. Windows counts that too coarsely to be of use."""
        wall, processor = time.perf_counter() - self._wall, time.process_time() - self._processor
        return min(wall, processor) if processor and sys.platform != "win32" else wall


class _OutOfTime(Exception):
    pass


def measure(score: Callable[[], Scores], allowance: float, interrupt: bool = True) -> tuple[Timing, Scores | None]:
    """Repeat while the allowance lasts. A first run that outlasts it is stopped and extrapolated from its progress."""
    outer, whole = budget.current(), _Stopwatch()
    first_report: tuple[float, float] | None = None

    def listener(doing: str, done: float | None) -> None:
        nonlocal first_report
        if outer.listener:
            outer.listener(doing, None)
        if interrupt and not times and done is not None:
            # The pace is taken from the first report on, since what came before is set-up.
            first_report = first_report or (whole.seconds, done)
            (then, first), now = first_report, whole.seconds
            if now - then > allowance and first < done < 0.5 and (done > 0.02 or now - then > 5 * allowance):
                raise _OutOfTime(now + (now - then) * (1 - done) / (done - first))

    def wants_another() -> bool:
        if len(times) < SHORT_REPEATS and min(times, default=0) < SHORT:
            return True
        return len(times) < REPEATS and sum(times) + times[-1] < allowance / 2

    times: list[float] = []
    try:
        with budget.within(replace(outer, listener=listener)):
            while wants_another():
                run = _Stopwatch()
                scores = score()
                times.append(run.seconds)
    except _OutOfTime as stop:
        return Timing.estimate(stop.args[0]), None
    return Timing(statistics.median(times), min(times), max(times), len(times)), scores


@dataclass(frozen=True)
class BlackBoxCost:
    """Unit costs in seconds, from a game of at most SAMPLE_FEATURES features."""

    players: Players
    call: float
    prediction: float
    step: float
    """One of the n·2ⁿ steps that sum the definition for an entity."""

    @classmethod
    def sample(cls, predict: Predict, players: Players) -> "BlackBoxCost":
        n_features = len(players.feature_names)
        n = min(n_features, SAMPLE_FEATURES)
        batch = np.zeros((2**n, n_features), dtype=np.uint8, order="F")
        batch[:, -n:] = entity_range(n, 0, 2**n)
        call = _best_of(3, lambda: predict(batch[:1]))
        rows = len(batch) if _best_of(1, lambda: predict(batch[:1024])) < 0.005 else 1024
        prediction = _best_of(2, lambda: predict(batch[:rows])) / len(batch[:rows])

        few = Players(("",) * n)
        entities, uniform = random_entities(n, 32), Distribution().mixture(few)
        summing = _best_of(2, lambda: black_box.scores(lambda bits: bits[:, 0], few, entities, uniform))
        return cls(players, call, prediction, summing / (len(entities) * n * 2**n))

    def vectorised(self, entities: int) -> float:
        """Each player takes a pass over the table, which leaves two entries in place of its categories."""
        labels = length = _product(self.players.arities)
        steps = 0.0
        for arity in self.players.arities:
            steps += length
            length *= 2 / arity
        return labels * self.prediction + entities * steps * self.step

    def textbook(self, entities: int) -> float:
        arities = self.players.arities
        calls, predictions = _product(2 for _ in arities), _product(arity + 1 for arity in arities)
        return entities * (calls * self.call + predictions * self.prediction)


def gamma_delta_seconds(circuit: Circuit, entities: int) -> float:
    """Scaled up from a small circuit, since on a large one even a first step takes long. 0 for a small circuit."""
    work = gamma_delta.work(circuit)
    if work < SMALL_WORK:
        return 0.0
    sample = Pipeline(Network.random((40, 3, 1)))
    sample.prepare("gamma-delta")
    eight, uniform = random_entities(40, 8), Distribution().mixture(sample.players)
    seconds = _best_of(2, lambda: sample.score(eight, uniform, "gamma-delta"))
    return seconds * math.ceil(entities / 8) * work / gamma_delta.work(sample.circuit)


def _product(factors: Iterable[int]) -> float:
    """Infinite where it is too large for a float."""
    return math.prod(map(float, factors))


def _best_of(repeats: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(repeats):
        run = _Stopwatch()
        work()
        times.append(run.seconds)
    return min(times)
