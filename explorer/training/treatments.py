"""The ways to make features of a column, by the names that a user picks them by."""

from dataclasses import replace

from explorer.tables.table import Table
from explorer.training.plan import Plan, revised
from explorer.training.rules import Kind, Rule

_BINS = 4
"""How many a column gets when it alone is put in bins."""


def offered(rule: Rule, is_target: bool) -> list[str]:
    options = ["as it is"] if rule.kind is Kind.YES_NO else ["categories"]
    if rule.kind is not Kind.YES_NO and (rule.mean is not None or rule.doubt):
        options = ["above the mean", "above the median", "above a number", "bins", *options]
    if is_target:
        return [option for option in options if option != "bins"]
    return [*options, "leave out"]


def of_rule(rule: Rule) -> str:
    if not rule.included:
        return "leave out"
    if rule.doubt:
        return ""
    if rule.n_bins:
        return "bins"
    if rule.kind is Kind.NUMBER:
        return f"above the {rule.cut}" if isinstance(rule.cut, str) else "above a number"
    return "categories" if rule.kind is Kind.CATEGORIES else "as it is"


def _treated(rule: Rule, treatment: str, typed: str | None) -> Rule:
    match treatment:
        case "leave out":
            return rule.left_out()
        case "categories":
            return rule.as_categories()
        case "above the mean":
            return rule.above("mean")
        case "above the median":
            return rule.above("median")
        case "above a number":
            return rule.above(rule.read(typed or rule.above(rule.cut).threshold_text))
        case "bins":
            return rule.in_bins(int(typed) if typed and typed.strip().isdecimal() else 0)
    return rule.put_back()


def applied(plan: Plan, table: Table, column: str, treatment: str, typed: str | None, n_bins: int) -> Plan:
    """`typed` is a threshold or a number of bins. `n_bins` is what all columns of numbers get, where 1 is none."""
    if treatment == "bins" and typed is None:
        typed = str(n_bins if n_bins > 1 else _BINS)
    return revised(plan.with_rule(_treated(plan.rule(column), treatment, typed)), table)


def rebinned(plan: Plan, n_bins: int) -> Plan:
    """With that many bins for each column of numbers. With 1, those that had bins are cut at their means."""
    plan = replace(
        plan, rules=tuple(rule.above("mean") if rule.n_bins and rule.included else rule for rule in plan.rules)
    )
    return plan.in_bins(n_bins) if n_bins > 1 else plan
