"""A variant's sheet and its key."""

from collections.abc import Iterator, Sequence

from explorer.teaching import wording
from explorer.teaching.blocks import TITLE, Block, Heading, Pages, Paragraph, Space, Table, grid, paragraph
from explorer.teaching.homework import parts
from explorer.teaching.homework.plan import PARTS, Plan
from explorer.teaching.homework.variants import Variant
from explorer.teaching.spans import NBSP, Inline, bold, dim, joined, line, name
from explorer.words import number

_OWN_LINES = 6
_HOW_TO_TYPE = (
    "Type just the results, and keep your working on paper. Write a number as a fraction, such as -1/6, or as a "
    "decimal with two places or more. In a formula, write ~ for ¬, & for ∧ and | for ∨."
)


def sheet(plan: Plan, variant: Variant, on_paper: bool = True) -> Pages:
    """It never has the seed, from which a student could make the key."""
    title = f"{plan.title} · variant {variant.number}"
    who: list[Block] = [Paragraph(f"\nName: {'_' * 60}")] if on_paper else [Paragraph("Your name"), Space(key="name")]
    blocks: list[Block] = [Heading(title, TITLE), *who, *_setting(plan, variant)]
    if "network" in plan.given:
        blocks += [Heading(PARTS["network"]), *parts.network(variant)]
    for given, part in parts.ASKABLE.items():
        if given in plan.given:
            blocks += [Heading(PARTS[given]), *part.given(variant)]

    blocks += [Heading("Questions")] if on_paper else [Heading("Questions"), paragraph(dim(_HOW_TO_TYPE))]
    for place, (question, asked) in enumerate(_questions(plan, variant), start=1):
        if asked == "label" and not on_paper:
            question = "Which label does the entity get, 0 or 1?"
        blocks.append(wording.question(place, question))
        own = Space(_OWN_LINES, key=f"question {place - len(set(plan.asked))}")
        blocks += parts.ASKABLE[asked].space(variant) if asked else [own]
    return Pages(title, tuple(blocks if on_paper else map(_without_working, blocks)))


def _without_working(block: Block) -> Block:
    """On a web page, a table needs no column to work in."""
    if not isinstance(block, Table) or "working" not in block.header:
        return block
    return grid(block.header[::2], (row[::2] for row in block.rows), (20, 80))


def combined_key(plan: Plan, variants: Sequence[Variant]) -> Pages:
    """Every variant's answers to what is asked, without the working."""
    title = f"All keys: {plan.title}"
    blocks: list[Block] = [Heading(title, TITLE), paragraph(dim(f"Seed {plan.seed}."))]
    is_long = len({"sdd", "circuit", "coalitions"} & set(plan.asked)) > 1  # then no page holds two
    for variant in variants:
        blocks += [Heading(f"Variant {variant.number}", new_page=is_long and variant.number > 1), _entity(variant)]
        for asked, part in parts.ASKABLE.items():
            if asked in plan.asked:
                blocks += part.answer(variant)
    return Pages(title, tuple(blocks))


def key(plan: Plan, variant: Variant) -> Pages:
    title = f"Key: {plan.title} · variant {variant.number}"
    scores = _by_feature(variant, f":{NBSP}", list(map(number, variant.scores)))
    blocks: list[Block] = [
        Heading(title, TITLE),
        paragraph(dim(f"Shape {'-'.join(map(str, plan.shape))}, seed {plan.seed}.")),
        _entity(variant),
        paragraph("Its label is ", bold(str(variant.label)), ", and its Shap scores are ", scores, "."),
        *wording.weight_tables(variant.pipeline.network, variant.names),
    ]
    for place, (question, asked) in enumerate(_questions(plan, variant), start=1):
        if asked:
            blocks += [Heading(f"{place}. {PARTS[asked]}"), *parts.ASKABLE[asked].worked(variant)]
        else:
            blocks += [Heading(f"{place}. Your own question"), Paragraph(question)]
    return Pages(title, tuple(blocks))


def _setting(plan: Plan, variant: Variant) -> Iterator[Block]:
    text = f"A classifier gives each entity the label 0 or 1. An entity has {len(variant.names)} features."
    if "network" not in plan.given:  # where it is, its own section says so
        text += " They are 0 or 1, and in the network behind the classifier a 0 enters as −1."
    yield Paragraph(f"{text} {wording.UNIFORM}", spaced=True)
    yield _entity(variant)


def _by_feature(variant: Variant, between: str, values: list[str]) -> Inline:
    return bold(joined(", ", (line(name(x), between, value) for x, value in zip(variant.names, values, strict=True))))


def _entity(variant: Variant) -> Paragraph:
    values = _by_feature(variant, f"{NBSP}={NBSP}", list(map(str, variant.entity)))
    return paragraph("The entity to explain is ", values, ".")


def _questions(plan: Plan, variant: Variant) -> Iterator[tuple[Inline, str | None]]:
    """Each with the part that it asks for, which the lecturer's own don't have."""
    for asked, part in parts.ASKABLE.items():
        if asked in plan.asked:
            yield part.question(variant), asked
    for question in plan.questions:
        yield question, None
