"""The questions as methods of `Explainer`, with names in place of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats import formula_text
from explorer.questions import counts, stages
from explorer.questions import robustness as whole
from explorer.questions.counts import Count
from explorer.questions.every_reason import LISTED, EveryReason, every_reason
from explorer.questions.game import Game
from explorer.questions.reasons import holding_probability, reasons


@dataclass(frozen=True)
class Reason:
    sufficient: list[str]
    """Features whose values fix the label, none of which can be dropped."""
    flips: list[str] | None
    """The fewest features to flip for the other label; None if the classifier is constant."""
    values: dict[str, int] = field(default_factory=dict, compare=False)
    """The entity's 0 or 1 for each feature in those two lists."""
    focused: bool = field(default=False, compare=False)
    """Whether this holds only with the features outside the focus at the entity's values."""


@dataclass(frozen=True, repr=False)
class Inspection(whole.Influences):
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
    protected: whole.Protected | None
    distribution: str
    focused: bool


class Questions(Game):
    """Each respects the groups, the distribution and the focus."""

    # About one decision.

    def reasons(self, entities: Any) -> list[Reason]:
        """One sufficient reason for each entity's label, and the fewest flips that change it."""
        bits, names = self._table(entities).bits, self.players.feature_names
        result = {}
        for rows, pipeline, free in self._games(bits):
            answers = reasons(pipeline.value(stages.diagram), free)
            for row, found, entity in zip(rows.tolist(), answers, free, strict=True):
                values = {names[i]: entity.item(i) for i in (*found.sufficient, *(found.flips or ()))}
                flips = None if found.flips is None else [names[i] for i in found.flips]
                result[row] = Reason([names[i] for i in found.sufficient], flips, values, self.focus is not None)
        return [result[row] for row in range(len(bits))]

    def every_reason(self, entities: Any, limit: int = LISTED) -> list[EveryReason]:
        """Each entity's sufficient reasons and contrastive explanations, up to `limit` of each, shortest first."""
        if not isinstance(limit, Integral) or limit < 1:
            raise InputError(f"the limit must be a whole number of at least 1, not {limit!r}")
        bits, names_listed = self._table(entities).bits, 0
        result: dict[int, EveryReason] = {}
        for rows, pipeline, free in self._games(bits):
            for row, entity in zip(rows.tolist(), free, strict=True):
                budget.tick("Finding every reason", len(result) / len(bits))
                found = every_reason(pipeline.value(stages.diagram), entity, limit)
                result[row] = replace(found, focused=self.focus is not None)
                names_listed += sum(8 + len(names) for names in found.all_sufficient + found.all_contrastive)
                budget.reserve(30 * names_listed, "listing so many reasons")
        return [result[row] for row in range(len(bits))]

    def probability(self, entities: Any, kept: Sequence[str]) -> np.ndarray:
        """That each entity's label stays when the `kept` players have its values, and the others are drawn."""
        bits, players = self._table(entities).bits, self._players_named(kept)
        result = np.empty(len(bits))
        for rows, pipeline, free in self._games(bits):
            diagram = pipeline.value(stages.diagram)
            for row, entity in zip(rows.tolist(), free, strict=True):
                result[row] = holding_probability(diagram, entity, self._mixture, players)
        return result

    # About the whole classifier.

    @property
    def ignored_features(self) -> list[str]:
        """The features that change no entity's label."""
        used = set(self.pipeline.sdd.used_features())
        return [name for i, name in enumerate(self.model.feature_names) if i not in used]

    def inspect(self, *, table: Any = None, protected: str | None = None, entity: Any = None) -> Inspection:
        """Each player's direction and influence, and how many flips the entities need.

        `table` defaults to the model's own entities. Under a focus, `entity` has the values that are held.
        """
        if self.focus is None and entity is not None:
            raise InputError("an entity only gives the values that a focus holds, and there is no focus")
        if self.focus is not None and table is not None:
            raise InputError("a focus holds one entity's values, so it can't go through a whole table")
        player = None if protected is None else self._players_named([protected])
        if player and len(player) > 1:
            raise InputError(f"{protected!r} is several players without groups; name one of its features")
        bits, pipeline = self._one_game(entity)
        source = self.model.entities if table is None and self.focus is None else table
        rows = None if source is None else self._table(source)

        diagram = pipeline.value(stages.diagram)
        found = whole.influences(diagram, self._mixture)
        if bits is not None:
            found = found.within(bits, self.focus or ())
        robustness = whole.robustness(diagram, self._mixture)
        return Inspection(
            **vars(found),
            entities=diagram.total,
            robustness=robustness.counts,
            robustness_shares=robustness.shares,
            table_robustness=None if rows is None else whole.table_robustness(diagram, rows),
            complete=robustness.complete,
            protected=whole.protected(diagram, found, rows, player[0]) if player else None,
            distribution=self.distribution.name,
            focused=self.focus is not None,
        )

    def count(self, where: str | None = None, entity: Any = None, radius: int | None = None) -> Count:
        """The entities that satisfy the formula `where`, and are within `radius` flips of `entity`."""
        if radius is not None and (entity is None or radius < 0 or radius % 1 != 0):
            raise InputError("a radius is a whole number from 0 up, and needs an entity to measure from")
        if entity is not None and radius is None and self.focus is None:
            raise InputError("an entity needs a radius to count within")
        with located("the condition"):
            condition = None if where is None else formula_text.parse(where, self.model.feature_names)
        bits, pipeline = self._one_game(entity)
        gates, centre = None if condition is None else condition.gates, bits
        if self.focus is not None and bits is not None:
            gates = None if condition is None else condition.focused(self.focus, bits).gates
            centre = bits[self.focus]
        radius = None if radius is None else int(radius)
        found = counts.count(pipeline.value(stages.diagram), self._mixture, gates, centre, radius)
        return replace(found, focused=self.focus is not None)
