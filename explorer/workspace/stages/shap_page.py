"""What the window asks about a lesson, beyond the pipeline's own stages."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.figures import layout
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution, Mixture
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.pipeline import Pipeline
from explorer.runtime.graph import HERE, Choice, Node, stage
from explorer.shap.explanation import Explanation, explain
from explorer.shap.methods import Scorer
from explorer.teaching import meanings
from explorer.teaching import scores as worked
from explorer.teaching.blocks import Block
from explorer.workspace.stages import state

_CROSS_CHECK_STEPS = 2**18
"""Beside each entity's scores the black box also runs, if that takes no more than about a millisecond."""
_NEURONS_IN_A_STEP = 8


def plainly(node: Node[Any]) -> Node[Any]:
    """On the SDD that is quickest to build. Answers are the same on every vtree, so they need not wait for another."""
    directly = node.given({pipeline.route: "direct", pipeline.vtree_kind: "right-linear"})
    return Choice(lambda entry: node if entry in ("cnf", "sdd") else directly, (pipeline.entry,))


plain_sdd: Node[Sdd] = plainly(pipeline.sdd)
game_sdd: Node[Sdd] = plainly(pipeline.game_sdd)
scorer: Node[Scorer] = plainly(pipeline.scorer)


@stage(state.class_score, pipeline.players, worker="scores", time_share=1)
def _sum_scorer(score: ClassScore, players: Players) -> Scorer:
    return pipeline.sum_scorer(score, players)


def as_played(node: Node[Any]) -> Node[Any]:
    """For the output that the game explains. The charts play that, while the map and the steps keep to the label."""
    of_score = _sum_scorer if node is scorer else node.given({scorer: _sum_scorer})
    return Choice(lambda output: of_score if output == "score" else node, (state.model_output,))


# Scores.


@dataclass(frozen=True, eq=False)
class Scored:
    explanation: Explanation
    distance: float | None
    """From the black box's scores, where that was run."""


_GAME = scorer, state.mixture, state.index, state.distribution_name, state.class_name


@stage(*_GAME, state.focus, state.entity, worker="scores")
def scores(
    scorer: Scorer,
    mixture: Mixture,
    index: str,
    distribution: str,
    class_name: str,
    focus: tuple[int, ...],
    entities: np.ndarray,
) -> Scored:
    entities = np.atleast_2d(entities)
    found, distance = explain(scorer, entities, mixture, index), None
    neurons = sum(scorer.classifier.shape[1:]) if isinstance(scorer.classifier, Network) else 0
    labels = len(entities) * len(mixture.rows) * 2**scorer.classifier.n_features
    is_small = labels * max(neurons // _NEURONS_IN_A_STEP, 1) <= _CROSS_CHECK_STEPS
    if is_small and found.model_output == "label":
        black_box = replace(scorer, method="network-black-box", subject=scorer.classifier)
        distance = float(np.abs(found.values - explain(black_box, entities, mixture, index).values).max())
    return Scored(replace(found, distribution=distribution, class_name=class_name, focused=bool(focus)), distance)


@stage(state.table_rows, *_GAME, worker="analysis")
def table_scores(rows: np.ndarray, *game: Any) -> Scored:
    return scores(*game, (), rows)


@stage(scorer, state.mixture, state.entity, worker="analysis")
def _interactions(scorer: Scorer, mixture: Mixture, entity: np.ndarray) -> np.ndarray:
    scorer.players.check(entity[None])
    return scorer.interactions(entity[None], mixture)[0]


played_scorer, played_scores, interactions = as_played(scorer), as_played(scores), as_played(_interactions)


@stage(pipeline.classifier, pipeline.sdd, plain_sdd, state.entity, worker="analysis")
def distance_on_vtree(classifier: Classifier, sdd: Sdd, plain: Sdd, entity: np.ndarray) -> float:
    """How far the uniform scores from the SDD that is shown are from those of the right-linear one."""
    values = []
    for each in (sdd, plain):
        on_it = Pipeline(classifier, given={pipeline.sdd: each})
        values.append(on_it.score(entity[None], Distribution().mixture(on_it.players)).values)
    return float(np.abs(values[0] - values[1]).max())


# One score, worked out. The view adds the player with `of`.


@stage(pipeline.classifier, pipeline.players, state.entity, state.distribution, state.index, worker="analysis")
def coalitions(
    classifier: Classifier, players: Players, entity: np.ndarray, distribution: Distribution, index: str, player: int
) -> list[worked.Row]:
    values = worked.coalition_values(Pipeline(classifier, players=players), entity, distribution)
    return worked.coalition_rows(values, player, index)


# The table.


@stage(
    state.whole_classifier, worker=lambda _, rows: HERE if len(rows) <= state.FEW_ROWS else "analysis", is_answer=True
)
def predictions(classifier: Classifier, rows: np.ndarray) -> np.ndarray:
    return classifier.predict(rows)


# What is drawn. The views add the inputs with `of`.


drawing = stage(worker="layout")(layout.draw)
"""A worker imports the file that has the function, so this one needs none of the pipeline."""


@stage(
    pipeline.sdd,
    pipeline.players,
    state.lesson.part("game.distribution.kind"),
    worker=lambda sdd, *_: HERE if sdd.size <= pipeline.SMALL else "analysis",
    is_answer=True,
)
def node_extent(sdd: Sdd, players: Players, kind: str, node: int) -> Block:
    unfair = np.flatnonzero(players.grouped | (kind != "uniform")).tolist()
    return meanings.extent_of_node(sdd, node, players.feature_names, frozenset(unfair))


game_models: Node[int] = pipeline.models.given({pipeline.sdd: game_sdd})
"""How many of the entities that the game allows have label 1."""


@stage(worker="analysis", is_answer=True)
def own_cnf(neuron: Network) -> Cnf:
    return Pipeline(neuron).cnf


@stage(worker="analysis")
def own_sdd(neuron: Network) -> Sdd:
    return Pipeline(neuron).sdd
