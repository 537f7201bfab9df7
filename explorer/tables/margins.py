"""What stands around a table's rows: titles and the header above, and a source or notes below."""

import re

from explorer.tables import cells, dates
from explorer.tables.rows import Row, filled

FOOT = 20
"""How many of the last rows may be notes."""
_NOTE = re.compile(r"(data )?(sources?|notes?)\s*:", re.IGNORECASE)


def find_start(rows: list[list[str]], keys: set[str]) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    n_filled = [len(filled(row)) for row in rows]
    width = max(n_filled[len(rows) // 2 :])
    full = [i for i, count in enumerate(n_filled) if count >= width]
    # A title may have as many cells as the table has columns, so expected names are sought in a second full row too.
    for last in full[:2]:
        named = [_names_found(rows, i, keys) for i in range(last + 1)]
        if any(named):
            return max(range(last + 1), key=lambda i: (named[i], n_filled[i])), True
    start = next(i for i, count in enumerate(n_filled) if 2 * count > width)
    is_data = _is_mostly_values(rows[start]) or _fits_the_rows_below(rows[start], rows[start + 1 :])
    if is_data and not is_numbering(rows[start]):
        return next(i for i, row in enumerate(rows) if i == start or len(row) >= width), False
    return start, True


def matches(row: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(cells.name_key, row))) if keys else 0


def is_numbering(row: list[str]) -> bool:
    """0,1,2,… is the header that pandas writes for unnamed columns. A bare 0,1 is more likely an entity."""
    texts = filled(row)
    return texts == [str(i) for i in range(len(texts))] and (len(texts) > 2 or not row[0].strip())


def _names_found(rows: list[list[str]], i: int, keys: set[str]) -> int:
    """How many expected names row i has. A lone one that comes again in its column may be a value."""
    count = matches(rows[i], keys)
    if count != 1:
        return count
    k = next(k for k, text in enumerate(rows[i]) if cells.name_key(text) in keys)
    comes_again = any(row != rows[i] and row[k : k + 1] == [rows[i][k]] for row in rows)
    return int(not comes_again or not _fits_the_rows_below(rows[i], rows[i + 1 :]))


def _is_value(text: str) -> bool:
    return cells.resembles_number(text) or cells.bit(text) is not None or dates.resembles_date(text)


def _is_mostly_values(row: list[str]) -> bool:
    """A header or a title has words. Among words, y and n are names."""
    texts = filled(row)
    values = [text for text in texts if _is_value(text)]
    beyond_doubt = [text for text in values if text.lower() not in ("y", "n")]
    return len(values) == len(texts) > 1 or 2 * len(beyond_doubt) > len(texts)


def _fits_the_rows_below(top: list[str], below: list[list[str]]) -> bool:
    """Whether it has values over columns of values, and words that come again in their columns."""
    below = [row for row in below if row != top]  # files that were joined repeat their header
    fitting = total = 0
    for k, text in enumerate(map(str.strip, top)):
        column = [row[k].strip() for row in below if k < len(row) and not cells.is_empty(row[k])]
        if cells.is_empty(text) or not column:
            continue
        total += 1
        if text in column:
            fitting += 1
        elif 2 * sum(map(_is_value, column)) > len(column):
            if not _is_value(text) or text.lower() in ("y", "n"):
                return False
            fitting += 1
    return fitting > 0 and 2 * fitting >= total


def count_notes(last: list[Row], width: int) -> int:
    """How many of a table's last rows are text below it.

    None of them fills the table's columns, or has a value in one. The first starts with 'Source:' or 'Note:', or
    follows an empty line.
    """
    start = len(last)
    for i in reversed(range(1, len(last))):
        number, row = last[i]
        texts = filled(row)
        if len(texts) >= width or _is_value(texts[0]) or (len(row) >= width and any(map(_is_value, texts))):
            break
        is_lone = len(texts) == 1 and (len(row) < width or (width > 2 and " " in texts[0]))
        is_set_off = number > last[i - 1][0] + 1 and (i == 1 or last[i - 1][0] == last[i - 2][0] + 1)
        if _NOTE.match(texts[0]) or (is_lone and is_set_off):
            start = i
        elif len(texts) > 1:
            break
    return len(last) - start
