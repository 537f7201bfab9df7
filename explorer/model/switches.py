"""Switches, each of which chooses between two sets of values for some features.

Over k switches any classifier, of any size and with any inputs, is a Boolean classifier with k features:
`classifier.switched(switches)`. A focus and the game between an entity and a reference are two cases of that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Switches:
    members: Sequence[Sequence[int]]
    """Each switch's features. It has at least one, and no feature has two switches."""
    on: np.ndarray
    """Every feature's value while its switch is 1."""
    off: np.ndarray
    """And while it is 0. A feature with no switch is held, and has the same value in both."""

    @classmethod
    def of_focus(cls, free: Sequence[int], entity: np.ndarray) -> Self:
        """Each feature in `free` is its own switch, and the others are held at the entity's values."""
        on, off = entity.copy(), entity.copy()
        on[list(free)], off[list(free)] = 1, 0
        return cls([(i,) for i in free], on, off)

    @classmethod
    def between(cls, entity: np.ndarray, reference: np.ndarray, members: Sequence[Sequence[int]] | None = None) -> Self:
        """1 gives a switch's features the entity's values, and 0 the reference's. By default each feature has one."""
        members = [(i,) for i in range(len(entity))] if members is None else members
        switched, off = list(chain.from_iterable(members)), entity.copy()
        off[switched] = reference[switched]
        return cls(members, entity, off)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def features(self) -> np.ndarray:
        """Those that have a switch, switch by switch."""
        return np.fromiter(chain.from_iterable(self.members), dtype=np.intp)

    @cached_property
    def switch_of(self) -> np.ndarray:
        """Each feature's switch, or -1 if it is held."""
        switches = np.full(len(self.on), -1)
        switches[self.features] = np.repeat(np.arange(len(self)), list(map(len, self.members)))
        return switches

    @property
    def are_single(self) -> bool:
        """Whether every switch has just one feature."""
        return len(self.features) == len(self)

    def entities(self, settings: np.ndarray) -> np.ndarray:
        """The features' values, for each row of settings of the switches."""
        return np.where(settings[..., self.switch_of], self.on, self.off)

    def totals(self, columns: np.ndarray) -> np.ndarray:
        """From a column for each of `features`, the sum for each switch."""
        if self.are_single:
            return columns
        return np.add.reduceat(columns, np.cumsum([0, *map(len, self.members[:-1])]), axis=1)

    # With features and switches as ±1, a feature's value is `fixed` + `follows` × its switch.

    @cached_property
    def fixed(self) -> np.ndarray:
        """±1 for a binary feature that is the same either way, and else 0."""
        return self.on.astype(np.int8) + self.off.astype(np.int8) - 1

    @cached_property
    def follows(self) -> np.ndarray:
        """+1 for a binary feature that equals its switch, -1 for one that is the opposite, and else 0."""
        return self.on.astype(np.int8) - self.off.astype(np.int8)


def differing(on: np.ndarray, off: np.ndarray, members: Sequence[Sequence[int]]) -> np.ndarray:
    """For each pair of rows and each set of features, whether any of those differs. The rows may be broadcast."""
    apart = (on != off)[..., list(chain.from_iterable(members))]
    if apart.shape[-1] == len(members):
        return apart
    return np.logical_or.reduceat(apart, np.cumsum([0, *map(len, members[:-1])]), axis=-1)
