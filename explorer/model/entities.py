"""Entities: rows of 0/1 feature values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted

TRUE_WORDS = frozenset({"1", "+1", "1.0", "true", "yes", "y"})
FALSE_WORDS = frozenset({"0", "-1", "−1", "0.0", "-1.0", "false", "no", "n"})
SPELLINGS = "0/1, ±1, true/false or yes/no"


@dataclass(frozen=True, eq=False)
class EntityTable:
    """Entities to pick from, or to draw a distribution from."""

    name: str
    bits: np.ndarray
    """uint8, a row per entity."""
    counts: np.ndarray
    """int64: how many rows of the source each entity stands for."""
    classes: np.ndarray | None = None
    """int64: each entity's true class, or -1 where it is unknown."""
    raw: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The raw values behind the features, by `Feature.column`: floats (NaN if empty) or strings."""
    classes_from: str = ""
    """The column that holds `classes`, if that is not the model's target. They may then be another tool's."""
    notes: tuple[str, ...] = ()
    """What the reader passed over or met, which users should see once. They are not saved."""
    weights: np.ndarray | None = None
    """float64: if Python's caller gave any, a distribution draws each entity by these, and not by its count."""

    def __len__(self) -> int:
        return len(self.bits)

    def __repr__(self) -> str:
        return f"<EntityTable {self.name[:60]!r}: {len(self):,} × {self.bits.shape[1]:,}>"

    @property
    def firsts(self) -> np.ndarray:
        """The first row of each distinct entity."""
        return np.unique(distinct(self.bits)[1], return_index=True)[1]

    @cached_property
    def whole_columns(self) -> set[str]:
        """The raw columns whose numbers are all whole."""
        return {
            name for name, cells in self.raw.items() if cells.dtype == float and not (np.floor(cells) < cells).any()
        }

    @property
    def masses(self) -> np.ndarray:
        """A distribution draws each entity in proportion to these."""
        return self.counts if self.weights is None else self.weights

    @property
    def shares(self) -> np.ndarray:
        """The probability with which each entity is drawn."""
        return self.masses / self.masses.sum()

    def bare(self) -> "EntityTable":
        """With just what a distribution needs."""
        return EntityTable(self.name, self.bits, self.counts, weights=self.weights)

    def condensed(self) -> "EntityTable":
        """The distinct rows with their counts."""
        rows, places = distinct(self.bits)
        weights = None if self.weights is None else np.bincount(places, self.weights)
        return EntityTable(self.name, rows, np.bincount(places, self.counts).astype(np.int64), weights=weights)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, EntityTable) or (self.name, set(self.raw)) != (other.name, set(other.raw)):
            return False
        pairs = [(self.bits, other.bits), (self.counts, other.counts), (self.classes, other.classes)]
        pairs.append((self.weights, other.weights))
        pairs += [(values, other.raw[column]) for column, values in self.raw.items()]
        return self is other or all(
            np.array_equal(np.asarray(a), np.asarray(b), equal_nan=np.asarray(a).dtype == np.asarray(b).dtype == float)
            for a, b in pairs
        )


def parse_entity(text: str, n_features: int) -> np.ndarray:
    """Read '1,0,1'."""
    words = re.split(r"\s*[,;]\s*|\s+", text.lower().strip().rstrip(",;"))
    for number, word in enumerate(words, start=1):
        if word not in TRUE_WORDS | FALSE_WORDS:
            raise InputError(f"value {number} is {word!r}; write {SPELLINGS}")
    if len(words) != n_features:
        raise InputError(f"{counted(len(words), 'value')} given for {counted(n_features, 'feature')}")
    return np.array([word in TRUE_WORDS for word in words], dtype=np.uint8)


def entity_range(n_features: int, start: int, stop: int) -> np.ndarray:
    """Entities `start` to `stop` when counting up in binary, with the last feature fastest."""
    octets = np.arange(start, stop, dtype=">u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets[:, (64 - n_features) // 8 :], axis=1)[:, -n_features:]


def all_entities(n_features: int) -> np.ndarray:
    budget.reserve((n_features + 16) * 2**n_features, f"listing all 2^{n_features} entities")
    return np.ascontiguousarray(entity_range(n_features, 0, 2**n_features))


def random_entities(n_features: int, count: int, seed: int = 0) -> np.ndarray:
    """`count` distinct entities, or all there are if that is fewer."""
    rng = np.random.default_rng(seed)
    budget.reserve(4 * n_features * min(count, 2**n_features), f"{count:,} entities")
    if 2**n_features <= 4 * count:
        return rng.permutation(all_entities(n_features))[:count]
    found = np.empty((0, n_features), dtype=np.uint8)
    while len(found) < count:
        found = distinct(np.vstack([found, rng.integers(2, size=(count, n_features), dtype=np.uint8)]))[0]
    return rng.permutation(found)[:count]


def distinct(bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows in order of first appearance, and for each row its place among them."""
    if bits.shape[1] <= 62:
        keys = bits @ (1 << np.arange(bits.shape[1], dtype=np.int64))
    else:
        packed = np.ascontiguousarray(np.packbits(bits, axis=1))
        keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return bits[first[order]], np.argsort(order)[inverse]
