"""A rule for every column of a table, and the features and classes that follow from them."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.features import Feature, Target
from explorer.tables import cells
from explorer.tables.columns import Column
from explorer.tables.header import Header
from explorer.tables.parsing import marks_of, settled
from explorer.tables.table import Table
from explorer.training.bins import check_count
from explorer.training.rules import MANY_CATEGORIES, Kind, Rule, propose_rule

FEW_CLASSES = 10
"""A target of whole numbers with no more distinct values than this holds classes, not amounts."""


@dataclass(frozen=True)
class Plan:
    target: Rule
    rules: tuple[Rule, ...]
    """For the other columns, in the table's order."""
    marks: frozenset[str] | None = None
    """The decimal marks by which the rules read numbers such as 1,234. See `revised`."""

    def rule(self, column: str) -> Rule:
        """The rule of the column with exactly this name, which may be the target."""
        return {rule.column: rule for rule in (*self.rules, self.target)}[column]

    def with_rule(self, rule: Rule) -> Self:
        """With `rule` in place of the present one for its column."""
        if rule.column == self.target.column:
            return replace(self, target=rule)
        return replace(self, rules=tuple(rule if r.column == rule.column else r for r in self.rules))

    def in_bins(self, n_bins: int | None) -> Self:
        """With bins for every column that would be cut at its mean. None leaves them to the search, and 0 is none."""
        if n_bins:
            check_count(n_bins)

        def binned(rule: Rule) -> Rule:
            if not (rule.included and rule.kind is Kind.NUMBER and rule.cut == "mean"):
                return rule
            if n_bins is None:
                return rule.in_automatic_bins()
            return rule.in_bins(n_bins) if n_bins else rule.above("mean")

        return replace(self, rules=tuple(map(binned, self.rules)))

    def without_search(self) -> Self:
        """With the columns whose bins were automatic cut at their means, as in the paper."""
        return replace(self, rules=tuple(replace(rule, automatic=False) for rule in self.rules))

    def check(self) -> None:
        """Raise if training cannot start from these rules."""
        target = self.target
        if not target.included:
            raise InputError(f"the target {target.column!r} cannot be left out")
        if target.n_bins:
            raise InputError(f"the target {target.column!r} has one threshold, and no bins")
        if target.doubt:
            raise InputError(f"{target.doubt}. Correct it, or treat the column as categories")
        for rule in self.rules:
            if rule.included and rule.doubt:
                raise InputError(f"{rule.doubt}. Correct it, leave the column out, or treat it as categories")
        if target.kind is Kind.CATEGORIES and not 2 <= len(target.categories) <= MANY_CATEGORIES:
            has = target.reason or f"it has {len(target.categories):,}"
            raise InputError(f"the target {target.column!r} needs from 2 to {MANY_CATEGORIES} classes, but {has}")
        if not self.features():
            raise InputError("no column is left to make features from")
        budget.at_most(len(self.features()), budget.MAX_FEATURES, "features")

    def features(self) -> tuple[Feature, ...]:
        """As in the paper, the one-hot columns come first."""
        rules = [rule for rule in self.rules if rule.included and not rule.doubt]
        one_hot = [rule for rule in rules if rule.kind is Kind.CATEGORIES]
        bare = len(one_hot) == 1 and self._speak_for_themselves(one_hot[0].categories)
        features = [
            Feature(word if bare else f"{r.column} = {word}", r.column, equals=word, or_none=r.empty > 0)
            for r in one_hot
            for word in r.categories
        ]
        for rule in rules:
            if rule.kind is not Kind.CATEGORIES:
                features += _bin_features(rule) if rule.n_bins else [_single_feature(rule)]
        return self._named_apart(features)

    def _speak_for_themselves(self, categories: tuple[str, ...]) -> bool:
        taken = {cells.name_key(rule.column) for rule in (*self.rules, self.target)}
        return not any(
            len(word) < 3
            or cells.name_key(word) in taken
            or cells.bit(word) is not None
            or cells.resembles_number(word)
            for word in categories
        )

    def _named_apart(self, features: list[Feature]) -> tuple[Feature, ...]:
        """A made feature must not share a column's name, or that column would be read in its place."""
        columns = {cells.name_key(rule.column) for rule in (*self.rules, self.target)}
        times: Counter[str] = Counter()
        named = []
        for feature in features:
            if feature.column is not None:
                times[feature.name] += 1
                number = times[feature.name] + (1 if cells.name_key(feature.name) in columns else 0)
                if number > 1:
                    feature = replace(feature, name=f"{feature.name} ({number})")
            named.append(feature)
        return tuple(named)

    def model_target(self) -> Target:
        return Target(self.target.column, self.target.threshold)

    def classes(self) -> tuple[str, ...]:
        target = self.target
        if target.kind is Kind.NUMBER:
            return tuple(f"{target.column} {sign} {target.threshold_text}" for sign in "≤>")
        if target.kind is Kind.YES_NO:
            return ("no", "yes")
        return target.categories

    def describe_target(self) -> str:
        target = self.target
        text = f"classes {cells.listing(list(self.classes()))}"
        if target.kind is Kind.NUMBER or target.doubt:
            text = target.describe()
        if target.empty:
            text += f"; {counted(target.empty, 'row')} without a value left out"
        return "; ".join(filter(None, [text, target.describe_merged()]))


def _single_feature(rule: Rule) -> Feature:
    if rule.kind is Kind.NUMBER:
        name = f"{rule.column} > {rule.threshold_text}"
        return Feature(name, rule.column, above=rule.threshold, or_empty=rule.empty > 0, is_date=rule.is_date)
    if rule.empty:  # a feature's own column may have no empty cells, but a raw one may
        return Feature(f"{rule.column} = yes", rule.column, equals="yes")
    return Feature(rule.column)


def _bin_features(rule: Rule) -> list[Feature]:
    cuts = rule.cuts
    if len(cuts) == 1:
        return [_single_feature(rule.above(cuts[0]))]
    column, spelled = rule.column, rule.spelled
    like = Feature("", column, or_empty=rule.empty > 0, is_date=rule.is_date)
    features = [replace(like, name=f"{column} ≤ {spelled(cuts[0])}", at_most=cuts[0])]
    for low, high in pairwise(cuts):
        features.append(replace(like, name=f"{spelled(low)} < {column} ≤ {spelled(high)}", above=low, at_most=high))
    features.append(replace(like, name=f"{column} > {spelled(cuts[-1])}", above=cuts[-1]))
    return features


def propose(table: Table, target: str) -> Plan:
    """Rules for predicting the column `target` from the others."""
    header = Header(table.columns)
    if not header.all_named(target) and not table.has_header:
        raise InputError(f"{header.absence(target)}, because the first row is data and not a header")
    goal = header.get(target)
    rules: dict[str, Rule] = {}
    for i, column in enumerate(table.columns):
        budget.tick("Proposing rules", i / len(table.columns))
        if column.name != goal.name and column.name not in rules:
            rules[column.name] = _rule_for_all(header.all_named(column.name))
    return revised(Plan(_target_rule(goal), tuple(rules.values())), table)


def _rule_for_all(namesakes: list[Column]) -> Rule:
    """One rule for the columns that share a name. That matters only if they differ and one would be used."""
    first, *others = namesakes
    if all(map(first.same_cells, others)):
        return propose_rule(first)
    rules = [propose_rule(column) for column in namesakes]
    doubt = f"{len(namesakes)} columns are named {first.name!r}"
    return replace(next((rule for rule in rules if rule.included), rules[0]), doubt=doubt)


def _target_rule(column: Column) -> Rule:
    rule = replace(propose_rule(column, with_dates=False), included=True)
    few = 2 <= len(rule.categories) <= min(FEW_CLASSES, len(column.values) // 2)
    return rule.as_categories() if rule.kind is Kind.NUMBER and rule.whole and few else rule


def revised(plan: Plan, table: Table) -> Plan:
    """With numbers such as 1,234 read by the decimal marks of no columns but those that are used as numbers."""
    used = {rule.column for rule in (*plan.rules, plan.target) if rule.included and rule.kind is Kind.NUMBER}
    marks = marks_of(column for column in table.columns if column.name in used)
    if marks == plan.marks:
        return plan
    for column in table.columns:
        if column.readings and table.names.count(column.name) == 1:
            is_target = column.name == plan.target.column
            fresh = _target_rule(settled(column, marks)) if is_target else propose_rule(settled(column, marks))
            plan = plan.with_rule(_with_choices_of(plan.rule(column.name), fresh))
    return replace(plan, marks=frozenset(marks))


def _with_choices_of(old: Rule, fresh: Rule) -> Rule:
    if old.kind is Kind.CATEGORIES and not old.doubt:
        fresh = replace(fresh, kind=Kind.CATEGORIES, doubt="")
    fresh = replace(fresh, cut=old.cut, n_bins=old.n_bins, automatic=old.automatic)
    return replace(fresh, included=old.included, reason=old.reason)
