"""The questions of the pages Shap and Data, as stages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.errors import LimitError
from explorer.figures.map.orders import Orders, chances_in_order, steps_in_orders
from explorer.formats import query_text
from explorer.logic.compilers.as_network import network_of
from explorer.logic.gates import Gates
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.entities import EntityTable
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.switches import Switches
from explorer.questions import counts, influence, near
from explorer.questions import robustness as whole
from explorer.questions.diagram import PlayerDiagram, player_diagram
from explorer.questions.every_reason import EveryReason, every_reason, relevant_players
from explorer.questions.reasons import Reasons
from explorer.questions.reasons import reasons as reasons_of
from explorer.runtime.graph import HERE, Choice, IfPossible, Node, choice, stage
from explorer.workspace.between import is_beyond_compiling
from explorer.workspace.stages import state
from explorer.workspace.stages.shap_page import game_sdd, plain_sdd

LISTED = 30
"""Reasons of each kind."""
MAX_SIZE_FOR_RELEVANCE = 100_000
"""Relevance is worked out unasked, after every flip, only on an SDD up to this size."""


@stage(pipeline.players, state.entity)
def possible_entity(players: Players, entity: np.ndarray) -> np.ndarray:
    players.check(entity[None])
    return entity


# About one decision.


@dataclass(frozen=True)
class Why:
    found: Reasons
    every: EveryReason | None
    """None while it is being worked out."""
    players: Players
    used: list[int]
    """The features that matter to some entity."""


@stage(player_diagram, possible_entity, worker="analysis")
def why(diagram: PlayerDiagram, entity: np.ndarray) -> Iterator[Why]:
    found, used = reasons_of(diagram, entity[None])[0], diagram.used_features()
    if 2 * len(diagram) > pipeline.SMALL:
        yield Why(found, None, diagram.players, used)
    yield Why(found, every_reason(diagram, entity, LISTED), diagram.players, used)


@stage(player_diagram, possible_entity, worker="analysis")
def _irrelevant(diagram: PlayerDiagram, entity: np.ndarray) -> frozenset[str]:
    relevant = relevant_players(diagram, entity)
    return frozenset(name for player, name in enumerate(diagram.players.names) if player not in relevant)


def warm_up() -> None:
    """Load the kernels that the chart's hollow bars wait for."""
    relevant_players(pipeline.Pipeline(Network.random((3, 1))).value(player_diagram), np.zeros(3, dtype=np.uint8))


@choice(plain_sdd)
def irrelevant(sdd: Sdd) -> Node[frozenset[str]]:
    """The players that are in no sufficient reason for the entity's label."""
    if sdd.size > MAX_SIZE_FOR_RELEVANCE:
        raise LimitError("the SDD is too large to find the relevant features after every flip")
    return _irrelevant


@stage(game_sdd, pipeline.players, state.entity, state.mixture, worker="analysis")
def orders(game: Sdd, players: Players, entity: np.ndarray, mixture: Mixture) -> Orders:
    return steps_in_orders(game, players, entity, mixture)


def _by_effort(game: Sdd, players: Players, _: np.ndarray, mixture: Mixture, *__: Any) -> str:
    return HERE if game.size * len(players) * len(mixture.rows) <= pipeline.SMALL else "analysis"


@stage(game_sdd, pipeline.players, state.entity, state.mixture, worker=_by_effort)
def chances(
    game: Sdd, players: Players, entity: np.ndarray, mixture: Mixture, order: Sequence[int], stops: Sequence[int]
) -> list[float]:
    """The view adds the order and the stops."""
    return chances_in_order(game, players, entity, mixture, order, stops)


# About the whole classifier.


@stage(state.lesson.part("data"), state.focus)
def _data(table: EntityTable | None, focus: Sequence[int]) -> EntityTable | None:
    """Without its raw columns, which are slow to send to a worker."""
    if table is None or focus:
        return None
    return EntityTable(table.name, table.bits, table.counts)


@stage(player_diagram, state.mixture, worker="analysis")
def influences(diagram: PlayerDiagram, mixture: Mixture) -> influence.Influences:
    return influence.influences(diagram, mixture)


@stage(player_diagram, influences, _data, worker="analysis")
def protected(
    diagram: PlayerDiagram, found: influence.Influences, table: EntityTable | None, player: int
) -> whole.Protected:
    if table is not None:
        diagram.players.check(table.bits, "row")
    return whole.protected(diagram, found, table, player)


@stage(player_diagram, state.mixture, _data, worker="analysis")
def robustness(
    diagram: PlayerDiagram, mixture: Mixture, table: EntityTable | None
) -> tuple[whole.Robustness, list[int]]:
    """Over all entities, and over the table's rows."""
    if table is None:
        return whole.robustness(diagram, mixture), []
    diagram.players.check(table.bits, "row")
    return whole.robustness(diagram, mixture), whole.table_robustness(diagram, table)


_radius = state.lesson.part("inquiry.radius")
_CONDITION = state.lesson.part("inquiry.where"), state.lesson.part("model.feature_names"), state.focus, state.held


def _condition(where: str, names: Sequence[str], focus: Sequence[int], held: np.ndarray | None) -> Gates | None:
    if not where.strip():
        return None
    condition = query_text.condition(where, names)
    return condition.gates if held is None else condition.switched(Switches.of_focus(focus, held)).gates


@stage(player_diagram, state.mixture, _radius, state.entity, *_CONDITION, worker="analysis")
def _count_on_diagram(
    diagram: PlayerDiagram, mixture: Mixture, radius: int | None, entity: np.ndarray, *condition: Any
) -> counts.Count:
    if radius is not None:
        diagram.players.check(entity[None])
    return counts.count(diagram, mixture, _condition(*condition), entity, radius)


@stage(pipeline.network, pipeline.players, state.mixture, _radius, possible_entity, *_CONDITION, worker="analysis")
def _count_by_trying(
    network: Network, players: Players, mixture: Mixture, radius: int | None, entity: np.ndarray, *condition: Any
) -> counts.Count:
    if radius is None:
        raise LimitError("this network doesn't compile, so only the entities within some flips can be counted")
    where = _condition(*condition)
    return near.count_by_trying(network, players, mixture, None if where is None else network_of(where), entity, radius)


@choice(pipeline.classifier, _radius)
def count(classifier: Classifier, radius: int | None) -> Node[counts.Count]:
    """Near the entity, a network that doesn't compile is asked about each entity in turn."""
    if radius is None or not isinstance(classifier, Network):
        return _count_on_diagram
    if is_beyond_compiling(classifier):
        return _count_by_trying
    return Choice(lambda sdd: _count_by_trying if sdd is None else _count_on_diagram, (IfPossible(game_sdd),))
