"""The entities as the caller gave them, so that their scores can go back in the caller's own terms."""

from collections import Counter
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.pictures import PictureLayout
from explorer.model.regions import NamedGroups


@dataclass(frozen=True, eq=False)
class Pictures:
    layout: PictureLayout
    pixels: np.ndarray
    """As they were given, by picture, row, column and channel."""
    players: np.ndarray
    """Each pixel's player, in the shape of one given picture. A pixel that a focus holds has -1."""

    @classmethod
    def of(cls, given: Any, layout: PictureLayout, seats: NamedGroups) -> Self:
        player_of = np.full(layout.features.size, -1)
        for player, (_, features) in enumerate(seats):
            player_of[list(features)] = player
        return cls(layout, layout.channels_last(np.array(given)), player_of[layout.features])

    @property
    def every_pixel_plays(self) -> bool:
        return self.players.max() + 1 == self.players.size

    def spread(self, by_player: np.ndarray) -> np.ndarray:
        """Pictures in which a player's pixels share its score equally, so that each picture has the same sum."""
        plays = self.players >= 0
        sizes = np.bincount(self.players[plays])
        return np.where(plays, (by_player / sizes)[..., self.players], 0.0)


@dataclass(frozen=True, eq=False)
class Given:
    index: Any = None
    """A pandas table's own."""
    columns: dict[str, str] = field(default_factory=dict)
    """By player: the raw column that it alone is made from."""
    raw: dict[str, np.ndarray] = field(default_factory=dict)
    """By player: that column's values, if they were given."""
    pictures: Pictures | None = None

    @classmethod
    def of(
        cls, source: Any, table: EntityTable, layout: PictureLayout | None, seats: NamedGroups, columns: dict[str, str]
    ) -> Self:
        """The `table` was read from the `source`. Nothing is shared with that, since the caller may change it."""
        index = None
        if hasattr(source, "iloc"):
            index = source.index if source.ndim == 2 else source.to_frame().columns
        if layout and layout.features.size == table.bits.shape[1]:
            return cls(pictures=Pictures.of(source, layout, seats))
        raw = {name: table.raw[column].copy() for name, column in columns.items() if column in table.raw}
        return cls(index, columns, raw)

    def __getitem__(self, rows: Any) -> "Given":
        """One entity stays a table of one."""
        rows = [rows] if isinstance(rows, Integral) else rows
        return replace(
            self,
            index=None if self.index is None else self.index[rows],
            raw={name: values[rows] for name, values in self.raw.items()},
            pictures=self.pictures and replace(self.pictures, pixels=self.pictures.pixels[rows]),
        )


def own_columns(model: Model, seats: NamedGroups) -> dict[str, str]:
    """By player: the raw column that it is made from, if it has all that column's features and no others."""
    n_features = Counter(feature.column for feature in model.features)
    names, found = {name for name, _ in seats}, {}
    for name, members in seats:
        column, *others = {model.features[i].column for i in members}
        if column and not others and n_features[column] == len(members) and (column == name or column not in names):
            found[name] = column
    return found
