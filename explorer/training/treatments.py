"""The ways to make features of a column, by the names that a user picks them by."""

from explorer.tables.table import Table
from explorer.training.plan import Plan, revised
from explorer.training.rules import Kind, Rule

_BINS = 4
"""How many a column gets when it alone is put in bins."""


def offered(rule: Rule, is_target: bool) -> list[str]:
    options = ["as it is"] if rule.kind is Kind.YES_NO else ["categories"]
    if rule.kind is not Kind.YES_NO and (rule.mean is not None or rule.doubt):
        options = ["automatic bins", "bins", "above the mean", "above the median", "above a number", *options]
    if is_target:
        return [option for option in options if "bins" not in option]
    return [*options, "leave out"]


def of_rule(rule: Rule) -> str:
    if not rule.included:
        return "leave out"
    if rule.doubt:
        return ""
    if rule.is_automatic:
        return "automatic bins"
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
        case "automatic bins":
            return rule.in_automatic_bins()
        case "bins":
            return rule.in_bins(int(typed) if typed and typed.strip().isdecimal() else 0)
    return rule.put_back()


def applied(plan: Plan, table: Table, column: str, treatment: str, typed: str | None, n_bins: int | None) -> Plan:
    """`typed` is a threshold or a number of bins. `n_bins` is what all columns of numbers get, as in `Plan.in_bins`."""
    if treatment == "bins" and typed is None:
        typed = str(n_bins or _BINS)
    return revised(plan.with_rule(_treated(plan.rule(column), treatment, typed)), table)
