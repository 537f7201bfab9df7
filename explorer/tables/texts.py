"""Many cells of text in one buffer. A Python string for each would take most of the time of reading a table."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

JOINT = "\0"
"""Follows each cell in a buffer."""
_FEW = 32
_SHORT = 64
_MARGIN = bytes(_SHORT)
"""Ends a buffer, so that the last cell can be read at any width."""
_MASKS = np.tri(_SHORT, k=-1, dtype=np.uint8) * np.uint8(255)
"""Row n keeps the first n bytes."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of cells, or rows of them. It is indexed as its arrays are."""

    data: bytes | bytearray
    """UTF-8."""
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        joined = JOINT.join([*texts, ""])
        if joined.count(JOINT) > len(texts):  # fixed-width exports pad their text with NULs
            return cls.of([text.replace(JOINT, " ") for text in texts])
        return cls.of_joined(joined.encode(errors="surrogatepass"))

    @classmethod
    def of_joined(cls, data: bytes) -> Self:
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(JOINT))
        starts = np.zeros_like(ends)
        starts[1:] = ends[:-1] + 1
        return cls(data + _MARGIN, starts, ends - starts)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int | slice | np.ndarray | tuple) -> "Texts":
        return Texts(self.data, self.starts[index], self.lengths[index])

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    @cached_property
    def _strings(self) -> list[str]:
        if self.suits_arrays:
            pieces = self.padded.view(f"S{self.padded.shape[1]}").ravel().tolist()
        else:
            pieces = [self.data[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]
        return JOINT.encode().join([*pieces, b""]).decode(errors="surrogatepass").split(JOINT)[:-1]

    def text(self, index: int) -> str:
        start = int(self.starts[index])
        return self.data[start : start + int(self.lengths[index])].decode(errors="surrogatepass")

    @property
    def ends(self) -> np.ndarray:
        return self.starts.astype(np.intp) + self.lengths

    def in_rows(self, width: int) -> "Texts":
        return Texts(self.data, self.starts.reshape(-1, width), self.lengths.reshape(-1, width))

    def start_visibly(self) -> np.ndarray:
        """A quick test. A cell that fails it may still be more than white space."""
        first = np.frombuffer(self.data, np.uint8)[self.starts]
        return (first >= ord("!")) & (first <= ord("~"))

    @cached_property
    def suits_arrays(self) -> bool:
        """Whether the cells are short enough to be padded, and so many that it pays."""
        return len(self) >= _FEW and self.lengths.max() < _SHORT

    @cached_property
    def padded(self) -> np.ndarray:
        """A row of bytes for each cell, which ends in at least one zero."""
        return self._padded_to(1)

    def _padded_to(self, multiple: int) -> np.ndarray:
        width = (int(self.lengths.max(initial=0)) // multiple + 1) * multiple
        stretches = np.ndarray(len(self.data) - width + 1, f"V{width}", self.data, strides=(1,))
        rows = stretches[self.starts].view(np.uint8).reshape(-1, width)
        rows &= _MASKS[:, :width].take(self.lengths, axis=0)
        return rows

    def all_bytes(self) -> bytes:
        """With zeros here and there, to search and count in."""
        return self.padded.tobytes() if self.suits_arrays else "".join(self).encode(errors="surrogatepass")

    def distinct(self) -> tuple["Texts", np.ndarray]:
        """Each text once, in the order of first appearance, and for each cell its place among them."""
        rows = np.arange(len(self))
        seen: dict[str, int] = {}
        if len(self) < 16 * _FEW or not self.suits_arrays:
            first = np.fromiter(map(seen.setdefault, self, itertools.count()), np.intp, len(self))
        else:
            first = _first_alike(self._padded_to(8).view(np.uint64).T)
        kept = np.flatnonzero(first == rows)
        places = np.empty(len(self), np.min_scalar_type(len(kept)))
        places[kept] = np.arange(len(kept))
        found = self if len(kept) == len(self) else self[kept]
        if seen:
            vars(found)["_strings"] = list(seen)  # so that they aren't decoded again
        return found, places[first]


def _first_alike(parts: np.ndarray) -> np.ndarray:
    """For each column of `parts`, the first that equals it. This is a hash table, filled all at once."""
    n_cells = parts.shape[1]
    slot_bits = min(n_cells.bit_length(), 20)
    hashes = np.zeros(n_cells, np.uint64)
    first, waiting = np.empty(n_cells, np.intp), np.arange(n_cells)
    unsettled = parts
    while len(waiting):
        for part in unsettled:
            hashes = (hashes ^ (hashes >> 29) ^ part) * _MIXER
        slots = (hashes >> (64 - slot_bits)).view(np.int64)
        owners = np.full(2**slot_bits, n_cells)
        np.minimum.at(owners, slots, waiting)
        first[waiting] = found = owners[slots]
        # Those whose slot went to another text try again, with their hashes mixed once more.
        differs = np.zeros(len(waiting), bool)
        for part, whole in zip(unsettled, parts, strict=True):
            differs |= part != whole[found]
        again = np.flatnonzero(differs)
        waiting, hashes, unsettled = waiting[again], hashes[again], unsettled[:, again]
    return first
