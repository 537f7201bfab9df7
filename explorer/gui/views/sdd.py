"""The SDD beside its vtree."""

from dataclasses import replace

from PySide6.QtWidgets import QHBoxLayout

from explorer import pipeline
from explorer.errors import counted
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.vtree import VtreeFigure
from explorer.gui.views.base import Cover, View
from explorer.gui.views.diagram import CircuitDiagram, SddDiagram
from explorer.gui.widgets import (
    Choice,
    Prose,
    Tick,
    above,
    beside,
    boxed,
    button,
    column,
    label,
    row,
    scrolled,
    tool_button,
)
from explorer.logic.vtree import KINDS
from explorer.workspace import questions


class DiagramTools(View):
    """Search, the path alone, and zoom."""

    def __init__(self, document: Document, diagram: SddDiagram | CircuitDiagram) -> None:
        super().__init__(document)
        self.diagram = diagram
        self.find_feature = Choice("Find a feature", document.select_feature, width=10)
        self.find_feature.setPlaceholderText("Find a feature…")
        self.path_only = Tick("Path only")
        self.path_only.clicked.connect(diagram.show_path_only)
        tools: QHBoxLayout = row(self.find_feature, self.path_only, None, spacing=4)
        canvas = diagram.canvas
        for text, tip, action in (
            ("−", "Zoom out (−)", lambda: canvas.zoom(0.8)),
            ("+", "Zoom in (+)", lambda: canvas.zoom(1.25)),
            ("Fit", "Show all of it (0)", canvas.fit),
        ):
            tools.addWidget(tool_button(text, action, tip))
        self.setLayout(tools)

    def refresh(self) -> None:
        feature = self.doc.selected("feature")
        self.find_feature.offer((name, name) for name in self.doc.results.names)
        self.find_feature.display(None if feature is None else self.doc.model.feature_names[feature])
        self.path_only.setChecked(self.diagram.folding.path_only)


class VtreePane(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure = VtreeFigure()
        self.figure.chosen.connect(document.select_feature)
        self.kind = Choice("Vtree", self._set_kind, [(kind, kind) for kind in KINDS], width=7)
        self.earlier = button("▴ Earlier", lambda: self._move(-1), "Put the selected feature earlier in the vtree")
        self.later = button("▾ Later", lambda: self._move(1), "Put the selected feature later in the vtree")
        for mover in (self.earlier, self.later):
            mover.setMinimumWidth(30)
        area = scrolled(self.figure)
        self.setLayout(
            column(
                row(label("Vtree", wrap=False), self.kind, grow=self.kind),
                area,
                row(self.earlier, self.later),
                grow=area,
            )
        )
        self.cover = Cover(document, area)

    def refresh(self) -> None:
        doc, job = self.doc, self.doc.results.ask(pipeline.sdd)
        self.kind.display(doc.lesson.options.vtree)
        for mover in (self.earlier, self.later):
            mover.setEnabled(doc.selected("feature") is not None and doc.lesson.options.vtree != "minimised")
        if self.cover.lifted_by(job):
            sdd, node = job.result, doc.selected_node()
            inputs = (
                sdd.vtree,
                doc.results.names,
                doc.marked(),
                None if node is None else sdd.vtree_node(node),
            )
            if self.differs("figure", *inputs):
                self.figure.display(*inputs)

    def _set_kind(self, kind: str) -> None:
        self.doc.change(options=replace(self.doc.lesson.options, vtree=kind))

    def _move(self, step: int) -> None:
        lesson, feature = self.doc.lesson, self.doc.selected("feature")
        free = lesson.focus or range(lesson.model.n_features)
        order = [free[i] for i in self.doc.results.ask(pipeline.order).value or ()]
        if feature in order and 0 <= (place := order.index(feature) + step) < len(order):
            order.insert(place, order.pop(place - step))
            order += sorted(set(range(lesson.model.n_features)) - set(order))
            self.doc.change(options=replace(lesson.options, order=tuple(order)))

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture()


class SddView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram, self.vtree, self.detail = (
            SddDiagram(document),
            VtreePane(document),
            Prose("What the node means"),
        )
        self.facts, self.detail_cover = label(dim=True), Cover(document, self.detail)
        caption = label(
            "Each circle is a decision: take the box whose left half (its prime) holds, then follow "
            "its right half (its sub)."
        )
        left = boxed(column(DiagramTools(document, self.diagram), self.diagram, grow=self.diagram))
        body = above((beside((left, 68), (self.vtree, 32)), 74), (self.detail, 26))
        self.setLayout(column(caption, body, self.facts, grow=body))

    def refresh(self) -> None:
        doc, results, node = self.doc, self.doc.results, self.doc.selected_node()
        self.facts.setText(self._facts())
        self.detail.setVisible(node is not None)
        if node is not None:
            job = results.ask(questions.node_meaning.of(node, doc.entity))
            if self.detail_cover.lifted_by(job):
                self.detail.display(job.result)

    def _facts(self) -> str:
        results = self.doc.results
        if not (built := results.ask(pipeline.sdd).value):
            return ""
        sdd, models, check = built, results.ask(pipeline.models).value, results.ask(pipeline.check).value
        facts = f"Size {sdd.size:,} in {counted(sdd.n_decisions, 'decision node')}"
        facts += f", with {counted(models, 'model')}. " if models is not None else ". "
        if results.value(pipeline.route_taken) == "cnf":
            facts += "Built by the paper's route, from the CNF."
        elif check and check.same_sdd:
            facts += "Built directly; the paper's route through the CNF gives the same SDD."
        else:
            facts += "Built directly from the network."
        if self.doc.lesson.options.vtree != "right-linear" and self.doc.model.network:
            distance, plain = results.ask(questions.distance_on_vtree).value, results.ask(pipeline.right_linear).value
            if distance is not None and plain:
                facts += f" Right-linear it has size {plain.size:,}, and the scores differ by {distance:.0e}.".replace(
                    "0e+00", "0"
                )
        return facts
