"""The network, and one neuron in detail: its rule, its editor, and its own CNF and SDD."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QTabWidget

from explorer.drawing import first_sight
from explorer.drawing.folding import Folding
from explorer.errors import InputError, counted
from explorer.formats.json_layers import decimal
from explorer.gui.document import Document
from explorer.gui.figures.layers import Layers, Weight, is_drawable
from explorer.gui.figures.picture import Picture
from explorer.gui.views.base import Cover, View
from explorer.gui.views.diagram import DiagramView, sdd_styles
from explorer.gui.widgets import Choice, Prose, Tick, above, column, field, label, row, tool_button
from explorer.runtime.jobs import Job, State, refused
from explorer.teaching import markup
from explorer.teaching.neuron import Neuron, rule_html
from explorer.workspace import questions
from explorer.workspace.lesson import Selection

_NUMBER = r"[-+−]?([0-9]{1,40}([.,][0-9]{0,24})?|[.,][0-9]{1,24})"
NO_NETWORK = "this model is a CNF, with no network behind it"


def network_job(document: Document) -> Job[Any]:
    return (
        Job(state=State.DONE, value=document.model.network)
        if document.model.network
        else refused(InputError(NO_NETWORK))
    )


def selected_neuron(document: Document) -> Neuron | None:
    """The first, until another is selected."""
    chosen, model = document.lesson.selection, document.model
    place = (chosen.layer, chosen.index) if chosen and chosen.kind == "neuron" else (0, 0)
    return Neuron(model.network, model.feature_names, *place) if model.network else None


def change_neuron(document: Document, neuron: Neuron, weights: dict[int, Any], bias: Any = None) -> None:
    row_of_weights = [weights.get(i, w) for i, w in enumerate(neuron.weights)]
    bias = neuron.alone.layers[0].biases[0] if bias is None else bias
    edited = neuron.network.with_neuron(neuron.layer, neuron.unit, row_of_weights, bias)
    document.edit(replace(document.model, classifier=edited))


class LayersPane(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure, self.as_matrix = Layers(), False
        self.figure.chosen.connect(self._choose)
        self.figure.activated.connect(self._flip)
        self.setLayout(column(self.figure))
        self.cover = Cover(document, self.figure)

    def refresh(self) -> None:
        lesson, network, marked = self.doc.lesson, self.doc.model.network, self.doc.marked()
        names, rest = lesson.model.feature_names, (lesson.hidden, lesson.selection, marked, self.as_matrix)
        if (
            self.cover.lifted_by(network_job(self.doc))
            and network
            and self.differs("figure", network, names, lesson.entity, rest)
        ):
            self.figure.display(network, names, lesson.bits, *rest)

    def _choose(self, target: Selection | Weight | None) -> None:
        self.doc.select(Selection("neuron", target.unit, target.layer) if isinstance(target, Weight) else target)

    def _flip(self, target: Selection | Weight) -> None:
        if isinstance(target, Weight) and self.doc.model.network:
            neuron = Neuron(self.doc.model.network, self.doc.model.feature_names, target.layer, target.unit)
            change_neuron(self.doc, neuron, {target.source: -neuron.weights[target.source]})
        elif isinstance(target, Selection) and target.kind == "feature":
            self.doc.toggle(target.index)

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture()


class RulePane(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prose = Prose("The neuron's rule")
        self.source = Choice("The input whose weight to change", lambda _: self.refresh(), width=5)
        self.weight, self.bias = (
            _number_field("Weight", self._set_weight),
            _number_field("Bias", self._set_bias),
        )
        self.flip = tool_button("Flip", lambda: self._set_weight(flip=True), "Give this weight the other sign")
        words = [label(text, wrap=False) for text in ("Weight of", "Bias")]
        editor = row(words[0], self.source, self.weight, self.flip, words[1], self.bias, grow=self.source, margin=4)
        self.setLayout(column(self.prose, editor, grow=self.prose, spacing=0))

    def refresh(self) -> None:
        if neuron := selected_neuron(self.doc):
            self.source.offer((name, i) for i, name in enumerate(neuron.input_names))
            inputs = self.doc.model, self.doc.lesson.selection
            if self.differs("fields", inputs, self.source.value):
                self.weight.setText(str(neuron.weights[self.source.value]))
                self.bias.setText(f"{decimal(neuron.alone.layers[0].biases[0]):f}")
                self.bias.setCursorPosition(0)
            if self.differs("prose", inputs, self.doc.entity_key):
                self.prose.display(rule_html(neuron, self.doc.lesson.shown_bits))

    def point_at(self, target: Any) -> None:
        if isinstance(target, Weight):
            self.source.display(target.source)
            self.refresh()

    def _set_weight(self, flip: bool = False) -> None:
        if (neuron := selected_neuron(self.doc)) and (flip or self.weight.isModified()):
            i = self.source.value
            change_neuron(self.doc, neuron, {i: -neuron.weights[i] if flip else _typed(self.weight)})

    def _set_bias(self) -> None:
        if (neuron := selected_neuron(self.doc)) and self.bias.isModified():
            change_neuron(self.doc, neuron, {}, _typed(self.bias))


def _number_field(name: str, action: Any) -> QLineEdit:
    typed = field(name)
    typed.setValidator(QRegularExpressionValidator(QRegularExpression(_NUMBER), typed))
    typed.editingFinished.connect(action)
    return typed


def _typed(typed: QLineEdit) -> Fraction:
    typed.setModified(False)
    return Fraction(Decimal(typed.text().replace(",", ".").replace("−", "-")))


class OwnCnf(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prose = Prose("The neuron's own CNF")
        self.setLayout(column(self.prose))
        self.cover = Cover(document, self.prose)

    def refresh(self) -> None:
        if neuron := selected_neuron(self.doc):
            job = self.doc.results.ask(questions.own_cnf.of(neuron.alone))
            if self.cover.lifted_by(job):
                cnf, bits = job.result, neuron.inputs(self.doc.lesson.shown_bits)
                some = markup.clauses(
                    [cnf.clause(k) for k in range(min(len(cnf), 12))], len(cnf), neuron.input_names, bits
                )
                self.prose.display(
                    markup.paragraphs(f"<b>{neuron.name}</b> alone takes {counted(len(cnf), 'clause')}.", some)
                )


class OwnSdd(DiagramView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The neuron's own SDD")
        self._folding = Folding()
        self.canvas.toggled.connect(self._toggle)

    def _toggle(self, node: int, is_open: bool) -> None:
        self._folding = self._folding.toggled(node, is_open)
        self.doc.publish()

    def refresh(self) -> None:
        if not (neuron := selected_neuron(self.doc)):
            return
        job = self.doc.results.ask(questions.own_sdd.of(neuron.alone))
        if not job.done:
            self.cover.lifted_by(job)
            return
        sdd, bits, names = job.result, neuron.inputs(self.doc.lesson.shown_bits), tuple(neuron.input_names)
        if self.differs("sdd", sdd):
            self._folding = Folding()
        self.present(
            sdd,
            first_sight.sdd_excerpt(sdd, self._folding, bits),
            names,
            sdd_styles(sdd, names, bits, (), None),
        )


class NetworkView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.layers, self.rule = LayersPane(document), RulePane(document)
        self.own_cnf, self.own_sdd = OwnCnf(document), OwnSdd(document)
        self.layers.figure.chosen.connect(self.rule.point_at)
        self.matrix = Tick("As matrices")
        self.matrix.clicked.connect(self._set_matrix)
        self.detail = QTabWidget(documentMode=True)
        for pane, title in ((self.rule, "Rule"), (self.own_cnf, "Its CNF"), (self.own_sdd, "Its SDD")):
            self.detail.addTab(pane, title)
        caption = label(
            "A neuron is solid, and gives +1, when w·x + b ≥ 0; that sum stands beside it. "
            "Blue weights are positive, and orange ones negative. Select a neuron to see why."
        )
        body = above((self.layers, 64), (self.detail, 36))
        self.setLayout(column(row(caption, self.matrix, grow=caption), body, grow=body))

    def refresh(self) -> None:
        network, neuron = self.doc.model.network, selected_neuron(self.doc)
        self.matrix.setVisible(bool(network and is_drawable(network)))
        self.detail.setVisible(neuron is not None)
        for tab in (1, 2):
            self.detail.setTabEnabled(tab, not (neuron and neuron.is_score))

    def _set_matrix(self, as_matrix: bool) -> None:
        self.layers.as_matrix = as_matrix
        self.layers.refresh()
