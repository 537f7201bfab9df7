"""The decisions that turn on one player, in words."""

from collections.abc import Iterator

from explorer.errors import counted
from explorer.questions.influence import Influences
from explorer.questions.robustness import Protected
from explorer.teaching.blocks import Block, paragraph
from explorer.teaching.spans import bold, joined, link, name
from explorer.teaching.wording import Labels
from explorer.words import amount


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
