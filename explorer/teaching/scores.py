"""One feature's score worked out twice: from its coalitions, and as the γ and δ of every gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape
from itertools import combinations
from typing import Any

import numpy as np

from explorer import budget
from explorer.model.distribution import Distribution
from explorer.pipeline import Pipeline
from explorer.shap import gamma_delta, textbook
from explorer.shap.definition import coalition_weights
from explorer.teaching import markup
from explorer.teaching.markup import paragraphs
from explorer.words import number

MAX_PLAYERS = 13
MAX_LISTED = 6
"""Up to this many players every coalition has its own row. Past it, there is a row per size."""
MAX_GATES = 100_000
_EXACT_CELLS = 40_000


@dataclass(frozen=True)
class Row:
    coalition: tuple[int, ...] | None
    """None where the row sums all coalitions of its size."""
    size: int
    weight: Fraction
    without: Fraction
    with_player: Fraction

    @property
    def term(self) -> Fraction:
        return self.weight * (self.with_player - self.without)


def coalition_rows(
    pipeline: Pipeline, entity: np.ndarray, distribution: Distribution, player: int, index: str
) -> list[Row]:
    players, n = pipeline.players, len(pipeline.players)
    budget.at_most(n, MAX_PLAYERS, "players in a table of coalitions")
    players.check(entity[None])
    mixture = gamma_delta.in_fractions(distribution.mixture(players))
    budget.at_most(len(mixture.rows), 2 ** (16 - n), f"distinct background rows in a table for {n} players")
    v = textbook.coalition_values(pipeline.classifier.predict, players, entity, mixture)

    def value(*members: int) -> Fraction:
        return v[tuple(int(i in members) for i in range(n))]

    rows = []
    for size, weight in enumerate(coalition_weights(n, index)):
        others = combinations([i for i in range(n) if i != player], size)
        some = [Row(s, size, weight, value(*s), value(*s, player)) for s in others]
        sums = (sum((getattr(row, key) for row in some), Fraction(0)) for key in ("without", "with_player"))
        rows += some if n <= MAX_LISTED else [Row(None, size, weight, *sums)]
    return rows


def coalitions_html(rows: Sequence[Row], names: Sequence[str], player: int, index: str) -> str:
    total, listed = sum(row.term for row in rows), rows[0].coalition is not None
    x, sigma = escape(names[player]), "" if listed else "Σ "

    def label(row: Row) -> str:
        return (
            f"size {row.size}" if row.coalition is None else f"{{{markup.listing([names[i] for i in row.coalition])}}}"
        )

    header = ["S", "weight", f"{sigma}v(S)", f"{sigma}v(S + x)", "weight × difference"]
    body = [[label(r), *map(_short, (r.weight, r.without, r.with_player)), _short(r.term, True)] for r in rows]
    weight = "|S|! (n − |S| − 1)! / n!" if index == "shap" else "1 / 2<sup>n − 1</sup>"
    return paragraphs(
        f"x is <b>{x}</b>. v(S) is the expected label when the players in S keep this entity's values. "
        f"A coalition S of the others has the weight {weight}.",
        markup.table(header, body),
        f"<b>{index.capitalize()}({x}) = {in_full(total)}</b>",
    )


def _short(value: Any, sign: bool = False) -> str:
    """Exact, unless that takes more than a line."""
    text = number(value, sign)
    return text if len(text) <= 24 else f"≈ {number(float(value), sign)}"


def in_full(value: Any) -> str:
    if isinstance(value, Fraction) and 1 < value.denominator < 10**24:
        return f"{number(value, True)} ≈ {number(float(value), True)}"
    return _short(value, True)


@dataclass(frozen=True, eq=False)
class Steps:
    """The paper's algorithm for one feature: every node's table, as rows of (γ, δ) by size."""

    feature: int
    e: Any
    p: Any
    tables: list[np.ndarray]
    distribution: str


def steps(pipeline: Pipeline, entity: np.ndarray, distribution: Distribution, feature: int) -> Steps:
    """In Fractions while the circuit is small. A background is replaced by its marginals, which are independent."""
    circuit, players = pipeline.circuit, pipeline.players
    budget.at_most(len(circuit), MAX_GATES, "gates to step through")
    if distribution.kind == "background":
        distribution = Distribution("marginals", table=distribution.table)
    mixture = distribution.mixture(players)
    p = (gamma_delta.in_fractions(mixture) if len(circuit) * circuit.n_features <= _EXACT_CELLS else mixture).rows
    e = entity[None].astype(p.dtype)
    tables = gamma_delta.node_tables(circuit, players.grouped, feature, e[0], p[0])
    return Steps(feature, e[0, feature], p[0, feature], tables, distribution.name)
