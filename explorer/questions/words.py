"""The answers in words, as HTML."""

from collections.abc import Collection, Sequence
from html import escape

import numpy as np

from explorer.errors import counted
from explorer.logic.leaves import literal
from explorer.model.players import Players
from explorer.questions.counts import Count
from explorer.questions.every_reason import EveryReason
from explorer.questions.reasons import Reasons
from explorer.questions.robustness import Influences, Protected
from explorer.teaching import markup
from explorer.teaching.markup import listing, paragraphs
from explorer.words import amount, exact_amount, percent

IN_FOCUS = "All this holds only with the features outside the focus held at this entity's values."


class Decision:
    """One entity's label, and the words for its reasons."""

    def __init__(self, players: Players, entity: np.ndarray, label: int, marked: Collection[str] = ()) -> None:
        self.players, self.entity, self.label, self.marked = players, entity, label, marked
        self._members = dict(zip(players.names, players.members, strict=True))

    def _features(self, features: Sequence[int], flipped: bool = False) -> str:
        names = self.players.feature_names
        leaves = [literal(i, bool(self.entity[i]) != flipped) for i in features]
        return " ∧ ".join(markup.leaf(leaf, names, None, self.marked) for leaf in leaves)

    def _values(self, players: Sequence[str]) -> str:
        """A group is said by its category, or else by all its 0s."""
        features = []
        for name in players:
            members = [i for i in self._members[name] if i < len(self.entity)]
            features += [i for i in members if self.entity[i]] or members
        return self._features(features)

    def html(self, found: Reasons, every: EveryReason | None, used: Sequence[int], focused: bool) -> str:
        ignored = [name for i, name in enumerate(self.players.feature_names) if i not in used]
        parts = [f"<b>{IN_FOCUS}</b>"] if focused else []
        parts += self._sufficient(found, every) + self._flips(found)
        if every is None:
            parts.append(markup.span("dim", "Looking for every reason…"))
        elif found.flips:
            parts += self._roles(every) + self._lists(every)
        if ignored:
            parts += ["<h4>Ignored features</h4>", f"No entity's label depends on {listing(ignored, 100)}."]
        return paragraphs(*parts)

    def _sufficient(self, found: Reasons, every: EveryReason | None) -> list[str]:
        if not found.sufficient:
            return ["<h4>A sufficient reason</h4>", f"None is needed: every possible entity has label {self.label}."]
        meaning = f"Every possible entity with these values has label {self.label}, and none of them can be dropped:"
        if every is None or every.n_sufficient is None:
            return ["<h4>A sufficient reason</h4>", meaning, self._features(found.sufficient)]
        return ["<h4>A shortest sufficient reason</h4>", meaning, self._values(every.shortest)]

    def _flips(self, found: Reasons) -> list[str]:
        if not found.flips:
            return ["<h4>The fewest flips</h4>", "No flips change the label."]
        return [
            "<h4>The fewest flips</h4>",
            f"The label becomes {1 - self.label} after {counted(len(found.flips), 'flip')}, to:",
            self._features(found.flips, flipped=True),
        ]

    def _roles(self, every: EveryReason) -> list[str]:
        necessary = f"<b>Necessary</b>, in every reason: {listing(every.necessary, 100) or 'none'}."
        if every.n_sufficient is None:
            return ["<h4>Which features matter here</h4>", necessary, "The search for every reason passed its limit."]
        others = [name for name in every.relevant if name not in every.necessary]
        irrelevant = [name for name in self.players.names if name not in every.relevant]
        return [
            "<h4>Which features matter here</h4>",
            necessary,
            f"<b>Relevant</b> too, in some reason: {listing(others, 100) or 'no others'}.",
            f"<b>Irrelevant</b>, in no reason: {listing(irrelevant, 100) or 'none'}.",
        ]

    def _lists(self, every: EveryReason) -> list[str]:
        if every.n_sufficient is None or every.n_contrastive is None:
            return []
        return [
            _heading(every.n_sufficient, len(every.all_sufficient), "sufficient reason"),
            _numbered([self._values(names) for names in every.all_sufficient]),
            _heading(every.n_contrastive, len(every.all_contrastive), "contrastive explanation"),
            "Changing all that one line names can change the label, and changing only some of it can't:",
            _numbered([listing(names, 100) for names in every.all_contrastive]),
        ]


def _heading(total: int, listed: int, noun: str) -> str:
    if listed < total:
        return f"<h4>The {listed} shortest of {amount(total)} {noun}s</h4>"
    return f"<h4>The only {noun}</h4>" if total == 1 else f"<h4>All {total} {noun}s</h4>"


def _numbered(lines: Sequence[str]) -> str:
    rows = (
        f'<tr><td class="dim" align="right">{k}</td><td class="formula">{line}</td></tr>'
        for k, line in enumerate(lines, 1)
    )
    return f'<table cellspacing="0">{"".join(rows)}</table>'


def holding_html(
    probability: float, with_none: float, label: int, n_kept: int, distribution: str, focused: bool
) -> str:
    return paragraphs(
        f"<h2>{percent(probability)}</h2>",
        f"is the probability that the label stays {label} when this entity keeps {counted(n_kept, 'ticked value')}, "
        "and the others are drawn at random.",
        f"With none ticked it is {percent(with_none)}. A sufficient reason makes it 100%. A Shap score is the mean "
        "change that one tick makes to the probability of label 1.",
        IN_FOCUS if focused else "",
        markup.span("dim", f"Distribution: {escape(distribution)}"),
    )


def turning_html(found: Influences, turning: Protected, is_group: bool) -> str:
    """Its links are 'example', and 'witness' with the pair's number and the label."""
    name = f"<b>{escape(turning.name)}</b>"
    if not turning.decisions:
        return paragraphs(f"No decision turns on {name}.")
    rows = "" if turning.rows is None else f", and {counted(turning.rows, 'row')} of the table"
    change = "Another category of" if is_group else "A flip of"
    lines = [
        f"{change} {name} alone changes the label of {amount(turning.decisions)} of the possible entities{rows}. "
        f"{_link('example', 'Go to one')}."
    ]
    ways = {"up": ["raises"], "down": ["lowers"], "both": ["raises", "lowers"]}[found.direction[turning.name]]
    for k in range(len(found.witnesses[turning.name])):
        first, second = _link(f"witness:{k}.0", "one with label 0"), _link(f"witness:{k}.1", "one with label 1")
        does = "It changes the label" if is_group else f"Turning it on {ways[k]} the label"
        lines.append(f"{does} between two entities that differ in nothing else: {first} and {second}.")
    return paragraphs(*lines)


def _link(target: str, text: str) -> str:
    return f'<a href="{target}"><u>{text}</u></a>'


def count_html(found: Count, conditions: Sequence[str], distribution: str, focused: bool) -> str:
    rows = [
        ("with label 1", exact_amount(found.models), found.label_probability),
        ("with label 0", exact_amount(found.entities - found.models), _rest(found.label_probability)),
    ]
    cells = [(text, number, "" if share is None else percent(share)) for text, number, share in rows]
    noun = "entity" if found.entities == 1 else "entities"
    which = " that " + " and ".join(conditions) if conditions else ""
    return paragraphs(
        f"<h4>{exact_amount(found.entities)} possible {noun}{escape(which)}</h4>",
        markup.table(("", "entities", "probability among these"), cells),
        f"An entity that is drawn at random is among these with probability {percent(found.probability)}."
        if which
        else "",
        IN_FOCUS if focused else "",
        markup.span("dim", f"Distribution: {escape(distribution)}"),
    )


def _rest(share: float | None) -> float | None:
    return None if share is None else 1 - share
