"""The handout: an entity's way through the window's views. While the answers are hidden, it is a worksheet."""

from collections.abc import Callable, Iterator
from functools import partial

from explorer import pipeline
from explorer.errors import InputError, LimitError, counted
from explorer.export.catalogue import function_of
from explorer.export.views import network, texts
from explorer.export.views.entity import whose_circuit
from explorer.export.waiting import complete, finished
from explorer.figures.pixels import pad
from explorer.figures.scene import Figure
from explorer.teaching import notation, wording, worksheet
from explorer.teaching.blocks import TITLE, Block, Heading, Illustration, Pages, Paragraph, paragraph
from explorer.teaching.spans import NBSP, bold, dim, joined, line, listing, name
from explorer.words import number
from explorer.workspace.results import Results

MAX_ENTITIES = 100
_CLAUSES = 12
_LEGIBLE = 24
"""Past this many features, the diagrams are too tall for a page, and the map takes their place."""


def handout(results: Results) -> Pages:
    model = results.lesson.model
    blocks = (
        Heading(model.name, TITLE),
        paragraph(dim("Made with BNN Explorer, after Bertossi and León (2023).")),
        *(Paragraph(text) for text in (model.description, *model.notes) if text),
        Heading("The entity"),
        *_entity(results),
        *(_worksheet(results) if results.lesson.hidden else _stages(results)),
    )
    return Pages(model.name, blocks)


def together(handouts: list[Pages]) -> Pages:
    """Those of several entities, each from a new page."""
    if len(handouts) == 1:
        return handouts[0]
    blocks: list[Block] = []
    for place, pages in enumerate(handouts, start=1):
        title = Heading(f"{pages.title}: entity {place} of {len(handouts)}", TITLE, new_page=place > 1)
        blocks += [title, *pages.blocks[1:]]
    return Pages(handouts[0].title, tuple(blocks))


def _view(results: Results, view: str, shows: Callable[[Results], Figure | list[Block]] | None = None) -> list[Block]:
    """What the window shows, or why it shows nothing."""
    try:
        shown = complete(shows or function_of(view), results)
    except (InputError, LimitError) as error:
        return [paragraph(dim(f"Not shown: {error}."))]
    return [Illustration(shown, f"The {view}")] if isinstance(shown, Figure) else shown


def _entity(results: Results) -> Iterator[Block]:
    lesson, model, labels = results.lesson, results.lesson.model, texts.labels(results)
    if lesson.is_between:
        yield paragraph(whose_circuit(lesson))
    if lesson.grid:
        yield Illustration(Figure(pad, network.entity_pixels(results)), "The entity's pixels")
    else:
        pairs = zip(model.feature_names, lesson.entity, strict=True)
        yield Paragraph(joined(", ", (line(name(feature), f":{NBSP}", bold(str(bit))) for feature, bit in pairs)))
    is_named = labels != wording.UNNAMED
    if not lesson.hidden:
        meaning = f", which means {labels[results.label]}." if is_named else "."
        yield paragraph("Its label is ", bold(str(results.label)), meaning)
    elif lesson.shown_class is None:
        yield Paragraph("In the questions, label 1 means the class that this entity gets.")
    elif is_named:
        yield Paragraph(f"Label 1 means {labels[1]}.")
    if lesson.game.focus:
        yield paragraph("From the CNF on, all features but ", listing(results.names, 26), " are held at these values.")


def _stages(results: Results) -> Iterator[Block]:
    lesson = results.lesson
    if lesson.model.network:
        yield Heading("The network")
        yield from _view(results, "network")
        yield from texts.neuron_rule(results)
    if lesson.model.classifier.enters_at in ("network", "formula"):
        yield Heading("The formula")
        yield from _view(results, "formula")

    yield Heading("The CNF")
    yield from _view(results, "cnf", partial(texts.cnf, most=_CLAUSES))

    yield Heading("The SDD")
    is_legible = len(results.names) <= _LEGIBLE
    picture = _view(results, "sdd" if is_legible else "map")
    if sdd := results.peek(pipeline.sdd):
        yield Paragraph(f"It has size {sdd.size:,}.", leads=True)
    yield from picture
    if is_legible and sdd:
        yield Paragraph("Its vtree:", leads=True)
        yield from _view(results, "vtree")
        yield Heading("The circuit")
        picture = _view(results, "circuit")
        if (circuit := results.peek(pipeline.circuit)) is not None:
            yield Paragraph(f"It has {counted(len(circuit), 'gate')}.", leads=True)
        yield from picture

    yield Heading("The scores")
    yield _distribution(results)
    yield from _view(results, "shap")


def _distribution(results: Results) -> Paragraph:
    given, names = results.lesson.game.distribution, results.lesson.model.feature_names
    if given.kind == "uniform":
        text = line(wording.UNIFORM)
    elif given.kind == "probabilities":
        chances = (line(name(feature), f": {number(p)}") for feature, p in zip(names, given.probabilities, strict=True))
        text = line("In the distribution, each feature is 1 with its own probability. ", joined(", ", chances), ".")
    else:
        text = line(f"The distribution is the {given.name}.")
    groups = (group.column for group in results.players.groups)
    as_one = (f" The categories of {column} count as one feature, which takes one of them." for column in groups)
    return paragraph(text, *as_one, leads=True)


def _worksheet(results: Results) -> Iterator[Block]:
    """It shows only the stage that the model already is."""
    lesson, entry = results.lesson, results.lesson.model.classifier.enters_at
    yield Heading(f"The {wording.STAGES[entry]}")
    yield from _view(results, entry, _given_cnf if entry == "cnf" else None)
    yield from worksheet.rules(lesson.model)
    yield Heading("Questions")
    yield _distribution(results)
    yield from worksheet.questions(lesson.model, results.names, lesson.index)


def _given_cnf(results: Results) -> list[Block]:
    """All of it, whatever the clause search finds, since the questions need all."""
    cnf = finished(results.ask(pipeline.cnf))
    if len(cnf) > notation.MOST_CLAUSES:
        return [Paragraph("It has too many clauses to print.")]
    return [Paragraph(notation.clauses(cnf, results.names))]
