"""The answers to the questions about a classifier, in words."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from explorer.errors import counted
from explorer.logic.leaves import literal
from explorer.model.players import Players
from explorer.questions.counts import Count
from explorer.questions.every_reason import EveryReason
from explorer.questions.influence import Influences
from explorer.questions.reasons import Reasons
from explorer.questions.robustness import Protected
from explorer.teaching import notation
from explorer.teaching.blocks import SUBSECTION, Block, Heading, paragraph, table
from explorer.teaching.spans import Inline, bold, dim, joined, line, link, listing, name
from explorer.teaching.wording import Labels
from explorer.words import amount, exact_amount, percent

_LISTED = 100
"""Names."""


def _heading(text: str) -> Heading:
    return Heading(text, SUBSECTION)


class Decision:
    """One entity's label, and the words for its reasons."""

    def __init__(
        self, players: Players, entity: np.ndarray, label: int, labels: Labels, marked: Collection[str] = ()
    ) -> None:
        self.players, self.entity, self.marked = players, entity, marked
        self.answer, self.other_answer = labels[label], labels[1 - label]
        self._members = dict(zip(players.names, players.members, strict=True))

    def _features(self, features: Sequence[int], flipped: bool = False) -> Inline:
        names = self.players.feature_names
        leaves = [literal(i, bool(self.entity[i]) != flipped) for i in features]
        return joined(" ∧ ", (notation.leaf(leaf, names, None, self.marked) for leaf in leaves))

    def _values(self, players: Sequence[str]) -> Inline:
        """A group is said by its category, or else by all its 0s."""
        features = []
        for player in players:
            members = [i for i in self._members[player] if i < len(self.entity)]
            features += [i for i in members if self.entity[i]] or members
        return self._features(features)

    def reasons(self, found: Reasons, every: EveryReason | None, used: Sequence[int]) -> Iterator[Block]:
        """`every` is None while it is being worked out."""
        yield from self._sufficient(found, every)
        yield from self._flips(found)
        if every is None:
            yield paragraph(dim("Looking for every reason…"))
        elif found.flips:
            yield from self._roles(every)
            yield from self._lists(every)
        if ignored := [feature for i, feature in enumerate(self.players.feature_names) if i not in used]:
            yield _heading("Ignored features")
            yield paragraph("No entity's label depends on ", listing(ignored, _LISTED), ".")

    def _sufficient(self, found: Reasons, every: EveryReason | None) -> Iterator[Block]:
        if not found.sufficient:
            yield _heading("A sufficient reason")
            yield paragraph(f"None is needed: every possible entity gets {self.answer}.")
            return
        shortest = None if every is None or every.n_sufficient is None else every.shortest
        yield _heading("A sufficient reason" if shortest is None else "A shortest sufficient reason")
        yield paragraph(f"Every possible entity with these values gets {self.answer}, and none of them can be dropped:")
        yield paragraph(self._features(found.sufficient) if shortest is None else self._values(shortest))

    def _flips(self, found: Reasons) -> Iterator[Block]:
        yield _heading("The fewest flips")
        if found.flips:
            yield paragraph(f"The entity gets {self.other_answer} after {counted(len(found.flips), 'flip')}, to:")
            yield paragraph(self._features(found.flips, flipped=True))
        else:
            yield paragraph("No flips change the label.")

    def _roles(self, every: EveryReason) -> Iterator[Block]:
        yield _heading("Which features matter here")
        yield paragraph(bold("Necessary"), ", in every reason: ", listing(every.necessary, _LISTED, "none"), ".")
        if every.n_sufficient is None:
            yield paragraph("The search for every reason passed its limit.")
            return
        others = [player for player in every.relevant if player not in every.necessary]
        irrelevant = [player for player in self.players.names if player not in every.relevant]
        yield paragraph(bold("Relevant"), " too, in some reason: ", listing(others, _LISTED, "no others"), ".")
        yield paragraph(bold("Irrelevant"), ", in no reason: ", listing(irrelevant, _LISTED, "none"), ".")

    def _lists(self, every: EveryReason) -> Iterator[Block]:
        if every.n_sufficient is None or every.n_contrastive is None:
            return
        yield _how_many(every.n_sufficient, len(every.all_sufficient), "sufficient reason")
        yield _numbered([self._values(names) for names in every.all_sufficient])
        yield _how_many(every.n_contrastive, len(every.all_contrastive), "contrastive explanation")
        yield paragraph("Changing all that one line names can change the label, and changing only some of it can't:")
        yield _numbered([listing(names, _LISTED) for names in every.all_contrastive])


def _how_many(total: int, listed: int, noun: str) -> Heading:
    if listed < total:
        return _heading(f"The {listed} shortest of {amount(total)} {noun}s")
    return _heading(f"The only {noun}" if total == 1 else f"All {total} {noun}s")


def _numbered(lines: Sequence[Inline]) -> Block:
    return table((), ([dim(str(k)), text] for k, text in enumerate(lines, start=1)), "rp")


def holding(probability: float, with_none: float, kept: Sequence[str], label: int, labels: Labels) -> Iterator[Block]:
    values = line("its values of ", listing(kept, _LISTED), ", and the others") if kept else "no value, and all"
    yield Heading(percent(probability))
    yield paragraph(
        f"is the probability that this entity still gets {labels[label]} when it keeps ",
        values,
        " are drawn at random.",
    )
    yield paragraph(
        f"With none kept it is {percent(with_none)}. A sufficient reason makes it 100%. A Shap score is the mean "
        f"change that keeping one more makes to the probability of {labels[1]}."
    )


def turning(found: Influences, protected: Protected, is_group: bool, labels: Labels) -> Iterator[Block]:
    """Its links are 'example', and 'witness' with the pair's number and the label."""
    player = bold(name(protected.name))
    if not protected.decisions:
        yield paragraph("No decision turns on ", player, ".")
        return
    rows = "" if protected.rows is None else f", and {counted(protected.rows, 'row')} of the table"
    change = "Another category of " if is_group else "A flip of "
    effect = f" alone changes the label of {amount(protected.decisions)} of the possible entities{rows}. "
    yield paragraph(change, player, effect, link("example", "Go to one"), ".")
    ways = {"up": ["raises"], "down": ["lowers"], "both": ["raises", "lowers"]}[found.direction[protected.name]]
    for k in range(len(found.witnesses[protected.name])):
        pair = (link(f"witness:{k}.{label}", f"one that gets {labels[label]}") for label in (0, 1))
        does = "It changes the label" if is_group else f"Turning it on {ways[k]} the label"
        yield paragraph(f"{does} between two entities that differ in nothing else: ", joined(" and ", pair), ".")


def count(found: Count, where: str, radius: int | None, labels: Labels) -> Iterator[Block]:
    conditions = [f"satisfy {where.strip()}"] if where.strip() else []
    if radius is not None:
        conditions.append(f"lie within {counted(radius, 'flip')} of this one")
    which = " that " + " and ".join(conditions) if conditions else ""
    yield _heading(f"{exact_amount(found.entities)} possible {'entity' if found.entities == 1 else 'entities'}{which}")
    share = found.label_probability
    rows = [
        [f"with {labels[1]}", exact_amount(found.models), "" if share is None else percent(share)],
        [f"with {labels[0]}", exact_amount(found.entities - found.models), "" if share is None else percent(1 - share)],
    ]
    yield table(("", "entities", "probability among these"), rows)
    if conditions:
        yield paragraph(
            f"An entity that is drawn at random is among these with probability {percent(found.probability)}."
        )
