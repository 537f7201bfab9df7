"""A rule for every column of a table, and the features and classes that follow from them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.features import Feature, Target
from explorer.tables import cells
from explorer.tables.table import Table
from explorer.training.rules import MANY_CATEGORIES, Kind, Rule, propose_rule

FEW_CLASSES = 10
"""A target of whole numbers with no more distinct values than this holds classes, not amounts."""


@dataclass(frozen=True)
class Plan:
    target: Rule
    rules: tuple[Rule, ...]
    """For the other columns, in the table's order."""

    def rule(self, column: str) -> Rule:
        """The rule of the column with exactly this name, which may be the target."""
        return {rule.column: rule for rule in (*self.rules, self.target)}[column]

    def with_rule(self, rule: Rule) -> Self:
        """With `rule` in place of the present one for its column."""
        if rule.column == self.target.column:
            return replace(self, target=rule)
        return replace(self, rules=tuple(rule if r.column == rule.column else r for r in self.rules))

    def check(self) -> None:
        """Raise if training cannot start from these rules."""
        target = self.target
        if not target.included:
            raise InputError(f"the target {target.column!r} cannot be left out")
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
        features += [_single_feature(rule) for rule in rules if rule.kind is not Kind.CATEGORIES]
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
        taken = Counter(cells.name_key(rule.column) for rule in (*self.rules, self.target))
        named = []
        for feature in features:
            if feature.column is not None:
                key = cells.name_key(feature.name)
                taken[key] += 1
                if taken[key] > 1:
                    feature = replace(feature, name=f"{feature.name} ({taken[key]})")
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
        return text + (f"; {counted(target.empty, 'row')} without a value left out" if target.empty else "")


def _single_feature(rule: Rule) -> Feature:
    if rule.kind is Kind.NUMBER:
        return Feature(f"{rule.column} > {rule.threshold_text}", rule.column, above=rule.threshold)
    if rule.empty:  # a feature's own column may have no empty cells, but a raw one may
        return Feature(f"{rule.column} = yes", rule.column, equals="yes")
    return Feature(rule.column)


def propose(table: Table, target: str) -> Plan:
    """Rules for predicting the column `target` from the others."""
    goal = table.column(target)
    rules = []
    for i, column in enumerate(table.columns):
        budget.tick("Proposing rules", i / len(table.columns))
        if column is not goal:
            rules.append(propose_rule(column))
    for name, count in Counter(table.names).items():
        if count > 1:
            table.column(name)  # refuses a name that several columns have
    rule = replace(propose_rule(goal), included=True)
    few = 2 <= len(rule.categories) <= min(FEW_CLASSES, len(table) // 2)
    if rule.kind is Kind.NUMBER and rule.whole and few:
        rule = rule.as_categories()
    return Plan(rule, tuple(rules))
