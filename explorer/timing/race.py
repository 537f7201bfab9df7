"""The paper's experiment: every method on the same players and distinct entities, under the uniform distribution."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from explorer import budget
from explorer.errors import LimitError
from explorer.model.distribution import Distribution
from explorer.model.entities import distinct, random_entities
from explorer.model.features import Group
from explorer.model.players import Players
from explorer.pipeline import Pipeline, circuit_of_game, game_seconds
from explorer.shap import black_box, textbook
from explorer.shap.definition import Scores
from explorer.shap.methods import METHODS
from explorer.timing.stopwatch import BlackBoxCost, Timing, gamma_delta_seconds, measure
from explorer.timing.warm_up import warm_up
from explorer.timing.words import TEXTBOOK_ON_CIRCUIT, TEXTBOOKS

EVERY_METHOD = (*METHODS, *TEXTBOOKS)
PAPER_COUNT = 100


@dataclass(frozen=True)
class Point:
    method: str
    entities: int
    timing: Timing
    max_error: float | None
    """The largest difference from `circuit`'s scores, or of a row's sum from its label. None for an estimate."""
    calls: int
    predictions: int
    """How often the model was called, and on how many entities in all."""


@dataclass(frozen=True)
class Race:
    players: Players
    compile_seconds: dict[str, float]
    """By stage of the pipeline."""
    points: tuple[Point, ...] = ()
    methods: Sequence[str] = METHODS
    skipped: dict[str, str] = field(default_factory=dict)
    """The methods that can't run, with the reason."""
    alone: dict[str, float] = field(default_factory=dict)
    """Seconds for a single entity, for the two methods that the pay-back compares."""

    def of(self, method: str) -> list[Point]:
        return [point for point in self.points if point.method == method]

    @property
    def is_level(self) -> bool:
        """Whether every method that runs has reached the same number of entities."""
        return len({len(self.of(method)) for method in self.methods if method not in self.skipped}) == 1

    @property
    def largest_difference(self) -> float | None:
        """Between the scores of `circuit` and any other method that was run."""
        return max(
            (p.max_error for p in self.points if p.method != "circuit" and p.max_error is not None),
            default=None,
        )


def race_entities(
    n_features: int, preferred: np.ndarray | None = None, count: int = PAPER_COUNT, groups: Sequence[Group] = ()
) -> np.ndarray:
    """`count` distinct entities that keep the groups, or all there are: the preferred ones first, then random ones."""
    rng = np.random.default_rng(0)
    if groups:
        rows = rng.integers(2, size=(20 * count, n_features), dtype=np.uint8)  # enough, though many may be equal
    else:
        rows = random_entities(n_features, count)
    for group in groups:
        categories = np.eye(len(group.members) + group.or_none, len(group.members), dtype=np.uint8)
        rows[:, group.members] = rng.choice(categories, len(rows))
    if preferred is not None:
        rows = np.vstack([preferred[: 100 * count], rows])
    for group in groups:
        rows = rows[group.admits(rows)]
    return distinct(rows)[0][:count]


def race(
    pipeline: Pipeline, entities: np.ndarray, methods: Sequence[str] = METHODS, allowance: float = 1.0
) -> Iterator[Race]:
    """Yield the race so far after each point: a fifth of the entities, two fifths, and so on.

    A point that would take more than `allowance` seconds is estimated.
    Compiling and loading the kernels are not in its time.
    """
    warm_up(*reversed(METHODS))  # `circuit` last: on the very first start, another worker is compiling it
    pipeline.prepare("circuit")
    runners, skipped = [], {}
    for method in methods:
        try:
            runners.append(_Runner(pipeline, method, allowance))
        except LimitError as error:
            skipped[method] = str(error)
    rivals = [runner for runner in runners if runner.method in ("circuit", "network-black-box")]
    alone = {runner.method: copy(runner).run(entities[:1])[0].timing.seconds for runner in rivals}
    result = Race(pipeline.players, dict(pipeline.value(game_seconds)), methods=methods, skipped=skipped, alone=alone)
    counts = sorted({-(-len(entities) * fifths // 5) for fifths in range(1, 6)})
    labels = pipeline.classifier.predict(entities)
    for count in counts:
        reference = None
        for runner in runners:
            done = len(result.points) / (len(counts) * len(runners))
            try:
                with budget.part(done, done):
                    point, scores = runner.run(entities[:count])
            except LimitError as error:
                result.skipped[runner.method] = str(error)
                yield result
                continue
            if scores is not None:
                reference = reference or scores
                gap = np.abs(scores.base + scores.values.sum(axis=1) - labels[:count]).max()
                point = replace(point, max_error=float(max(gap, np.abs(scores.values - reference.values).max())))
            if np.isfinite(point.timing.seconds):
                result = replace(result, points=(*result.points, point))
            else:
                result.skipped[runner.method] = "its time is too large even to write down"
            yield result


class _Runner:
    """One method's points, for growing numbers of entities."""

    def __init__(self, pipeline: Pipeline, method: str, allowance: float) -> None:
        self.pipeline, self.method = pipeline, method
        self.is_textbook = method in TEXTBOOKS
        self.allowance = allowance / 2 if self.is_textbook else allowance  # the two share one
        self.players = pipeline.players
        self.uniform = Distribution().mixture(self.players)
        self.each = 0.0  # seconds per entity at the last point
        self.cost = None
        if method.endswith("black-box"):
            self.ask: black_box.Predict = pipeline.classifier.predict
            if method in ("circuit-black-box", TEXTBOOK_ON_CIRCUIT):
                circuit = pipeline.value(circuit_of_game)
                self.ask = lambda entities: circuit.predict(pipeline.players.encode(entities))
            self.cost = BlackBoxCost.sample(self.ask, self.players)
        else:
            pipeline.prepare(method)

    def run(self, entities: np.ndarray) -> tuple[Point, Scores | None]:
        count, players = len(entities), self.players
        expected = self._expected_seconds(count)
        # A textbook's progress says more than its unit costs, as long as an entity is in reach.
        trial = self.is_textbook and not self.each and expected < 30 * count and players.n_possible <= 2**18
        timing, scores = Timing.estimate(expected), None
        self.calls = self.predictions = 0
        table_bytes = textbook.table_bytes if self.is_textbook else black_box.table_bytes
        fits = not self.cost or table_bytes(players) <= budget.current().memory
        if fits and (trial or expected <= 2 * self.allowance):
            # Only a first point can be far out. A vectorised black box has two phases, so its progress is no guide.
            linear = not self.cost or self.is_textbook
            timing, scores = measure(lambda: self._score(entities), self.allowance, interrupt=linear and not self.each)
        self.each = timing.seconds / count
        if self.is_textbook and timing.estimated:
            self.calls, self.predictions = count * 2 ** len(players), count * math.prod(a + 1 for a in players.arities)
        elif self.cost and timing.estimated:
            self.calls, self.predictions = -(-players.n_possible // black_box.BATCH), players.n_possible
        return Point(self.method, count, timing, None, self.calls, self.predictions), scores

    def _expected_seconds(self, count: int) -> float:
        if self.cost and not self.is_textbook:
            return self.cost.vectorised(count)
        if self.each:
            return self.each * count
        if self.cost:
            return self.cost.textbook(count)
        if self.method == "gamma-delta":
            return gamma_delta_seconds(self.pipeline.value(circuit_of_game), count)
        return 0.0

    def _score(self, entities: np.ndarray) -> Scores:
        self.calls = self.predictions = 0
        if self.is_textbook:
            return textbook.uniform_scores(self._predict, self.players, entities)
        if self.cost:
            return black_box.scores(self._predict, self.players, self.players.encode(entities), self.uniform)
        return self.pipeline.score(entities, self.uniform, self.method)

    def _predict(self, entities: np.ndarray) -> np.ndarray:
        self.calls += 1
        self.predictions += len(entities)
        return self.ask(entities)
