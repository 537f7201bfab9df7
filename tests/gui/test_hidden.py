"""While the answers are hidden, no text of any page, or of any export, has one."""

import re
from dataclasses import replace
from pathlib import Path
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QTextEdit, QWidget

from explorer import pipeline
from explorer.export import catalogue
from explorer.export.handout import handout
from explorer.export.html import html_of, rich_text
from explorer.export.waiting import attempt
from explorer.figures.scene import Figure
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.views.base import Cover
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace import quiz
from explorer.workspace.lesson import DataView, NeuronTab, Page, Selection, ShapView, TourStep
from explorer.workspace.tour import scene_of
from tests.gui.driver import close_popups, entity_panel, game, settle

HIDDEN_CLASS = Path(__file__).parents[1] / "fixtures" / "editing" / "hidden-class.lesson"
ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole


def texts_of(widget):
    yield from (widget.toolTip(), widget.accessibleDescription())
    yield widget.text() if callable(getattr(widget, "text", None)) else None
    if isinstance(widget, QComboBox):
        yield widget.currentText()
    elif isinstance(widget, QTextEdit):
        yield widget.toPlainText()
    elif isinstance(widget, SceneView):
        yield from (widget.scene.description, *widget.scene.texts, *(spot.tip for spot in widget.scene.hotspots[:300]))
    elif isinstance(widget, QAbstractItemView):
        model = widget.model()
        last = model.rowCount() - 1
        for row in {0, last} if last >= 0 else ():
            yield from (model.index(row, column).data(role) for column in range(4) for role in ROLES)


def texts_in_sight(window):
    settle(window)
    covered = [cover.parent() for cover in window.findChildren(Cover) if cover.isVisible()]
    for widget in (window, *window.findChildren(QWidget)):
        if widget.isVisible() and not any(each.isAncestorOf(widget) for each in covered):
            yield from (" ".join(text.split()) for text in texts_of(widget) if isinstance(text, str) and text)
    yield window.windowTitle()


def exported(results):
    """The texts of each view that can be exported, and the handout."""
    for view in catalogue.PICTURES.keys() - {"window", "timing", "growth", "sampling"}:
        shown = attempt(catalogue.function_of(view), results).value
        if isinstance(shown, Figure):
            yield from shown().texts
        elif shown:
            yield from plain(rich_text(shown))
    yield from plain(re.sub("(?s)<svg.*?</svg>|<img[^>]*>|<style.*?</style>", "", html_of(handout(results))))


def plain(html):
    return QTextDocumentFragment.fromHtml(html).toPlainText().splitlines()


def every_text(window):
    """Of every page and tab, with each kind of thing selected. The timing lab is left out, as it is slow."""
    doc, found = window.doc, set()
    sdd, circuit = (doc.results.value(node) for node in (pipeline.sdd, pipeline.circuit))
    selections = {
        "cnf": Selection("clause", len(doc.results.value(pipeline.cnf)) - 1),
        "sdd": Selection("node", sdd.root),
        "circuit": Selection("gate", circuit.root),
    }
    tabs = {
        "network": [{"neuron_tab": tab} for tab in get_args(NeuronTab)],
        "sdd": [{"companion": tab} for tab in ("auto", "map", "vtree")],
        "shap": [{"shap_view": view} for view in get_args(ShapView)],
        "data": [{"data_view": view} for view in get_args(DataView)],
        "speed": [],
    }
    for page in get_args(Page):
        doc.change(selection=selections.get(page, Selection("neuron", 0)), derivation=None)
        for tab in tabs.get(page, [{}]):
            doc.arrange(page=page, **tab)
            found.update(texts_in_sight(window))
        for name in (name for name, about in DERIVATIONS.items() if about.page == page and doc.lesson.hidden):
            doc.change(derivation=name, step=10**6)
            found.update(texts_in_sight(window))
    game(window)
    found.update(texts_in_sight(window))
    entity_panel(window)
    found.update(texts_in_sight(window))
    close_popups()
    return found | set(exported(doc.results))


def test_no_text_has_the_answer_to_a_question_of_a_tour(open_window):
    window = open_window("housing")
    doc = window.doc
    doc.play(groups=False)
    doc.select(Selection("neuron", 0))
    scene = replace(scene_of(doc.lesson), hidden=True)

    def answer(question):
        return doc.results.value(quiz.key_to(TourStep("", scene, ask=question))).value

    d = answer("d")
    telling = {question: rf"(?<![\d.,g]){answer(question):,}\b" for question in ("clauses", "models", "decision nodes")}
    telling |= {
        "d": rf"at least {d}\b|= {d}$|\(13, {d}\)",
        "size": f"{doc.results.value(pipeline.sdd).size:,}",
        "base value": f"{answer('base value'):.3f}",
        "score": f"{abs(answer('score')):.3f}",
        "label": r"→ .*(label [01]|mean price)|so the label is|= label [01]",
    }

    def told():
        texts = every_text(window)
        return {
            name: found for name, pattern in telling.items() if (found := [t for t in texts if re.search(pattern, t)])
        }

    assert set(told()) == set(telling)
    doc.change(hidden=True)
    assert told() == {}


def test_the_predicted_class_is_named_no_more_than_the_others(open_window):
    window = open_window(HIDDEN_CLASS)
    names = window.doc.model.classes

    def singled_out():
        texts = every_text(window)
        for name in names:
            mentions = {text.replace(name, "?") for text in texts if re.search(rf"\b{name}\b", text)}
            yield sum(not any(other in text for other in names) for text in mentions)

    assert len(set(singled_out())) == 1
    window.doc.change(hidden=False)
    assert len(set(singled_out())) > 1
