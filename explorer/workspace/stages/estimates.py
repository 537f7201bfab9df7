"""The scores that the window shows: exact where the model compiles, and estimated where that is refused."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer import budget, pipeline
from explorer.logic.options import Options
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.questions.row_by_row import RowByRow
from explorer.runtime.graph import Choice, IfPossible, Node, choice, stage
from explorer.shap import focus
from explorer.shap.explanation import Explanation, outputs_of
from explorer.shap.methods import SAMPLING, Scorer
from explorer.shap.sample_space import SampleSpace
from explorer.shap.sampling import Effort, Sampler
from explorer.workspace.between import SmallLesson
from explorer.workspace.lesson import Lesson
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
        samples = np.array([sampler.samples])
        yield Scored(replace(found, standard_errors=errors, samples=samples, class_scores=class_scores), None)


@stage(state.table_rows, *_GAME, worker="analysis")
def _table_estimates(rows: np.ndarray, classifier: Classifier | ClassScore, players: Players, *game: Any) -> Scored:
    scorer = Scorer(SAMPLING, classifier, classifier, players, Effort(seconds=TABLE_SECONDS))
    return shap_page.table_scores(rows, scorer, *game)


def _exact_or(exact: Node[Scored], estimated: Node[Scored]) -> Node[Scored]:
    where_refused = Choice(lambda scorer: exact if scorer else estimated, (IfPossible(shap_page.played_scorer),))
    ways = {"exact": exact, "sampling": estimated, "either": where_refused}
    return Choice(lambda way: ways[way], (state.scoring,))


@stage(state.index, state.class_name, state.names, state.entity, worker="scores")
def _against_every_row(
    index: str,
    class_name: str,
    names: Sequence[str],
    switches: np.ndarray,
    model: Model,
    game: Game,
    entity: np.ndarray,
) -> Scored:
    """Of the small model's players. No other player differs from any row, so the others score 0."""
    found = RowByRow(model, game, Options(), "circuit").explain(entity[None], index, Effort())
    own = dict(zip(found.feature_names, found.values[0].tolist(), strict=True))
    found = replace(
        found,
        values=np.array([[own.get(name, 0.0) for name in names]]),
        data=switches[None],
        feature_names=list(names),
        categories={},
    )
    return Scored(replace(found, distribution=game.distribution.name, class_name=class_name), None)


_on_the_circuit = _exact_or(shap_page.played_scores, _sharpening)


@choice(state.lesson)
def scores(lesson: Lesson) -> Node[Scored]:
    """Regions against a longer background have a game for each row, and the circuit is only the first one's."""
    if isinstance(lesson, SmallLesson) and lesson.pair.game.reference is None:
        return _against_every_row.of(lesson.source.model, lesson.pair.game, lesson.whole_bits)
    return _on_the_circuit


table_scores = _exact_or(shap_page.as_played(shap_page.table_scores), _table_estimates)


@stage(pipeline.classifier, pipeline.players, state.mixture, state.entity, worker="analysis")
def _suggestion(classifier: Classifier, players: Players, mixture: Mixture, entity: np.ndarray) -> list[int]:
    players.check(entity[None])
    sampler = Sampler(SampleSpace.of(classifier, players, mixture), players.encode(entity[None])[0], seed=0)
    sampler.draw_until(seconds=ROUGH_SECONDS, share=ROUGH)
    return focus.suggest(classifier, players, entity, mixture, sampler.estimate().values)


suggested_focus = _suggestion.given({state.focus: ()})
"""From an estimate of the whole game, whatever the focus is now."""
