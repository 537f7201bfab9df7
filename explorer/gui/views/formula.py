"""Each neuron's formula, one neuron's M(k, t) table."""

from PySide6.QtCore import QUrl

from explorer.export.views.network import network_of
from explorer.export.waiting import attempt
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Prose, above, column, label
from explorer.model.network import Network
from explorer.teaching import markup
from explorer.teaching.neuron import Neuron, formulas_html, m_table_html
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import stepping

LISTED = 24
"""Neurons per layer."""


class FormulaView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.formulas, self.table = Prose("The formulas"), Prose("The M table")
        self.formulas.anchorClicked.connect(self._choose)
        self.caption = label(
            "Each neuron as a formula, folded into M(k, t) where it is long. Blue parts are true for this entity, "
            "and orange, slanted ones false. Click a neuron's name for its table."
        )
        self.body = body = above((self.formulas, 45), (self.table, 55))
        frame = column(self.caption, body, grow=body)
        self.setLayout(frame)
        self.cover = Cover(document, self)
        self._neurons: dict[tuple[int, int], Neuron] = {}

    def refresh(self) -> None:
        doc, network, chosen = self.doc, self.doc.model.network, self.doc.lesson.selection
        self.caption.setVisible(network is not None)
        self.table.setVisible(network is not None)
        if doc.model.classifier.enters_at == "formula":
            job = doc.results.ask(stepping.written_formula)
            if self.cover.lifted_by(job):
                self.formulas.display(job.result)
                self._seen.clear()
            return
        if not self.cover.lifted_by(attempt(network_of, doc.results)) or network is None:
            return
        if self.differs("neurons", network, doc.model.feature_names, doc.lesson.game.class_index):
            self._neurons = {}
        if self.differs("split", network.shape):
            share = min(45, 6 + 8 * sum(network.shape[1:]))
            self.body.setSizes([round(100 * share), round(100 * (100 - share))])
        place = (chosen.layer, chosen.index) if chosen and chosen.kind == "neuron" else None
        if self.differs("text", network, doc.model.feature_names, doc.entity_key, place, doc.marked()):
            self._write(network, place)

    def _write(self, network: Network, selected: tuple[int, int] | None) -> None:
        """The first neurons of each layer, and the selected one with its table."""
        names, entity = self.doc.model.feature_names, self.doc.lesson.shown_bits
        tabled = selected or (0, 0)
        places = {(k, j) for k, width in enumerate(network.shape[1:]) for j in range(min(width, LISTED))} | {tabled}
        self._neurons = {place: self._neurons.get(place) or Neuron(network, names, *place) for place in sorted(places)}
        neuron = self._neurons[tabled]
        html = formulas_html(list(self._neurons.values()), entity, self.doc.marked(), neuron if selected else None)
        if left_out := sum(network.shape[1:]) - len(places):
            html += markup.span("dim", f"Select any of the other {left_out:,} neurons in the network to see it here.")
        self.formulas.display(html)
        self.table.display("A class's score has no table." if neuron.is_score else m_table_html(neuron, entity))

    def _choose(self, link: QUrl) -> None:
        layer, unit = map(int, link.toString().split("."))
        self.doc.select(Selection("neuron", unit, layer))

    def picture(self) -> Picture:
        self.cover.require()
        return Picture.of_html(self.formulas.html)
