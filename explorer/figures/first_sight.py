"""How much of a lesson's SDD and circuit is shown, given its entity, its folding and its selection."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from explorer.figures.excerpt import Excerpt, excerpt
from explorer.figures.folding import Folding
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.sdd import Sdd

WHOLE = 40
"""A diagram with no more elements or gates than this is legible whole."""
LONGEST_PATH, LONGEST_IN_BRIEF, LONGEST_IN_GATES = 6, 2, 4
"""A longer path is opened only this far at first, so that the diagram is legible when it is fitted to its pane."""


def sdd_excerpt(
    sdd: Sdd, folding: Folding, entity: np.ndarray | None, wanted: Sequence[int] = (), brief: bool = False
) -> Excerpt:
    path = {} if entity is None else sdd.path(entity)
    if not folding.path_only:
        path = dict(islice(path.items(), LONGEST_IN_BRIEF if brief else LONGEST_PATH))
    top = 0 if brief and path else 6
    return excerpt(sdd, folding, path, 10 if brief else WHOLE, top, wanted)


def circuit_excerpt(
    circuit: Circuit, sdd: Sdd, folding: Folding, entity: np.ndarray | None, wanted: Sequence[int] = ()
) -> Excerpt:
    """The entity's path is the gates that were made for the SDD nodes on its path."""
    nodes = [] if entity is None else list(sdd.path(entity))
    if not folding.path_only:
        nodes = nodes[:LONGEST_IN_GATES]
    path = {gate: 0 for node in nodes for gate in circuit.made_for(sdd, node)}
    return excerpt(circuit, folding, path, WHOLE, 9, wanted)
