"""What stands around a table's rows: titles and the header above, and a source or notes below."""

import re

from explorer.tables import cells, dates
from explorer.tables.rows import Row, filled

FOOT = 20
"""How many of the last rows may be notes."""
_NOTE = re.compile(
    r"(data )?(sources?|notes?|quellen?|fuentes?|fontes?|notas?|bron|anmerkungen|hinweis)\s*(:|[-–—] )"
    r"|(generated|exported|printed|downloaded|retrieved|created|last updated|updated) (on|at|by|from|\d)"
    r"|[*†‡#]+ ?[^\W\d]\w* \w|©|copyright |\(\d+ rows?( affected)?\)$",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-–—=_*]{3,}")


def find_start(rows: list[list[str]], keys: set[str]) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether it starts with a header."""
    width = max(len(filled(row)) for row in rows[len(rows) // 2 :])
    wide = [2 * len(filled(row)) > width for row in rows]
    named = [_names_found(rows, i, keys) for i in range(len(rows))]
    if any(named):
        return max(range(len(rows)), key=lambda i: (named[i], wide[i])), True
    start = next(i for i, row in enumerate(rows) if wide[i] or (_is_mostly_values(row) and len(row) >= width))
    is_data = _is_mostly_values(rows[start]) or _fits_the_rows_below(rows[start], rows[start + 1 :])
    return start, not is_data or is_numbering(rows[start])


def matches(row: list[str], keys: set[str]) -> int:
    return len(keys.intersection(map(cells.name_key, row))) if keys else 0


def is_numbering(row: list[str]) -> bool:
    """0,1,2,… is the header that pandas writes for unnamed columns. A bare 0,1 is more likely an entity."""
    texts = filled(row)
    return texts == [str(i) for i in range(len(texts))] and (len(texts) > 2 or not row[0].strip())


def _names_found(rows: list[list[str]], i: int, keys: set[str]) -> int:
    """How many expected names row i has. A lone one that comes again in its column is a value, not a name."""
    count = matches(rows[i], keys)
    if count != 1:
        return count
    k = next(k for k, text in enumerate(rows[i]) if cells.name_key(text) in keys)
    below = [row for row in rows[i + 1 :] if row != rows[i]]
    if not any(row[k : k + 1] == [rows[i][k]] for row in (*rows[:i], *below) if len(row) == len(rows[i])):
        return 1
    is_top = all(len(filled(row)) < len(filled(rows[i])) for row in rows[:i])
    return int(is_top and not _fits_the_rows_below(rows[i], below))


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
    """How many of a table's last rows are text below it, such as 'Source: the 1990 census'."""
    start = len(last)
    for i in reversed(range(1, len(last))):
        if _begins_notes(last[i], last[:i], width):
            start = i
        elif not _is_lone_text(last[i][1], width):
            break
    return len(last) - start


def _is_lone_text(row: list[str], width: int) -> bool:
    texts = filled(row)
    return width > 1 and len(texts) == 1 and not _is_value(texts[0])


def _begins_notes(candidate: Row, above: list[Row], width: int) -> bool:
    """A last row may also be a name whose other cells are empty, so it takes more than a lone cell."""
    number, row = candidate
    k = next(k for k, text in enumerate(row) if text.strip())
    text = row[k].strip()
    data = [other for _, other in above if len(other) > k and 2 * len(filled(other)) > width]
    if width == 1:
        data = [other for other in data if not _NOTE.match(other[0])]
    if any(filled(other[:k]) for other in data):
        return False
    if _NOTE.match(text):
        return not any(_NOTE.match(other[k].strip()) for other in data[:1])
    if not _is_lone_text(row, width):
        return False
    n_words = len(text.split())
    longest = max((len(other[k].split()) for other in data), default=1)
    after_gap = number > above[-1][0] + 1 and (len(above) == 1 or above[-1][0] == above[-2][0] + 1)
    return bool(_RULE.fullmatch(text)) or n_words >= 2 * longest + 2 or (after_gap and n_words > longest)
