"""How one column becomes bits, and the rule that we propose for it."""

import enum
import math
import re
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.tables import cells
from explorer.tables.columns import Column

MANY_CATEGORIES = 50
"""A column with more is left out at first."""
MAX_CATEGORIES = 1000
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|uuid|key)|index|unnamed: \d+|column 1)|.*[a-z]I[dD]")


class Kind(enum.StrEnum):
    CATEGORIES = "categories"
    NUMBER = "number"
    YES_NO = "yes/no"


@dataclass(frozen=True)
class Rule:
    """A column's treatment, with all that is needed to change it without going back to the table."""

    column: str
    kind: Kind
    empty: int = 0
    """How many of its cells are empty."""
    categories: tuple[str, ...] = ()
    """Its distinct values in order, unless there are more than MAX_CATEGORIES."""
    mean: float | None = None
    median: float | None = None
    whole: bool = False
    """Whether its numbers are all whole."""
    cut: Literal["mean", "median"] | float = "mean"
    included: bool = True
    reason: str = ""
    """Why we propose to leave it out."""
    doubt: str = ""
    """A cell that keeps it from being numbers. Training waits until it is left out or made categories."""

    @property
    def threshold(self) -> float | None:
        if self.kind is not Kind.NUMBER:
            return None
        return {"mean": self.mean, "median": self.median}[self.cut] if isinstance(self.cut, str) else self.cut

    @property
    def threshold_text(self) -> str:
        """As it appears in names. Only a mean is rounded, since a cell may well equal any other threshold."""
        value = self.threshold or 0.0
        if self.cut != "mean":
            return cells.spelled(value)
        if abs(value) < 1:
            return f"{value:.3g}"
        return cells.spelled(round(value, 0 if self.whole and abs(value) >= 100 else 2))

    def above(self, cut: Literal["mean", "median"] | float) -> Self:
        if self.mean is None:
            raise InputError(self.doubt or f"column {self.column!r} does not hold numbers")
        if not isinstance(cut, str) and not math.isfinite(cut):
            raise InputError(f"column {self.column!r}: the threshold must be a finite number")
        return replace(self, kind=Kind.NUMBER, cut=cut, included=True)

    def as_categories(self) -> Self:
        return replace(self, kind=Kind.CATEGORIES, doubt="").put_back()

    def left_out(self) -> Self:
        return replace(self, included=False)

    def put_back(self) -> Self:
        if self.kind is Kind.CATEGORIES and not self.categories:
            raise InputError(f"column {self.column!r} needs from 1 to {MAX_CATEGORIES:,} distinct values")
        return replace(self, included=True)

    def describe(self) -> str:
        if not self.included:
            return f"left out: {self.reason}" if self.reason else "left out"
        if self.doubt:
            return f"needs a decision: {self.doubt}"
        if self.kind is Kind.CATEGORIES:
            return f"one-hot: {cells.listing(list(self.categories))}"
        if self.kind is Kind.YES_NO:
            return "yes/no, as it is"
        return f"above {f'the {self.cut}, ' if isinstance(self.cut, str) else ''}{self.threshold_text}"

    def summary(self) -> str:
        return "; ".join(filter(None, [self.describe(), self.describe_empty()]))

    def describe_empty(self) -> str:
        """How many cells are empty and what becomes of them, or nothing."""
        if not (self.empty and self.included):
            return ""
        fate = {Kind.CATEGORIES: "none of the categories", Kind.NUMBER: "not above", Kind.YES_NO: "no"}
        return f"{counted(self.empty, 'empty cell')}, read as {fate[self.kind]}"


def propose_rule(column: Column) -> Rule:
    """The paper's treatment: one-hot for categories, and above the mean for numbers."""
    rule, distinct = _number_rule(column) if column.is_numeric else _text_rule(column)
    if rule.categories and len(rule.categories) <= 2:
        meanings = [cells.bit(word) for word in rule.categories]
        if None not in meanings and len(set(meanings)) == len(meanings):
            rule = replace(rule, kind=Kind.YES_NO, doubt="")
    reason = _reason_to_leave_out(column, rule, distinct)
    return replace(rule, included=not reason, reason=reason)


def _number_rule(column: Column) -> tuple[Rule, int]:
    values = np.sort(column.values[~np.isnan(column.values)])
    distinct = np.unique(values)
    rule = Rule(
        column.name,
        Kind.NUMBER if len(values) else Kind.CATEGORIES,
        empty=len(column.values) - len(values),
        categories=tuple(map(cells.spelled, distinct)) if len(distinct) <= MAX_CATEGORIES else (),
        whole=bool((distinct == np.floor(distinct)).all()),
    )
    finite = values[np.isfinite(values)]
    if not len(finite):
        return replace(rule, kind=Kind.CATEGORIES), len(distinct)
    # Dividing first cannot overflow, and rounding makes the mean of 0.1, 0.2 and 0.3 equal to 0.2.
    middle = finite[(len(finite) - 1) // 2] / 2 + finite[len(finite) // 2] / 2
    mean, median = float(f"{(finite / len(finite)).sum():.13g}"), float(f"{middle:.15g}")
    return replace(rule, mean=mean, median=median), len(distinct)


def _text_rule(column: Column) -> tuple[Rule, int]:
    words, codes = column.levels()
    counts = np.bincount(codes).tolist()
    spellings: dict[str, str] = {}
    empty = 0
    for count, word in sorted(zip(counts, words, strict=True), key=lambda pair: (-pair[0], pair[1])):
        if cells.is_empty(word):
            empty += count
        else:
            spellings.setdefault(cells.category_key(word), cells.tidy(word))  # the commonest one stands
    categories = tuple(spellings[key] for key in sorted(spellings)) if len(spellings) <= MAX_CATEGORIES else ()
    return Rule(column.name, Kind.CATEGORIES, empty, categories, doubt=column.doubt), len(spellings)


def _has_many_words(column: Column) -> bool:
    """Ticket numbers mix 3734 with A/5 2117. A few stray words among amounts are another matter."""
    sample = column.levels()[0][:1000]
    return sum(not cells.resembles_number(word) for word in sample) > max(5, len(sample) / 10)


def _reason_to_leave_out(column: Column, rule: Rule, distinct: int) -> str:
    filled = len(column.values) - rule.empty
    if not filled:
        return "it is empty"
    if distinct == 1 and (not rule.empty or rule.kind is Kind.NUMBER):
        return "it has one value only"
    mostly_distinct = distinct > max(4, filled / 2)
    named = bool(_IDENTIFIER.fullmatch(column.name)) and (mostly_distinct or distinct > MANY_CATEGORIES)
    if column.is_numeric:
        # A run of whole numbers with no gap and no repeat numbers the rows, in whatever order they are now.
        span = float(np.nanmax(column.values)) - float(np.nanmin(column.values))
        identifies = rule.whole and (named or (mostly_distinct and distinct == filled == span + 1))
    else:
        identifies = named or (mostly_distinct and (not rule.doubt or _has_many_words(column)))
    if identifies:
        return f"it looks like an identifier, with {distinct:,} distinct values in {counted(filled, 'row')}"
    if rule.kind is Kind.CATEGORIES and not rule.doubt and distinct > MANY_CATEGORIES:
        return f"it has {distinct:,} categories"
    return ""
