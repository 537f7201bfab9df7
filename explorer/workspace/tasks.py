"""What the window's workers do."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from explorer.logic.sdd import Sdd
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.runtime import jobs
from explorer.shap.explanation import Explanation, explain
from explorer.shap.reasons import Reasons
from explorer.tables.table import Table
from explorer.timing import race as races
from explorer.training import trainer
from explorer.training.plan import Plan
from explorer.training.trainer import Settings, Trained

T = TypeVar("T")
_DRAWING_TIME = 0.05
"""A race pauses while the window draws its last point, which would otherwise slow the next."""
_CROSS_CHECK_STEPS = 2**18
"""Beside each entity's scores the black box also runs, if that takes no more than about a millisecond."""


@dataclass(frozen=True, eq=False)
class Built(Generic[T]):
    value: T
    seconds: float


def build(pipeline: Pipeline, stage: str) -> Built[Any]:
    if stage == "right_linear":
        pipeline.warm_up()
    return Built(getattr(pipeline, stage), pipeline.seconds[stage])


@dataclass(frozen=True, eq=False)
class Scored:
    explanation: Explanation
    distance: float | None
    """From the black box's scores, where that was run."""


def score(pipeline: Pipeline, entities: np.ndarray, distribution: Distribution, index: str, focused: bool) -> Scored:
    found, distance = explain(pipeline, entities, distribution, "circuit", index), None
    pairs = len(entities) * len(distribution.mixture(pipeline.players).rows)
    if pairs * 2 ** len(pipeline.players.feature_names) <= _CROSS_CHECK_STEPS:
        boxed = explain(pipeline, entities, distribution, "network-black-box", index)
        distance = float(np.abs(found.values - boxed.values).max())
    return Scored(replace(found, focused=focused), distance)


def condense(distribution: Distribution, players: Players) -> Distribution:
    """Check the distribution, and keep only the distinct rows of its table, which then travel with each click."""
    distribution.mixture(players)
    return replace(distribution, table=distribution.table and distribution.table.condensed())


def distance_on_vtree(pipeline: Pipeline, entity: np.ndarray, plain: Sdd) -> float:
    """How far the uniform scores from the pipeline's SDD are from those of another."""
    ours, theirs = (explain(p, entity[None], Distribution()).values for p in (pipeline, pipeline.having(sdd=plain)))
    return float(np.abs(ours - theirs).max())


def interactions(pipeline: Pipeline, entities: np.ndarray, distribution: Distribution) -> np.ndarray:
    pipeline.players.check(entities)
    return pipeline.interactions(entities, distribution.mixture(pipeline.players))[0]


def reasons(pipeline: Pipeline, entity: np.ndarray) -> tuple[Reasons, list[int]]:
    """With the features that matter to some entity."""
    pipeline.players.check(entity[None])
    return pipeline.reasons(entity[None])[0], pipeline.sdd.used_features()


def race(
    pipeline: Pipeline, rows: np.ndarray | None, methods: Sequence[str], allowance: float, each_point: bool
) -> Iterator[races.Race]:
    entities = races.entrants(pipeline.classifier.n_features, rows)
    for result in races.race(pipeline, entities, methods, allowance):
        if each_point or result.is_level:
            yield result
            time.sleep(_DRAWING_TIME * (1 + each_point))  # the lab draws a second chart


def own_cnf(neuron: Network) -> Cnf:
    return Pipeline(neuron).cnf


def own_sdd(neuron: Network) -> Sdd:
    return Pipeline(neuron).sdd


def train(table: Table, plan: Plan, settings: Settings) -> tuple[Trained, EntityTable]:
    """With the table as the new model's entities. Until it is done, the job's value is the losses so far."""
    losses: list[float] = []

    def on_epoch(_: int, loss: float) -> None:
        losses.append(loss)
        jobs.share(tuple(losses))

    trained = trainer.train(table, plan, settings, on_epoch)
    return trained, table.entities(trained.model)
