"""A derivation as a document, with a section for each step."""

from collections.abc import Callable, Iterator
from functools import partial
from html import escape

from explorer import budget
from explorer.export.catalogue import STEPS
from explorer.export.pages import Block, Figure, Heading, Pages, Text, texts
from explorer.export.waiting import finished, refuse_hidden
from explorer.figures.compose import beside, paragraph, stacked
from explorer.figures.curve import curve
from explorer.figures.diagram import diagram
from explorer.figures.layout import lay_out
from explorer.figures.map.picture import Notes, map_figure
from explorer.figures.scene import Scene
from explorer.figures.style import PRINT
from explorer.teaching import markup
from explorer.teaching.derivations import step as panels
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.teaching.derivations.step import Derivation, Step
from explorer.workspace.results import Results
from explorer.workspace.stages import stepping

WHOLE_UP_TO = 100
FIRST, LAST = 15, 3
"""The steps that are kept of a longer derivation."""


def pages_to_make(results: Results, view: str) -> Callable[[], Pages]:
    """For a worker, since making the steps takes Graphviz and may take a compiler."""
    name = STEPS[view]
    if name == "gamma-delta":
        refuse_hidden(results)
    derivation = finished(results.ask(stepping.BY_NAME[name]))
    return partial(derivation_pages, f"{DERIVATIONS[name].title}: {results.lesson.model.name}", derivation)


def derivation_pages(title: str, derivation: Derivation) -> Pages:
    total = len(derivation)
    kept = list(range(total)) if total <= WHOLE_UP_TO else [*range(FIRST), *range(total - LAST, total)]
    blocks: list[Block] = [Heading(title, 1)]
    for done, index in enumerate(kept):
        if total > WHOLE_UP_TO and done == FIRST:
            blocks.append(Heading(f"Steps {FIRST + 1} to {index:,} are left out", 3))
        blocks.append(Heading(f"Step {index + 1:,} of {total:,}", 3))
        with budget.part(done / len(kept), (done + 1) / len(kept)):
            budget.tick("Writing the steps")
            blocks += _step(derivation.step(index))
    return Pages(title, tuple(blocks))


def _step(step: Step) -> Iterator[Block]:
    yield Text(step.caption, leads=True)
    sketches = []
    for panel in step.panels:
        if isinstance(panel, panels.Drawn):
            sketches.append((panel.title, diagram(lay_out(panel.graph), panel.styles)()))
        elif isinstance(panel, panels.Curve):
            sketches.append(("", curve(panel.title, panel.values, panel.reached, panel.x_label, None, PRINT)))
    for row in _in_rows(sketches):
        yield Figure(row, "The diagrams of this step")
    for panel in step.panels:
        if isinstance(panel, panels.Text | panels.Mapped) and panel.title:
            yield Text(markup.span("dim", escape(panel.title)), leads=True)
        if isinstance(panel, panels.Text):
            yield from texts(panel.html)
        elif isinstance(panel, panels.Mapped):
            yield Figure(
                map_figure(stepping.places(panel), Notes(), False, None, PRINT), f"The SDD of size {panel.sdd.size:,}"
            )


def _in_rows(titled: list[tuple[str, Scene]], room: float = 820) -> list[Scene]:
    """Scenes under their titles, in rows of about that width."""
    rows: list[Scene] = []
    for title, scene in titled:
        whole = stacked([paragraph(title, room, PRINT, PRINT.colours.dim, PRINT.size), scene], centred=True)
        if rows and rows[-1].width + whole.width <= room:
            whole = beside([rows.pop(), whole], gap=30)
        rows.append(whole)
    return rows
