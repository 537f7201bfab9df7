"""Each neuron's formula, one neuron's M(k, t) table, and the way on to the CNF."""

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QTabWidget

from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.views.base import Cover, View
from explorer.gui.views.network import network_job
from explorer.gui.widgets import Prose, above, column, label
from explorer.model.network import Network
from explorer.teaching import distributing, markup
from explorer.teaching.neuron import Neuron, formulas_html, m_table_html
from explorer.workspace.lesson import Selection

LISTED = 24
"""Neurons per layer."""


class FormulaView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.formulas, self.table, self.steps = (
            Prose("The formulas"),
            Prose("The M table"),
            Prose("From formula to CNF"),
        )
        self.formulas.anchorClicked.connect(self._choose)
        self.detail = QTabWidget(documentMode=True)
        self.detail.addTab(self.table, "M(k, t) table")
        self.detail.addTab(self.steps, "From formula to CNF")
        caption = label(
            "Each neuron as a formula, folded into M(k, t) where it is long. Blue parts are true for this entity, "
            "and orange, slanted ones false. Click a neuron's name for its table."
        )
        self.body = body = above((self.formulas, 45), (self.detail, 55))
        frame = column(caption, body, grow=body)
        self.setLayout(frame)
        self.cover = Cover(document, self)
        self._neurons: dict[tuple[int, int], Neuron] = {}

    def refresh(self) -> None:
        doc, network, chosen = self.doc, self.doc.model.network, self.doc.lesson.selection
        if not self.cover.lifted_by(network_job(doc)) or not network:
            return
        if self.differs("neurons", network, doc.model.feature_names, doc.lesson.class_index):
            self._neurons = {}
            self._derive(network)
        if self.differs("split", network.shape):
            share = min(45, 4 + 6.2 * sum(network.shape[1:]))
            self.body.setSizes([round(100 * share), round(100 * (100 - share))])
        place = (chosen.layer, chosen.index) if chosen and chosen.kind == "neuron" else None
        if self.differs("text", network, doc.model.feature_names, doc.entity_key, place, marked := doc.marked()):
            places = {(k, j) for k, width in enumerate(network.shape[1:]) for j in range(min(width, LISTED))} | {
                place or (0, 0)
            }
            self._neurons = {
                at: self._neurons.get(at) or Neuron(network, doc.model.feature_names, *at) for at in sorted(places)
            }
            entity, left_out = doc.lesson.shown_bits, sum(network.shape[1:]) - len(places)
            more = markup.span("dim", f"Select any of the other {left_out:,} neurons in the network to see it here.")
            html = formulas_html(list(self._neurons.values()), entity, marked, self._neurons[place] if place else None)
            self.formulas.display(html + more * bool(left_out))
            neuron = self._neurons[place or (0, 0)]
            self.table.display("A class's score has no table." if neuron.is_score else m_table_html(neuron, entity))

    def _derive(self, network: Network) -> None:
        steps = distributing.derive(network.for_class(self.doc.lesson.class_index), self.doc.model.feature_names)
        too_large = (
            "Distributing multiplies the clauses, so it is worked through for networks up to "
            f"{distributing.MAX_WIDTH} wide. "
            "Past that, a CNF is read from the formula's truth table."
        )
        self.steps.display(distributing.derivation_html(steps) if steps else markup.span("dim", too_large))

    def _choose(self, link: QUrl) -> None:
        layer, unit = map(int, link.toString().split("."))
        self.detail.setCurrentWidget(self.table)
        self.doc.select(Selection("neuron", unit, layer))

    def picture(self) -> Picture:
        self.cover.require()
        return Picture.of_html(self.formulas.html)
