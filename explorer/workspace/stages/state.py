"""A lesson's fields as nodes of the stage graph, and the pipeline's settings as they follow from them.

Under a focus, the classifier, the entity, the names and the distribution are those of the smaller game.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.errors import InputError
from explorer.logic.options import Options
from explorer.model.classifier import Classifier
from explorer.model.distribution import Distribution, Mixture
from explorer.model.entities import EntityTable
from explorer.model.features import Group
from explorer.model.game import boolean_classifier, players_in
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.model.switches import Switches
from explorer.runtime.graph import HERE, Node, Setting, stage
from explorer.workspace.lesson import Lesson

FEW_ROWS = 5000
"""A table up to this length is quick enough to go through in the window's own process."""

lesson: Node[Lesson] = Setting("lesson")
lab_runs: Node[int] = Setting("lab runs")
"""How often the user has asked for the full race on this classifier."""
scoring: Node[str] = Setting("scoring")
"""Whether scores are "exact", from "sampling", or "either": sampled only where compiling is refused."""

focus, index, class_index = lesson.part("game.focus"), lesson.part("index"), lesson.part("game.class_index")
whole_classifier, whole_entity = lesson.part("model.classifier"), lesson.part("entity")


def place_in_focus(feature: int, focus: Sequence[int]) -> int:
    """Among the features in focus. The first of them stands in for one that is outside."""
    if not focus:
        return feature
    return focus.index(feature) if feature in focus else 0


@stage(whole_entity, focus, is_answer=True)
def entity(values: tuple[int, ...], focus: Sequence[int]) -> np.ndarray:
    bits = np.array(values, dtype=np.uint8)
    return bits[list(focus)] if focus else bits


@stage(whole_entity, focus)
def held(values: tuple[int, ...], focus: Sequence[int]) -> np.ndarray | None:
    """The entity outside the focus. A flip inside the focus leaves this the same, and so compiles nothing anew."""
    if not focus:
        return None
    bits = np.array(values, dtype=np.uint8)
    bits[list(focus)] = 0
    return bits


@stage(whole_classifier, class_index, focus, held)
def classifier(whole: Classifier, class_index: int, focus: Sequence[int], held: np.ndarray | None) -> Classifier:
    return boolean_classifier(whole.for_class(class_index), focus, held)


model_output = lesson.part("game.model_output")


@stage(whole_classifier, class_index, focus, held)
def class_score(whole: Classifier, class_index: int, focus: Sequence[int], held: np.ndarray | None) -> ClassScore:
    score = ClassScore.of(whole, class_index)
    return score if held is None else score.switched(Switches.of_focus(focus, held))


@stage(classifier, entity)
def label(classifier: Classifier, entity: np.ndarray) -> int:
    return int(classifier.predict(entity[None])[0])


@stage(lesson.part("options"), focus)
def options(chosen: Options, focus: Sequence[int]) -> Options:
    return chosen.restricted(focus) if focus else chosen


@stage(lesson.part("model.feature_names"), lesson.part("model.groups"), focus)
def _players(names: tuple[str, ...], groups: tuple[Group, ...], focus: Sequence[int], grouped: bool) -> Players:
    return players_in(names, groups if grouped else (), focus)


players = _players.of(lesson.part("game.groups"))
names = _players.of(False).part("feature_names")


@stage(lesson.part("game.distribution"), focus, lesson.part("model.n_features"), is_answer=True)
def _drawn_from(given: Distribution, focus: Sequence[int], n_features: int) -> Distribution:
    """Without the table's raw columns, which are slow to send to a worker."""
    if focus:
        return given.restricted(focus, n_features)
    return replace(given, table=given.table and given.table.bare())


def _by_rows(distribution: Distribution, *_: Any) -> str:
    return "scores" if distribution.table and len(distribution.table) > FEW_ROWS else HERE


@stage(_drawn_from, worker=_by_rows)
def distribution(given: Distribution) -> Distribution:
    """With just the distinct rows of its table."""
    return replace(given, table=given.table and given.table.condensed())


@stage(_drawn_from, pipeline.players, worker=_by_rows)
def mixture(distribution: Distribution, players: Players) -> Mixture:
    return distribution.mixture(players)


@stage(lesson.part("table"), focus)
def table_rows(table: EntityTable | None, focus: Sequence[int]) -> np.ndarray:
    """The rows of the open table, for the questions about all of them."""
    if not table:
        raise InputError("this model has no table of entities; open one from the File menu")
    if focus:
        raise InputError("a focus holds one entity's values, so it can't score a whole table")
    return table.bits


class_name, distribution_name = lesson.part("class_name"), lesson.part("game.distribution.name")

PIPELINE_SETTINGS: dict[Node[Any], Any] = {
    pipeline.classifier: classifier,
    pipeline.options: options,
    pipeline.players: players,
    pipeline.method: "circuit",
}
