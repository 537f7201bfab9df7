"""The circuit, and the γ/δ algorithm stepping through it."""

from explorer import pipeline
from explorer.gui.document import Document
from explorer.gui.views.base import Cover, View
from explorer.gui.views.diagram import CircuitDiagram
from explorer.gui.views.sdd import DiagramTools
from explorer.gui.widgets import Choice, Prose, above, beside, column, label, row, tool_button
from explorer.teaching import meanings, scores
from explorer.workspace import questions
from explorer.workspace.lesson import Selection


class CircuitView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram = CircuitDiagram(document)
        self.meaning, self.tables = Prose("What the gate means"), Prose("The gate's γ and δ")
        self.tables_cover = Cover(document, self.tables)
        self.subject = Choice("The feature to score", lambda i: document.change(subject=i), width=6)
        self.back = tool_button("◂ Back", lambda: self._step(-1), "The gate before")
        self.forward = tool_button("Step ▸", lambda: self._step(1), "The next gate, from the inputs up")
        self.finish = tool_button("Final sum", lambda: self._step(2**32), "The root, and the score")
        self.place, self.caption = label(dim=True, wrap=False), label()
        self.detail = beside((self.meaning, 32), (self.tables, 68))
        body = above((self.diagram, 54), (self.detail, 46))
        stepper = row(
            label("γ/δ for", wrap=False),
            self.subject,
            self.back,
            self.forward,
            self.finish,
            self.place,
            grow=self.subject,
        )
        self.setLayout(column(self.caption, DiagramTools(document, self.diagram), body, stepper, grow=body))

    def refresh(self) -> None:
        doc, results, lesson = self.doc, self.doc.results, self.doc.lesson
        built, gate, free = (
            results.ask(pipeline.circuit).value,
            self.doc.selected_gate(),
            lesson.focus or range(doc.model.n_features),
        )
        subject = results.subject
        solid = "; solid ones are 1 for this entity" * (not lesson.hidden)
        added = f"the {int(built.smoothing.sum()):,} dashed gates" if built is not None else "the dashed gates"
        self.caption.setText(f"The SDD as ∧ and ∨ gates with two inputs each{solid}. Smoothing added {added}.")
        self.subject.offer(zip(results.names, free, strict=True))
        self.subject.display(free[subject])
        self.detail.setVisible(gate is not None)
        self.back.setEnabled(gate is not None)
        for stepper in (self.forward, self.finish):
            stepper.setEnabled(bool(built and len(built)))
        self.place.setText(f"{gate - built.first + 1:,} of {len(built):,}" if built and gate else "")
        if built and gate is not None:
            circuit = built
            if self.differs("meaning", circuit, gate, results.names, doc.entity_key):
                self.meaning.display(meanings.gate_html(circuit, gate, results.names, doc.entity))
            other = lesson.index != "shap" or lesson.distribution.kind == "background" or bool(results.players.groups)
            job = self.unless_hidden() or results.ask(questions.steps.of(subject))
            if self.tables_cover.lifted_by(job) and self.differs("tables", job, gate, results.names, other):
                self.tables.display(scores.step_html(circuit, job.result, gate, results.names, other))

    def _step(self, by: int) -> None:
        circuit, gate = self.doc.results.ask(pipeline.circuit).result, self.doc.selected_gate()
        target = min((circuit.first - 1 if gate is None else gate) + by, circuit.root)
        self.doc.select(Selection("gate", target) if target >= circuit.first else None)
