"""Results on standard output, written in batches so that a million rows need no more memory than a few."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

_BATCH = 4096


def _encode(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def print_json(result: Mapping[str, Any]) -> None:
    """Non-ASCII text is escaped, so the output reads the same in any console."""
    for number, (key, value) in enumerate(result.items()):
        sys.stdout.write(f"{', ' if number else '{'}{json.dumps(key)}: ")
        if isinstance(value, np.ndarray):
            sys.stdout.write("[")
            for start in range(0, len(value), _BATCH):
                sys.stdout.write(("," if start else "") + _encode(value[start : start + _BATCH].tolist())[1:-1])
            sys.stdout.write("]")
        else:
            sys.stdout.write(json.dumps(value))
    sys.stdout.write("}\n")


def print_table(rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> None:
    """Aligned columns; those in `right` are aligned to the right."""
    cells = [[_printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        print("  ".join(gaps[k] + cell if k in right else cell + gaps[k] for k, cell in enumerate(row)).rstrip())


def print_numbers(
    header: Sequence[str], formats: Sequence[str], *columns: np.ndarray, ids: Mapping[str, Sequence[str]] | None = None
) -> None:
    """A long table: any `ids`, a row number and then the columns of each array, each in a %-format such as '+.4f'."""
    margins = map("".join, zip(*(_padded([name, *texts]) for name, texts in (ids or {}).items()), strict=True))
    sys.stdout.write(next(margins, ""))
    header = [_printable(name) for name in ("entity", *header)]
    widths = [max(_width(name), 7) for name in header]
    print("  ".join(" " * (width - _width(name)) + name for name, width in zip(header, widths, strict=True)))
    specs = zip(("d", *formats), widths, strict=True)
    line = "  ".join(f"%+{width}{spec[1:]}" if spec[0] == "+" else f"%{width}{spec}" for spec, width in specs) + "\n"
    for rows in _batches(np.arange(1, len(columns[0]) + 1), *columns):
        text = line * len(rows) % tuple(rows.ravel().tolist())
        sys.stdout.write("".join(next(margins) + row for row in text.splitlines(keepends=True)) if ids else text)


def _padded(texts: Sequence[str]) -> Iterator[str]:
    """A column of text, with the gap that follows it."""
    texts = list(map(_printable, texts))
    width = max(map(_width, texts)) + 2
    return (text + " " * (width - _width(text)) for text in texts)


def _batches(*columns: np.ndarray) -> Iterator[np.ndarray]:
    for start in range(0, len(columns[0]), _BATCH):
        yield np.column_stack([column[start : start + _BATCH] for column in columns])


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _width(text: str) -> int:
    """In a terminal's columns. An accent takes none, and an East Asian character two."""
    visible = [character for character in text if not unicodedata.combining(character)]
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)
