"""What each of the window's pages becomes: which views it shows, and for which entities."""

from dataclasses import replace
from functools import partial
from typing import Any

from explorer import pipeline
from explorer.errors import counted
from explorer.export.catalogue import DOCUMENTS, function_of
from explorer.export.views import cnf, details, network, overview, sdd, texts, why
from explorer.export.web.entities import Offer
from explorer.export.web.panels import CARD, OTHERS, Panel, Panels, View
from explorer.figures.scene import Figure
from explorer.teaching.blocks import Block, Paragraph
from explorer.teaching.spans import dim
from explorer.workspace import answers
from explorer.workspace.lesson import PAGES, Inquiry, Lesson, Page
from explorer.workspace.results import Results

Frame = dict[str, Any]
"""Its `panels`, any small `cards` below them, and any `label` that it has as a step."""

IN_STAGES, IN_TOUR, IN_STEPS = 80, 32, 8
"""The most entities for which a stage is worked out, a step of a tour, and a step of a derivation."""
_FEW_CLAUSES = 4
_MOST_TOLD, _EVERY_ORDER = 16, 10**6
_NO_TIMINGS = "Timings are measured live, so this page has none. The program's Speed page shows them."


def arranged(lesson: Lesson, **fields: Any) -> Lesson:
    return replace(lesson, layout=replace(lesson.layout, **fields))


def _on(offer: Offer, lesson: Lesson, most: int) -> dict[str, Lesson]:
    """The lesson, at each of the entities that are near its own."""
    near = {key: offer.lessons[key] for key in offer.near(most)}
    return {key: replace(lesson, entity=each.entity, row=each.row) for key, each in near.items()}


def _without_entity(view: View, results: Results) -> Figure | list[Block]:
    """The network shows its inputs even while the answers are hidden."""
    bare = Results(results.lesson)
    bare.refuse_nothing()
    return view(bare)


def _classifier(results: Results) -> Figure:
    return network.network(results) if results.lesson.model.network else network.truth_table(results)


def _words(text: str, _: Results) -> list[Block]:
    return [Paragraph(text)]


def _about_the_list(results: Results) -> list[Block]:
    is_long = len(results.ask(pipeline.cnf).value or ()) > _FEW_CLAUSES
    return [Paragraph(dim("This page lists the first clauses, as many as fit."))] * is_long


def views_of(lesson: Lesson) -> list[View]:
    """Of the open page, but for the Overview: its picture, and what it says of the selection."""
    layout, kind = lesson.layout, lesson.selection.kind if lesson.selection else ""
    if lesson.open_derivation:
        return [texts.step]
    of_neuron: dict[str, View] = {"cnf": texts.neuron_cnf, "sdd": sdd.neuron_sdd}
    of_sdd: dict[str, list[View]] = {"auto": [sdd.sdd], "vtree": [sdd.vtree, sdd.sdd], "map": [sdd.sdd_map]}
    about: dict[tuple[str, str], View] = {
        ("network", "neuron"): of_neuron.get(layout.neuron_tab, details.neuron_rule),
        ("formula", "neuron"): texts.m_table,
        ("cnf", "clause"): details.clause,
        ("sdd", "node"): details.node,
        ("circuit", "gate"): details.gate,
    }
    pictures: dict[str, list[View]] = {
        "network": [_classifier],
        "formula": [details.formulas],
        "cnf": [cnf.clauses, _about_the_list],
        "sdd": of_sdd[layout.companion],
        "circuit": [sdd.circuit],
        "shap": [function_of(layout.shap_view)],
        "speed": [partial(_words, _NO_TIMINGS)],
        "data": [function_of("data" if layout.data_view == "rows" else layout.data_view)],
    }
    return pictures[layout.page] + ([about[layout.page, kind]] if (layout.page, kind) in about else [])


_BARE: dict[View, View] = {
    _classifier: partial(_without_entity, network.network),
    **{view: view for view in (cnf.clauses, sdd.sdd, sdd.vtree, sdd.circuit)},
}


def frame(panels: Panels, offer: Offer, lesson: Lesson, most: int) -> Frame:
    name = lesson.open_derivation
    if name and not DOCUMENTS[f"steps-{name}"].of_one_entity:
        return {"panels": [{OTHERS: panels.screens(texts.step, lesson)}]}
    lessons = _on(offer, lesson, most)
    first, *others = (panels.panel(view, lessons, _BARE.get(view)) for view in views_of(lesson))
    return {"panels": [panels.with_notice(first), *others]}


def overview_frame(panels: Panels, offer: Offer, lesson: Lesson, tables: Panel, most: int = IN_STAGES) -> Frame:
    model, lessons, results = lesson.model, _on(offer, lesson, most), panels.at(lesson)
    brief = partial(sdd.sdd, brief=True)
    cards: list[tuple[Page, str, View, View]] = []
    if model.network:
        gloss = f"{counted(model.n_features, 'input')}, {counted(sum(model.network.shape[1:]), 'neuron')}"
        cards.append(("network", gloss, network.card, partial(_without_entity, network.card)))
    sizes: list[tuple[Page, Any, str, View]] = [
        ("cnf", answers.clause_count, "clause", overview.clauses),
        ("sdd", answers.decision_count, "decision", brief),
    ]
    for page, size, noun, view in sizes:
        count = results.ask(size).value
        cards.append((page, "" if count is None else counted(count, noun), view, view))
    return {
        "panels": [tables],
        "cards": [
            panels.titled(PAGES[page], gloss, panels.panel(view, lessons, bare, CARD))
            for page, gloss, view, bare in cards
        ],
        "has_switches": offer.is_in_table,
    }


def tellings(panels: Panels, lesson: Lesson) -> list[Lesson]:
    """Show me why, with more values told in each, and then with every order tried."""
    lesson = replace(lesson, inquiry=Inquiry())
    order = why.telling_order(panels.at(lesson))
    if lesson.hidden:
        return [lesson]
    counts = [*range(0, len(order), max(why.stride(panels.results), len(order) // _MOST_TOLD)), len(order)]
    inquiries = [*(Inquiry(kept=tuple(order[:k])) for k in counts), Inquiry(kept=tuple(order), orders=_EVERY_ORDER)]
    return [replace(lesson, inquiry=each) for each in inquiries]
