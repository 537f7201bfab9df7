"""How many entities meet a condition or lie near an entity, and how many of those have label 1."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from explorer.logic.gates import Gates
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.model.distribution import Mixture
from explorer.questions.diagram import PlayerDiagram

if TYPE_CHECKING:
    from explorer.logic.store import Store


@dataclass(frozen=True)
class Count:
    """How many entities meet some conditions, as `Explainer.count` gives it."""

    entities: int
    """The possible entities that meet the conditions."""
    models: int
    """Those of them with label 1."""
    probability: float
    """Of meeting the conditions, under the distribution."""
    label_probability: float | None
    """Of label 1, given the conditions. None if they have no chance."""
    focused: bool = False
    """Whether the features outside the focus were held at one entity's values."""


def count(
    diagram: PlayerDiagram, mixture: Mixture, where: Gates | None, centre: np.ndarray | None, radius: int | None
) -> Count:
    store = diagram.new_store("Compiling the conditions")
    root = TRUE if where is None else where.diagram(store, where.root, _leaves(diagram, store))
    if centre is not None and radius is not None:
        root = store.conjoin(root, _ball(store, diagram.values(centre[None])[:, 0].tolist(), radius))
    condition = diagram.of_node(store, root)
    both = diagram if root == TRUE else diagram.of_node(store, store.conjoin(root, diagram.root_in(store)))

    entities, models = (each.counts(each.label_one)[0] for each in (condition, both))
    met, met_with_one = (float(each.expected(each.label_one, mixture)[0]) for each in (condition, both))
    return Count(entities, models, min(met, 1.0), min(met_with_one / met, 1.0) if met else None)


def _leaves(diagram: PlayerDiagram, store: "Store") -> dict[int, int]:
    """Each literal's diagram. A member of a group is true at one value of the group's level."""
    nodes, members = {FALSE: FALSE, TRUE: TRUE}, diagram.players.members
    for level, player in enumerate(diagram.order):
        true_at = enumerate(members[player]) if len(members[player]) > 1 else [(1, members[player][0])]
        for value, variable in true_at:
            if variable < len(diagram.players.feature_names):
                node = store.node(level, [int(other == value) for other in range(store.values[level])])
                nodes[literal(variable)], nodes[literal(variable, False)] = node, store.negate(node)
    return nodes


def _ball(store: "Store", centre: list[int], radius: int) -> int:
    """The entities that differ from the centre in at most `radius` players."""
    if radius >= len(centre):
        return TRUE
    within = np.full(radius + 1, TRUE)  # by the changes that are still allowed
    for level in reversed(range(len(centre))):
        children = np.tile(np.concatenate([[FALSE], within[:-1]]), (store.values[level], 1))
        children[centre[level]] = within
        within = store.nodes(level, children)
    return int(within[radius])
