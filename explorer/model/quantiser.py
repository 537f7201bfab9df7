"""A staircase that a network applies to each real input, before its first layer."""

from dataclasses import dataclass

import numpy as np

from explorer.errors import InputError

MAX_LEVELS = 256


@dataclass(frozen=True, eq=False)
class Quantiser:
    """Input i takes staircase s = kinds[i]. It is worth values[s][k] when it is at least k of cuts[s]."""

    cuts: tuple[np.ndarray, ...]
    values: tuple[np.ndarray, ...]
    kinds: np.ndarray

    def __post_init__(self) -> None:
        if [len(cuts) + 1 for cuts in self.cuts] != list(map(len, self.values)):
            raise InputError("each staircase needs one value more than it has cuts")
        if not all((np.diff(cuts) >= 0).all() for cuts in self.cuts):
            raise InputError("a staircase's cuts must rise")
        if not all((np.abs(values) < 1e100).all() for values in self.values):
            raise InputError("a staircase's values must be finite")
        if not set(self.kinds.tolist()) <= set(range(len(self.cuts))):
            raise InputError(f"the staircases are numbered from 0 to {len(self.cuts) - 1}")

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        result = np.empty(rows.shape)
        for kind, (cuts, values) in enumerate(zip(self.cuts, self.values, strict=True)):
            own = self.kinds == kind
            result[..., own] = values[np.searchsorted(cuts, rows[..., own], side="right")]
        return result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quantiser) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[bytes, ...]:
        return tuple(array.tobytes() for array in (*self.cuts, *self.values, self.kinds))
