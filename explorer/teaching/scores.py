"""One player's score, worked out from its coalitions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from explorer import budget
from explorer.model.distribution import Distribution
from explorer.pipeline import Pipeline
from explorer.shap import gamma_delta, textbook
from explorer.shap.definition import coalition_weights
from explorer.teaching import notation
from explorer.teaching.blocks import Block, paragraph, table
from explorer.teaching.spans import Inline, bold, line, name, sup
from explorer.teaching.wording import V
from explorer.words import number

MAX_PLAYERS = 13
MAX_LISTED = 6
"""Up to this many players every coalition has its own row. Past it, there is a row per size."""

Coalition = tuple[int, ...]


@dataclass(frozen=True)
class Row:
    coalition: Coalition | None
    """None where the row sums all coalitions of its size."""
    size: int
    weight: Fraction
    without: Fraction
    with_player: Fraction

    @property
    def term(self) -> Fraction:
        return self.weight * (self.with_player - self.without)


def coalition_values(pipeline: Pipeline, entity: np.ndarray, distribution: Distribution) -> dict[Coalition, Fraction]:
    """v(S), from the smallest coalition to the largest."""
    players, n = pipeline.players, len(pipeline.players)
    budget.at_most(n, MAX_PLAYERS, "players in a table of coalitions")
    players.check(entity[None])
    mixture = gamma_delta.in_fractions(distribution.mixture(players))
    budget.at_most(len(mixture.rows), 2 ** (16 - n), f"distinct background rows in a table for {n} players")
    v = textbook.coalition_values(pipeline.classifier.predict, players, entity, mixture)
    coalitions = (s for size in range(n + 1) for s in combinations(range(n), size))
    return {s: Fraction(v[tuple(int(i in s) for i in range(n))]) for s in coalitions}


def coalition_rows(v: Mapping[Coalition, Fraction], player: int, index: str = "shap") -> list[Row]:
    rows, n = [], max(map(len, v))
    for size, weight in enumerate(coalition_weights(n, index)):
        others = combinations([i for i in range(n) if i != player], size)
        some = [Row(s, size, weight, v[s], v[tuple(sorted((*s, player)))]) for s in others]
        if n <= MAX_LISTED:
            rows += some
        else:
            sums = (sum((getattr(row, key) for row in some), Fraction(0)) for key in ("without", "with_player"))
            rows.append(Row(None, size, weight, *sums))
    return rows


def definition(index: str = "shap") -> Inline:
    weight = "|S|! (n − |S| − 1)! / n!" if index == "shap" else line("1 / 2", sup("n − 1"))
    return line(f"{V} In the score of x, a coalition S of the others has the weight ", weight, ".")


def worked_score(rows: Sequence[Row], names: Sequence[str], player: int, index: str = "shap") -> Iterator[Block]:
    """The score's sum over the coalitions, term by term."""
    x, sigma = name(names[player]), "Σ " if rows[0].coalition is None else ""

    def cells(row: Row) -> list[Inline]:
        label = f"size {row.size}" if row.coalition is None else notation.coalition(row.coalition, names)
        return [label, *map(_short, (row.weight, row.without, row.with_player)), _short(row.term, True)]

    score = bold(f"{index.capitalize()}(", x, f") = {in_full(sum(row.term for row in rows))}")
    yield paragraph(score, " is the sum of the last column, where x is ", x, ":", leads=True, spaced=True)
    yield table(["S", "weight", f"{sigma}v(S)", f"{sigma}v(S + x)", "weight × difference"], map(cells, rows))


def _short(value: Any, sign: bool = False) -> str:
    """Exact, unless that takes more than a line."""
    text = number(value, sign)
    return text if len(text) <= 24 else f"≈ {number(float(value), sign)}"


def in_full(value: Any) -> str:
    if isinstance(value, Fraction) and 1 < value.denominator < 10**24:
        return f"{number(value, True)} ≈ {number(float(value), True)}"
    return _short(value, True)
