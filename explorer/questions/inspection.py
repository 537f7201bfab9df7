"""What `inspect` reports: influence, robustness, and the decisions that turn on a protected player."""

from dataclasses import dataclass

import numpy as np

from explorer.model.distribution import Mixture
from explorer.model.entities import EntityTable
from explorer.model.game import Game
from explorer.questions.diagram import PlayerDiagram
from explorer.questions.influence import Influences, influences
from explorer.questions.robustness import Protected, protected, robustness, table_robustness


@dataclass(frozen=True, repr=False)
class Inspection(Influences):
    """What holds over all entities, as `Explainer.inspect` gives it. The dicts go by the players' names."""

    entities: int
    """How many are possible."""
    robustness: list[int]
    """How many of them need 1, 2, … flips for the other label. A change of category counts once."""
    robustness_shares: list[float]
    """The same as probabilities under the distribution."""
    table_robustness: list[int] | None
    """The same for the table's rows."""
    complete: bool
    """False if a limit cut the first two of those lists short."""
    protected: Protected | None
    """For the protected player: the `decisions` and table `rows` that turn on it alone, with an `example`."""
    distribution: str
    """The one that sets the probabilities, in words."""
    focused: bool
    """Whether the features outside the focus were held at one entity's values."""


def inspection(
    diagram: PlayerDiagram,
    mixture: Mixture,
    game: Game,
    held: np.ndarray | None,
    rows: EntityTable | None,
    protected_player: int | None,
) -> Inspection:
    """`held` is the entity whose values the game's focus holds."""
    found = influences(diagram, mixture)
    if held is not None:
        found = found.within(held, game.focus)
    flips = robustness(diagram, mixture)
    return Inspection(
        **vars(found),
        entities=diagram.total,
        robustness=flips.counts,
        robustness_shares=flips.shares,
        table_robustness=None if rows is None else table_robustness(diagram, rows),
        complete=flips.complete,
        protected=None if protected_player is None else protected(diagram, found, rows, protected_player),
        distribution=game.distribution.name,
        focused=bool(game.focus),
    )
