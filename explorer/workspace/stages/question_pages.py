"""The questions of the pages Shap and Data, as stages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.errors import LimitError
from explorer.figures.map.orders import Orders, chances_in_order, steps_in_orders
from explorer.formats import query_text
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.entities import EntityTable
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.switches import Switches
from explorer.questions import counts, influence
from explorer.questions import robustness as whole
from explorer.questions.diagram import PlayerDiagram, player_diagram
from explorer.questions.every_reason import EveryReason, every_reason, relevant_players
from explorer.questions.reasons import Reasons
from explorer.questions.reasons import reasons as reasons_of
from explorer.runtime.graph import HERE, Node, choice, stage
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


@stage(
    player_diagram,
    state.mixture,
    state.lesson.part("inquiry.where"),
    state.lesson.part("inquiry.radius"),
    state.lesson.part("model.feature_names"),
    state.focus,
    state.held,
    state.entity,
    worker="analysis",
)
def count(
    diagram: PlayerDiagram,
    mixture: Mixture,
    where: str,
    radius: int | None,
    names: Sequence[str],
    focus: Sequence[int],
    held: np.ndarray | None,
    entity: np.ndarray,
) -> counts.Count:
    gates = None
    if where.strip():
        condition = query_text.condition(where, names)
        gates = condition.gates if held is None else condition.switched(Switches.of_focus(focus, held)).gates
    if radius is not None:
        diagram.players.check(entity[None])
    return counts.count(diagram, mixture, gates, entity, radius)
