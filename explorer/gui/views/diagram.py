"""A canvas that follows an SDD or a circuit: it asks for layouts, recolours them, and passes on clicks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from explorer import pipeline
from explorer.figures import first_sight
from explorer.figures.excerpt import Diagram, Excerpt, literals_of
from explorer.figures.folding import Folding
from explorer.figures.graph import LONGEST
from explorer.figures.looks import Styles, circuit_styles, sdd_styles
from explorer.gui.document import Document
from explorer.gui.figures.canvas import Canvas
from explorer.gui.figures.picture import Picture
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import column
from explorer.logic.leaves import TRUE, feature_of
from explorer.teaching import meanings
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import shap_page


class DiagramView(View):
    def __init__(self, document: Document, name: str, longest: int = LONGEST) -> None:
        super().__init__(document)
        self.longest = longest
        self.canvas = Canvas(name)
        self.setLayout(column(self.canvas))
        self.cover = Cover(document, self.canvas, offer_focus=True)
        self._shown: tuple[Diagram, Sequence[str]] | None = None

    def present(self, diagram: Diagram, part: Excerpt, names: Sequence[str], styles: Styles) -> None:
        """While a new excerpt of the same diagram is being laid out, the old one is recoloured."""
        job = self.doc.results.ask(shap_page.drawing.of(diagram, part, names, self.longest))
        same = self._shown == (diagram, names)
        if job.done and job.result is not self.canvas.drawing:
            self.canvas.display(job.result, keep_place=same)
            self._shown, same = (diagram, names), True
        if self.cover.lifted_by(replace(job, value=self.canvas.drawing) if same and job.working else job):
            if self.differs("styles", self.canvas.drawing, styles):
                self.canvas.restyle(styles)
            if job.done and self.differs("selection", self.doc.lesson.selection):
                self.canvas.reveal_marks()

    def picture(self) -> Picture:
        self.cover.require()
        return self.canvas.picture()


class _LessonDiagram(DiagramView):
    kind: Literal["node", "gate"]
    folding_field: str

    def __init__(self, document: Document, name: str, longest: int = LONGEST) -> None:
        super().__init__(document, name, longest)
        self.canvas.chosen.connect(self._choose)
        self.canvas.toggled.connect(self._toggle)

    @property
    def folding(self) -> Folding:
        return getattr(self.doc.lesson, self.folding_field)

    def show_path_only(self, path_only: bool) -> None:
        self.doc.change(**{self.folding_field: Folding(path_only=path_only)})

    def show_all(self, show_all: bool) -> None:
        self.doc.change(**{self.folding_field: Folding(show_all=show_all)})

    def wanted(self, chosen: int | None) -> Sequence[int]:
        """What the selection asks to be in sight."""
        if chosen is not None:
            return [chosen]
        names, marked = self.doc.results.names, self.doc.marked()
        if self.doc.selected("feature") is None:
            return []
        return [leaf for i, name in enumerate(names) if name in marked for leaf in literals_of(i)]

    def _choose(self, node: int | None) -> None:
        if node is None or node <= TRUE or not self._shown:
            self.doc.select(None)
        elif node < self._shown[0].first:
            self.doc.select_feature(self._shown[1][feature_of(node)])
        else:
            self.doc.select(Selection(self.kind, node))

    def _toggle(self, node: int, is_open: bool) -> None:
        folding = self.folding.toggled(node, is_open)
        if not is_open and self.canvas.drawing:  # it may have been in sight only through the selection
            folding = replace(folding, opened=folding.opened | self.canvas.drawing.graph.ancestors(node))
        self.doc.change(**{self.folding_field: folding, "selection": Selection(self.kind, node)})


class SddDiagram(_LessonDiagram):
    kind, folding_field = "node", "sdd_folding"

    def __init__(self, document: Document, compact: bool = False) -> None:
        super().__init__(document, "The SDD in brief" if compact else "The SDD", 17 if compact else LONGEST)
        self.compact = compact

    def refresh(self) -> None:
        doc, job = self.doc, self.doc.results.ask(pipeline.sdd)
        if not job.done:
            self.cover.lifted_by(job)
            return
        sdd, names, chosen, marked = job.result, doc.results.names, doc.selected_node(), doc.marked()
        if self.differs("excerpt", sdd, names, self.folding, doc.entity_key, doc.lesson.selection, marked):
            self._part = first_sight.sdd_excerpt(sdd, self.folding, doc.entity, self.wanted(chosen), self.compact)
            if chosen is None:
                self._styles = sdd_styles(sdd, names, doc.entity, marked)
            else:
                letters = None if self.compact else meanings.letters(sdd, chosen)  # which the text beside it names
                self._styles = sdd_styles(sdd, names, doc.entity, (), chosen, letters)
        self.present(sdd, self._part, names, self._styles)


class CircuitDiagram(_LessonDiagram):
    kind, folding_field = "gate", "circuit_folding"

    def __init__(self, document: Document) -> None:
        super().__init__(document, "The circuit")

    def refresh(self) -> None:
        doc, job = self.doc, self.doc.results.ask(pipeline.circuit)
        if not job.done:
            self.cover.lifted_by(job)
            return
        circuit, sdd, names, marked = (
            job.result,
            doc.results.ask(pipeline.sdd).result,
            doc.results.names,
            doc.marked(),
        )
        if self.differs("excerpt", circuit, names, self.folding, doc.entity_key, doc.lesson.selection, marked):
            gate, node = doc.selected_gate(), doc.selected_node()
            chosen = {gate} if gate is not None else set() if node is None else circuit.made_for(sdd, node)
            self._part = first_sight.circuit_excerpt(
                circuit, sdd, self.folding, doc.entity, self.wanted(max(chosen, default=None))
            )
            self._styles = circuit_styles(circuit, names, doc.entity, () if chosen else marked, chosen)
        self.present(circuit, self._part, names, self._styles)
