"""What `cells.number` gives, for many cells at once."""

import itertools
import struct

import msgspec
import numpy as np

from explorer.tables import cells
from explorer.tables.texts import JOINT, Texts

_CELLS_AT_ONCE = 2**14
_JSON = msgspec.json.Decoder(list[float])


def numbers_in(words: Texts, mark: str) -> np.ndarray | None:
    """By this decimal mark, or None if any cell is no number."""
    if not words.suits_arrays:
        return _one_by_one(words, mark)
    if cells.number(words.text(0), mark) is None:  # most columns of words, and most wrong marks
        return None
    values = np.empty(len(words))
    for start in range(0, len(words), _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        is_read = _read_as_json(words.padded[part], mark, values[part])
        if not is_read.all():
            others, codes = words[part][~is_read].distinct()
            if (numbers := _one_by_one(others, mark)) is None:
                return None
            values[part][~is_read] = numbers[codes]
    return values


def _one_by_one(words: Texts, mark: str) -> np.ndarray | None:
    values = map(cells.number, words, itertools.repeat(mark))
    numbers = list(itertools.takewhile(lambda value: value is not None, values))
    return np.array(numbers, dtype=np.float64) if len(numbers) == len(words) else None


def _read_as_json(padded: np.ndarray, mark: str, values: np.ndarray) -> np.ndarray:
    """Fill in the values of cells such as -12.5, and tell which those are.

    Every number of JSON is one to Python, with the same value, and JSON's parser is several times as fast.
    """
    first, none = padded[:, 0].copy(), np.zeros(len(padded), bool)
    is_negative = first == ord("-")
    is_plain = (first >= ord("0")) & (first <= ord("9"))
    if is_negative.any():
        is_plain |= is_negative & (padded[:, 1] != 0)
    rows = padded.compress(is_plain, axis=0)
    if mark == ",":
        if (rows == ord(".")).any():
            return none
        _replace(rows, ",", ".")
    else:
        _replace(rows, cells.STORED, " ")
    _replace(rows, JOINT, " ")
    rows[:, -1] = ord(",")
    try:
        numbers = _JSON.decode(b"".join([b"[", rows.ravel()[:-1].data, b"]"]))
    except msgspec.DecodeError:
        return none
    if len(numbers) != len(rows):  # a cell has a comma of its own
        return none
    values[is_plain] = np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))
    np.copysign(values, 0.5 - is_negative, out=values)  # JSON has no -0
    return is_plain


def _replace(rows: np.ndarray, old: str, new: str) -> None:
    rows ^= (rows == ord(old)).view(np.uint8) * np.uint8(ord(old) ^ ord(new))
