"""The handout: an entity's way through the pipeline. While the answers are hidden, it is a worksheet."""

from collections.abc import Iterator, Mapping
from html import escape

from explorer import pipeline
from explorer.errors import ExplorerError, InputError, LimitError, counted
from explorer.export import slides, wording
from explorer.export.pages import Block, Figure, Heading, Pages, Room, Text, texts
from explorer.export.views.network import entity_pixels
from explorer.export.waiting import finished
from explorer.figures.pixels import pad
from explorer.figures.scene import Scene
from explorer.figures.style import PRINT
from explorer.model.network import Network
from explorer.teaching import markup
from explorer.teaching.neuron import formulas_html, rule_html
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results

Figures = Mapping[str, Scene | bytes | ExplorerError]
"""By view: its sketch, its SVG, or the reason why there is neither."""

MAX_ENTITIES = 100
_NEURONS, _CLAUSES = 16, 12
_LEGIBLE = 24
"""Past this many features, the diagrams are too tall for a page, and the map takes their place."""
_VALUES_PER_PARAGRAPH = 100
_GIVEN_CLAUSES = 400
_BY_HAND = 6
"""The most features for which a worksheet asks for the CNF, the SDD and the scores."""


def figures_for(lesson: Lesson) -> tuple[str, ...]:
    """The views that the handout has pictures of. A worksheet shows only the stage that the model already is."""
    entry = lesson.model.classifier.enters_at
    if lesson.hidden:
        return () if entry in ("formula", "cnf") else (entry,)
    first = ("network",) if entry == "network" else ()
    if len(lesson.game.focus or lesson.entity) > _LEGIBLE:
        return (*first, "map", "shap")
    return (*first, "sdd", "vtree", "circuit", "shap")


def sketches(results: Results) -> Figures:
    """For LaTeX, which can't take the window's pictures."""
    found: dict[str, Scene | ExplorerError] = {}
    for view in set(figures_for(results.lesson)) & set(slides.DIAGRAMS):
        try:
            found[view] = slides.sketch_of(results, view)
        except (InputError, LimitError) as error:
            found[view] = error
    return found


def handout(results: Results, figures: Figures) -> Pages:
    lesson, model = results.lesson, results.lesson.model
    body = _worksheet(results, figures) if lesson.hidden else _stages(results, figures)
    blocks = (
        Heading(model.name, 1),
        *(Text(escape(text)) for text in (model.description, *model.notes) if text),
        Heading("The entity"),
        *_entity(results),
        *body,
        Text(markup.span("dim", "Made with BNN Explorer, after Bertossi and León (2023).")),
    )
    return Pages(model.name, blocks)


def joined(handouts: list[Pages]) -> Pages:
    """Those of several entities, each from a new page."""
    if len(handouts) == 1:
        return handouts[0]
    blocks: list[Block] = []
    for number, pages in enumerate(handouts, start=1):
        title = Heading(f"{pages.title}: entity {number} of {len(handouts)}", 1, new_page=number > 1)
        blocks += [title, *pages.blocks[1:]]
    return Pages(handouts[0].title, tuple(blocks))


def _figure(results: Results, figures: Figures, view: str) -> Iterator[Block]:
    """Where there is no picture of a formula or of the scores, they are written out."""
    art = figures.get(view)
    try:
        if isinstance(art, ExplorerError):
            raise art
        yield from slides.WRITTEN[view](results) if art is None else [Figure(art, f"The {view}")]
    except (InputError, LimitError) as error:
        yield _missing(error)


def _missing(error: ExplorerError) -> Text:
    return Text(markup.span("dim", f"Not shown: {escape(str(error))}."))


def _entity(results: Results) -> Iterator[Block]:
    lesson, model = results.lesson, results.lesson.model
    if model.grid:
        yield Figure(pad(entity_pixels(results), None, PRINT), "The entity's pixels, of which the dark ones are 1")
    else:
        pairs = zip(model.feature_names, lesson.entity, strict=True)
        values = [f"{escape(name)}:&nbsp;<b>{bit}</b>" for name, bit in pairs]
        for start in range(0, len(values), _VALUES_PER_PARAGRAPH):
            yield Text(", ".join(values[start : start + _VALUES_PER_PARAGRAPH]))
    meaning = escape(model.class_name(lesson.game.class_index))
    if lesson.hidden:
        yield Text(f"Label 1 means {meaning}.")
    else:
        yield Text(f"Its label is <b>{results.label}</b>, where 1 means {meaning}.")
    if lesson.game.focus:
        yield Text(f"From the CNF on, all features but {markup.listing(results.names, 26)} are held at these values.")


def _stages(results: Results, figures: Figures) -> Iterator[Block]:
    lesson, network = results.lesson, results.lesson.model.network
    if network:
        neurons = slides.listed_neurons(network, lesson.model.feature_names, _NEURONS)
        yield Heading("The network")
        yield from _figure(results, figures, "network")
        yield from texts(rule_html(neurons[0], lesson.bits))
        yield Heading("The formula")
        yield Text(formulas_html(neurons, lesson.bits, (), None, linked=False))
        yield Text(markup.span("dim", "M(k, t) says that at least t of the neuron's first k literals hold."))
    elif lesson.model.classifier.enters_at == "formula":
        yield Heading("The formula")
        yield from _figure(results, figures, "formula")

    yield Heading("The CNF")
    yield from _cnf(results)

    yield from _diagrams(results, figures) if "sdd" in figures else _map(results, figures)

    yield Heading("The scores")
    yield Text(_distribution(results), leads=True)
    yield from _figure(results, figures, "shap")


def _diagrams(results: Results, figures: Figures) -> Iterator[Block]:
    yield Heading("The SDD")
    if sdd := results.peek(pipeline.sdd):
        folded = "A grey box counts the nodes that are folded away."
        yield Text(f"It has size {sdd.size:,}. {wording.READING_AN_SDD} {folded}", leads=True)
    yield from _figure(results, figures, "sdd")
    if sdd:
        yield Text("Its vtree:", leads=True)
        yield from _figure(results, figures, "vtree")

    yield Heading("The circuit")
    if (circuit := results.peek(pipeline.circuit)) is not None:
        yield Text(f"It has {counted(len(circuit), 'gate')}. Smoothing added the dashed ones.", leads=True)
    yield from _figure(results, figures, "circuit")


def _map(results: Results, figures: Figures) -> Iterator[Block]:
    yield Heading("The SDD")
    if sdd := results.peek(pipeline.sdd):
        how = "In its map, a node stands at its probability of label 1, and the purple line is the entity's path."
        yield Text(f"It has size {sdd.size:,}. {how}", leads=True)
    yield from _figure(results, figures, "map")


def _cnf(results: Results) -> Iterator[Block]:
    try:
        cnf = finished(results.ask(pipeline.cnf))
    except (InputError, LimitError) as error:
        yield _missing(error)
        return
    broken = cnf.falsified(results.entity[None])[0]
    first = (~broken).argsort(kind="stable")[:_CLAUSES].tolist()
    some = markup.clauses([cnf.clause(k) for k in first], len(cnf), results.names, results.entity)
    yield Text(f"It has {counted(len(cnf), 'clause')}. The entity falsifies {int(broken.sum()):,}.", leads=True)
    yield Text(some.replace(") ∧ (", ") ∧<br>("))


def _distribution(results: Results) -> str:
    lesson = results.lesson
    given, names = lesson.game.distribution, lesson.model.feature_names
    if given.kind == "uniform":
        text = wording.UNIFORM
    elif given.kind == "probabilities":
        chances = ", ".join(f"{escape(name)}: {p:g}" for name, p in zip(names, given.probabilities, strict=True))
        text = f"In the distribution, each feature is 1 with its own probability. {chances}."
    else:
        text = f"The distribution is the {escape(given.name)}."
    for group in results.players.groups:
        text += f" The categories of {escape(group.column)} count as one feature, which takes one of them."
    return text


def _worksheet(results: Results, figures: Figures) -> Iterator[Block]:
    lesson, model = results.lesson, results.lesson.model
    entry = model.classifier.enters_at
    yield Heading(f"The {wording.STAGES[entry]}")
    if entry == "cnf":
        cnf = finished(results.ask(pipeline.cnf))
        if len(cnf) <= _GIVEN_CLAUSES:
            yield from slides.clause_blocks(cnf, results.names)
        else:
            yield Text(f"It has {counted(len(cnf), 'clause')}, which are too many to print.")
    else:
        yield from _figure(results, figures, entry)
    if model.network:
        yield from _rules(model.network, lesson)
    else:
        yield Text("A feature is true where it is 1, and the label is 1 where the whole is true.")

    yield Heading("Questions")
    yield Text(_distribution(results), leads=True)
    asked = [(wording.LABEL, Room(3))]
    if model.network and model.network.n_outputs == 1:
        asked.append((wording.D, Room(min(sum(model.network.shape[1:]), 12))))
    if len(results.names) <= _BY_HAND:
        if entry in ("network", "formula"):
            asked.append((wording.CNF, Room(5)))
        if entry in ("network", "formula", "cnf"):
            asked.append((wording.sdd_question(results.names), Room(10, ruled=False)))
        asked.append((f"Work out the {lesson.index.capitalize()} score of each feature for the entity.", Room(8)))
    else:
        asked.append(("Which features do you expect to score highest for the entity, and why?", Room(5)))
    for number, (question, room) in enumerate(asked, start=1):
        yield Text(f"<b>{number}.</b> {question}", leads=True)
        yield room


def _rules(network: Network, lesson: Lesson) -> Iterator[Block]:
    yield Text(wording.NEURONS if network.n_outputs == 1 else f"{wording.NEURONS} {wording.CLASS_SCORES}")
    if max(network.shape) <= _NEURONS:
        yield from wording.weight_tables(network, lesson.model.feature_names)
