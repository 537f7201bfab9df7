"""CSV that spreadsheets open as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np

from explorer.shap.explanation import Explanation


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    """Numbers keep every digit. The byte-order mark tells Excel that the text is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell such as =1+1, unless an apostrophe comes first."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def scores_csv(explanation: Explanation) -> str:
    names = explanation.feature_names
    header = [
        *names,
        "label",
        "base value",
        *(f"{explanation.index}({name})" for name in names),
        "distribution",
    ]
    whole = np.column_stack([explanation.data, explanation.labels]).tolist()
    real = np.column_stack([explanation.base_values, explanation.values]).tolist()
    game = explanation.title.partition(" · ")[2]
    return to_csv([header, *([*a, *b, game] for a, b in zip(whole, real, strict=True))])
