"""The scores that the window shows: exact where the model compiles, and estimated where that is refused."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from explorer import budget, pipeline
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.runtime.graph import Choice, IfPossible, Node, choice, stage
from explorer.shap import focus
from explorer.shap.explanation import Explanation, outputs_of
from explorer.shap.methods import SAMPLING, Scorer
from explorer.shap.sample_space import SampleSpace
from explorer.shap.sampling import Effort, Sampler
from explorer.workspace.stages import shap_page, state
from explorer.workspace.stages.shap_page import Scored

SHARP = 0.02
"""Sampling stops when the standard errors are this small beside the scores, or else at the time limit."""
TABLE_SECONDS = 5.0
ROUGH, ROUGH_SECONDS = 0.05, 1.0
"""Enough to choose a focus by."""


@choice(state.model_output)
def _played(output: str) -> Node[Any]:
    return state.class_score if output == "score" else pipeline.classifier


_GAME = _played, pipeline.players, state.mixture, state.index, state.distribution_name, state.class_name


@stage(*_GAME, state.focus, state.entity, worker="scores")
def _sharpening(
    classifier: Classifier | ClassScore,
    players: Players,
    mixture: Mixture,
    index: str,
    distribution: str,
    class_name: str,
    focus: tuple[int, ...],
    entity: np.ndarray,
) -> Iterator[Scored]:
    rows = entity[None]
    players.check(rows)
    (labels, class_scores), data = outputs_of(classifier, rows), players.values(rows)
    sampler = Sampler(SampleSpace.of(classifier, players, mixture, index), players.encode(rows)[0], seed=0)
    for _ in sampler.rounds(seconds=budget.current().seconds, share=SHARP):
        values, bases, errors = (np.array([part]) for part in sampler.estimate())
        found = Explanation(values, bases, labels, data, players.names, distribution, index, class_name, bool(focus))
        yield Scored(replace(found, standard_errors=errors, class_scores=class_scores), None)


@stage(state.table_rows, *_GAME, worker="analysis")
def _table_estimates(rows: np.ndarray, classifier: Classifier | ClassScore, players: Players, *game: Any) -> Scored:
    scorer = Scorer(SAMPLING, classifier, classifier, players, Effort(seconds=TABLE_SECONDS))
    return shap_page.table_scores(rows, scorer, *game)


def _exact_or(exact: Node[Scored], estimated: Node[Scored]) -> Node[Scored]:
    where_refused = Choice(lambda scorer: exact if scorer else estimated, (IfPossible(shap_page.played_scorer),))
    ways = {"exact": exact, "sampling": estimated, "either": where_refused}
    return Choice(lambda way: ways[way], (state.scoring,))


scores = _exact_or(shap_page.played_scores, _sharpening)
table_scores = _exact_or(shap_page.as_played(shap_page.table_scores), _table_estimates)


@stage(pipeline.classifier, pipeline.players, state.mixture, state.entity, worker="analysis")
def _suggestion(classifier: Classifier, players: Players, mixture: Mixture, entity: np.ndarray) -> list[int]:
    players.check(entity[None])
    sampler = Sampler(SampleSpace.of(classifier, players, mixture), players.encode(entity[None])[0], seed=0)
    sampler.draw_until(seconds=ROUGH_SECONDS, share=ROUGH)
    return focus.suggest(classifier, players, entity, mixture, sampler.estimate().values)


suggested_focus = _suggestion.given({state.focus: ()})
"""From an estimate of the whole game, whatever the focus is now."""
