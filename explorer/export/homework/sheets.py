"""A variant's sheet and its key."""

from collections.abc import Iterator
from html import escape

from explorer import words
from explorer.export import wording
from explorer.export.homework import parts
from explorer.export.homework.plan import PARTS, Plan
from explorer.export.homework.variants import Variant
from explorer.export.pages import Block, Heading, Pages, Room, Text
from explorer.teaching import markup

_OWN_LINES = 6


def sheet(plan: Plan, variant: Variant) -> Pages:
    """It never has the seed, from which a student could make the key."""
    title = f"{plan.title} · variant {variant.number}"
    blocks: list[Block] = [Heading(title, 1), Text(f"<br>Name: {'_' * 60}"), *_setting(plan, variant)]
    if "network" in plan.given:
        blocks += [Heading(PARTS["network"]), *parts.network(variant)]
    for name, part in parts.ASKABLE.items():
        if name in plan.given:
            blocks += [Heading(PARTS[name]), *part.given(variant)]

    blocks.append(Heading("Questions"))
    for number, (question, part_asked) in enumerate(_questions(plan, variant), start=1):
        blocks.append(Text(f"<b>{number}.</b> {question}", leads=True, spaced=number > 1))
        blocks += parts.ASKABLE[part_asked].room(variant) if part_asked else [Room(_OWN_LINES)]
    return Pages(title, tuple(blocks))


def key(plan: Plan, variant: Variant) -> Pages:
    title = f"Key: {plan.title} · variant {variant.number}"
    origin = markup.span("dim", f"Shape {'-'.join(map(str, plan.shape))}, seed {plan.seed}.")
    scored = zip(variant.names, map(words.number, variant.scores), strict=True)
    scores = ", ".join(f"{name}:&nbsp;{score}" for name, score in scored)
    summary = f"Its label is <b>{variant.label}</b>, and its Shap scores are <b>{scores}</b>."
    blocks: list[Block] = [Heading(title, 1), Text(origin), _entity(variant), Text(summary)]
    blocks += wording.weight_tables(variant.pipeline.network, variant.names)
    for number, (question, part_asked) in enumerate(_questions(plan, variant), start=1):
        if part_asked:
            blocks.append(Heading(f"{number}. {PARTS[part_asked]}"))
            if part_asked == "gamma-delta":
                blocks.append(Text(question, leads=True))
            blocks += parts.ASKABLE[part_asked].worked(variant)
        else:
            blocks += [Heading(f"{number}. Your own question"), Text(question)]
    return Pages(title, tuple(blocks))


def _setting(plan: Plan, variant: Variant) -> Iterator[Block]:
    text = f"A classifier gives each entity the label 0 or 1. An entity has {len(variant.names)} features."
    if "network" not in plan.given:  # where it is, its own section says so
        text += " They are 0 or 1, and in the network behind the classifier a 0 enters as −1."
    yield Text(f"{text} {wording.UNIFORM}", spaced=True)
    yield _entity(variant)


def _entity(variant: Variant) -> Text:
    values = ", ".join(f"{name}&nbsp;=&nbsp;{bit}" for name, bit in zip(variant.names, variant.entity, strict=True))
    return Text(f"The entity to explain is <b>{values}</b>.")


def _questions(plan: Plan, variant: Variant) -> Iterator[tuple[str, str | None]]:
    """Each with the part that it asks for, which the lecturer's own don't have."""
    for name, part in parts.ASKABLE.items():
        if name in plan.asked:
            yield part.question(variant), name
    for question in plan.questions:
        yield escape(question).replace("\n", "<br>"), None
