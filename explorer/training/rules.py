"""How one column becomes bits, and the rule that we propose for it."""

import enum
import math
import re
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.features import date_text
from explorer.tables import categories, cells, dates
from explorer.tables.columns import Column
from explorer.training import bins

MANY_CATEGORIES = 50
"""A column with more is left out at first."""
MAX_CATEGORIES = 1000
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|uuid|key)|index|unnamed: \d+|column 1)|.*[a-z]I[dD]")
_YEAR = re.compile(r"(?i)(.*[\W_])?(years?|yr|jahr|année|año|ano|anno|jaar)([\W_].*)?")
_DAY = 24 * 3600
_QUANTILES = 1024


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
    n_bins: int = 0
    """Into how many intervals its numbers are divided, or 0 for one threshold."""
    automatic: bool = False
    """Whether the search for a shape chooses its bins. If there is no search, it is cut at its mean."""
    chosen: tuple[float, ...] = ()
    """The thresholds between its bins, if the search chose them."""
    quantiles: tuple[float, ...] = ()
    """Its numbers in rising order, or an even sample of them."""
    is_date: bool = False
    """Whether its numbers are dates, as `Feature.is_date` has them."""
    merged: tuple[tuple[str, ...], ...] = ()
    """The spellings of each category that has several."""

    @property
    def threshold(self) -> float | None:
        if self.kind is not Kind.NUMBER:
            return None
        return {"mean": self.mean, "median": self.median}[self.cut] if isinstance(self.cut, str) else self.cut

    @property
    def threshold_text(self) -> str:
        """As it appears in names. Only a mean is rounded, since a cell may well equal any other threshold."""
        value = self.threshold or 0.0
        if self.cut != "mean" or self.is_date:
            return self.spelled(value)
        if abs(value) < 1:
            return f"{value:.3g}"
        return cells.spelled(round(value, 0 if self.whole and abs(value) >= 100 else 2))

    @property
    def is_automatic(self) -> bool:
        return self.automatic and self.included and self.kind is Kind.NUMBER and not self.doubt

    @property
    def cuts(self) -> list[float]:
        """The thresholds between its bins. There are fewer than were asked for if it has few values."""
        return list(self.chosen) or self.cuts_of(np.array(self.quantiles), self.n_bins)

    def cuts_of(self, rising: np.ndarray, n_bins: int) -> list[float]:
        """Those that divide some of its numbers evenly. Dates with no time of day are cut between days."""
        unit = _DAY if self.is_date and self.whole else 1
        return [cut * unit for cut in bins.cuts(_quantiles(rising / unit), n_bins)]

    def spelled(self, value: float) -> str:
        return date_text(value) if self.is_date else cells.spelled(value)

    def read(self, text: str) -> float:
        """A threshold that a user typed."""
        if self.is_date:
            readings = {dates.seconds(text, order) for order in dates.ORDERS} - {None}
            value = readings.pop() if len(readings) == 1 else None
        else:
            value = None if "," in text else cells.number(text)
        if value is None:
            noun, example = ("date", "2024-01-31") if self.is_date else ("number", "1234.5")
            raise InputError(f"column {self.column!r}: {text!r} is not a {noun}; write it like {example}")
        return value

    def in_bins(self, n_bins: int) -> Self:
        bins.check_count(n_bins)
        binned = replace(self.above("mean"), n_bins=n_bins)
        return binned if binned.cuts else self.above("mean")

    def in_automatic_bins(self) -> Self:
        return replace(self.above("mean"), automatic=True)

    def cut_at(self, cuts: list[float]) -> Self:
        single = self.above(cuts[0])
        return single if len(cuts) == 1 else replace(single, n_bins=len(cuts) + 1, chosen=tuple(cuts))

    def above(self, cut: Literal["mean", "median"] | float) -> Self:
        if self.mean is None:
            raise InputError(self.doubt or f"column {self.column!r} does not hold numbers")
        if not isinstance(cut, str) and not math.isfinite(cut):
            raise InputError(f"column {self.column!r}: the threshold must be a finite number")
        return replace(self, kind=Kind.NUMBER, cut=cut, n_bins=0, automatic=False, chosen=(), included=True)

    def as_categories(self) -> Self:
        return replace(self, kind=Kind.CATEGORIES, n_bins=0, doubt="").put_back()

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
        if self.automatic:
            return "bins that training will choose"
        if self.n_bins:
            return f"{len(self.cuts) + 1} bins, cut at {', '.join(map(self.spelled, self.cuts))}"
        word = "after" if self.is_date else "above"
        if isinstance(self.cut, str):
            return f"{word} the {self.cut}, {self.threshold_text}"
        return f"{word} {self.threshold_text}"

    def summary(self) -> str:
        return "; ".join(filter(None, [self.describe(), self.describe_empty(), self.describe_merged()]))

    def describe_empty(self) -> str:
        """How many cells are empty and what becomes of them, or nothing."""
        if not (self.empty and self.included):
            return ""
        binned = self.is_automatic or (self.n_bins and len(self.cuts) > 1)
        fate = {Kind.CATEGORIES: "none of the categories", Kind.NUMBER: "not above", Kind.YES_NO: "no"}
        return f"{counted(self.empty, 'empty cell')}, read as {'none of the bins' if binned else fate[self.kind]}"

    def describe_merged(self) -> str:
        if not (self.merged and self.included and self.kind is Kind.CATEGORIES):
            return ""
        return "read as one: " + "; ".join(cells.listing(list(spellings)) for spellings in self.merged[:5])


def propose_rule(column: Column, *, with_dates: bool = True) -> Rule:
    """The paper's treatment: one-hot for categories, and above the mean for numbers and dates."""
    if with_dates and not column.nominal and _looks_like_dates(column):
        return _date_rule(column)
    rule, distinct = _number_rule(column) if column.is_numeric else _text_rule(column)
    if column.nominal:
        rule = replace(rule, kind=Kind.CATEGORIES, doubt=column.fault)
    if _is_yes_or_no(rule):
        rule = replace(rule, kind=Kind.YES_NO, doubt="")
    if rule.kind is Kind.NUMBER and _holds_years(rule) and distinct > 1:
        return replace(rule, mean=math.floor(rule.mean or 0))  # the same cut, with a name that is true
    reason = "" if column.fault else _reason_to_leave_out(column, rule, distinct)
    return replace(rule, included=not reason, reason=reason)


def _is_yes_or_no(rule: Rule) -> bool:
    """Not if 0 and -1 both occur, which would be two meanings for no."""
    meanings = {cells.category_key(word): cells.bit(word) for word in rule.categories[:20]}
    return bool(meanings) and None not in meanings.values() and len(set(meanings.values())) == len(meanings)


def _holds_years(rule: Rule) -> bool:
    if not rule.whole or _IDENTIFIER.fullmatch(rule.column):
        return False
    first, last = rule.quantiles[0], rule.quantiles[-1]
    return (first >= 1800 and last <= 2100) or (first >= 1000 and bool(_YEAR.fullmatch(rule.column)))


def _looks_like_dates(column: Column) -> bool:
    if column.is_numeric or column.fault:
        return False
    sample = [word for word in column.levels()[0][:200] if not cells.is_empty(word)]
    return 2 * sum(map(dates.resembles_date, sample)) > len(sample)


def _date_rule(column: Column) -> Rule:
    rule, distinct = _text_rule(column)
    try:
        seconds = column.dates()
    except InputError as error:
        return replace(rule, included=False, reason=str(error), doubt=str(error))
    values = np.sort(seconds[~np.isnan(seconds)])
    whole = not (values % _DAY).any()
    step = _DAY if whole else 1
    rule = replace(
        rule,
        kind=Kind.NUMBER,
        is_date=True,
        whole=whole,
        mean=float(values.mean() // step * step),
        median=float(np.median(values) // step * step),
        quantiles=_quantiles(values),
        doubt="",
    )
    return rule if distinct > 1 else replace(rule, included=False, reason="it has one value only")


def _number_rule(column: Column) -> tuple[Rule, int]:
    values = np.sort(column.values[~np.isnan(column.values)])
    distinct = np.unique(values)
    rule = Rule(
        column.name,
        Kind.CATEGORIES,
        empty=len(column.values) - len(values),
        whole=bool((distinct == np.floor(distinct)).all()),
    )
    if len(distinct) <= MAX_CATEGORIES:
        words = [spellings[0] for spellings in categories.spellings(column)[0]]
        rule = replace(rule, categories=tuple(sorted(words, key=lambda word: (cells.number(word) or 0, word))))
    finite = values[np.isfinite(values)]
    if not len(finite):
        return rule, len(distinct)
    # Dividing first cannot overflow, and rounding makes the mean of 0.1, 0.2 and 0.3 equal to 0.2.
    middle = finite[(len(finite) - 1) // 2] / 2 + finite[len(finite) // 2] / 2
    mean, median = float(f"{(finite / len(finite)).sum():.13g}"), float(f"{middle:.15g}")
    return replace(rule, kind=Kind.NUMBER, mean=mean, median=median, quantiles=_quantiles(finite)), len(distinct)


def _quantiles(rising: np.ndarray) -> tuple[float, ...]:
    places = np.linspace(0, len(rising) - 1, min(len(rising), _QUANTILES))
    return tuple(rising[places.round().astype(np.intp)].tolist())


def _text_rule(column: Column) -> tuple[Rule, int]:
    words, codes = column.levels()
    rule = Rule(column.name, Kind.CATEGORIES, doubt=column.doubt)
    if len(words) > 10 * MAX_CATEGORIES:  # too many to be categories, however they are spelt
        is_empty = np.array(list(map(cells.is_empty, words)))
        return replace(rule, empty=int(is_empty[codes].sum())), int((~is_empty).sum())
    found, empty = categories.spellings(column)
    found.sort(key=lambda spellings: (cells.category_key(spellings[0]), spellings[0]))
    if len(found) > MAX_CATEGORIES:
        return replace(rule, empty=empty), len(found)
    commonest = tuple(spellings[0] for spellings in found)
    merged = tuple(tuple(spellings) for spellings in found if len(spellings) > 1)
    return replace(rule, empty=empty, categories=commonest, merged=merged), len(found)


def _has_many_words(column: Column) -> bool:
    """Ticket numbers mix 3734 with A/5 2117. A few stray words among amounts are another matter."""
    sample = column.levels()[0][:1000]
    return sum(not cells.resembles_number(word) for word in sample) > max(5, len(sample) / 10)


def _reason_to_leave_out(column: Column, rule: Rule, distinct: int) -> str:
    filled = len(column.values) - rule.empty
    if not filled:
        return "it is empty"
    if distinct == 1 and (not rule.empty or rule.kind is Kind.NUMBER) and len(rule.categories) < 2:
        return "it has one value only"
    mostly_distinct = distinct > max(4, filled / 2)
    named = bool(_IDENTIFIER.fullmatch(column.name)) and (mostly_distinct or distinct > MANY_CATEGORIES)
    if column.nominal:
        identifies = named or distinct == filled > 4
    elif column.is_numeric:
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
