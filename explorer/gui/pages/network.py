"""The page of the network: its picture or its tables, and one neuron in detail."""

from functools import cached_property
from typing import Any

from explorer.errors import ExplorerError
from explorer.export.views import details, sdd, texts
from explorer.figures.network.figure import has_maps, is_drawable
from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage, Words
from explorer.gui.views.base import View
from explorer.gui.views.diagram import DiagramView
from explorer.gui.views.network import LayersPane, WeightEditor, selected_neuron
from explorer.gui.views.network_tables import Names, WeightGrid
from explorer.gui.widgets import Stack, Tick, button, column, label, sentence
from explorer.questions.conversion import as_network
from explorer.words import subscripted
from explorer.workspace.selection import selected

_TABLES = [("Weights", "weights"), ("Names", "names")]


class NeuronDetails(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.editor, self.stack = WeightEditor(document), Stack()
        self.rule = Words(document, "The neuron's rule", details.neuron_rule, self.editor)
        self.own_cnf = Words(document, "The neuron's own CNF", texts.neuron_cnf)
        self.own_sdd = DiagramView(document, "The neuron's own SDD", sdd.neuron_sdd, "neuron_folding")
        tabs = [("Rule", "rule"), ("Its CNF", "cnf"), ("Its SDD", "sdd")]
        self.switch = Segmented("About the neuron", lambda tab: document.arrange(neuron_tab=tab), tabs)
        self.setLayout(column(self.switch, self.stack, grow=self.stack))

    def refresh(self) -> None:
        neuron, tab = selected_neuron(self.doc), self.doc.lesson.layout.neuron_tab
        is_score = neuron is not None and neuron.is_score
        tab = tab if tab in ("cnf", "sdd") and not is_score else "rule"
        self.switch.setVisible(not is_score)
        self.switch.display(tab)
        self.stack.display({"rule": self.rule, "cnf": self.own_cnf, "sdd": self.own_sdd}[tab])


class NetworkPage(StagePage):
    def __init__(self, document: Document) -> None:
        self.edit = Tick("Edit")
        self.edit.setToolTip("Type weights and names, and add or remove inputs, neurons and layers")
        self.edit.clicked.connect(lambda on: document.arrange(editing=on, neuron_tab="rule"))
        about = "The same labels, from a neuron for each ∧ and ∨"
        self.convert = button("Make it a network", self._convert, about, look="primary")
        super().__init__(document, "network", self.edit, self.convert)
        self.layers, self.refusal = LayersPane(document, in_detail=True), label()
        self.layers.parts.addWidget(self.refusal)
        self.layers.refused.connect(self._say)
        self.layers.canvas.chosen.connect(lambda target: self.neuron.editor.point_at(target))

    @cached_property
    def neuron(self) -> NeuronDetails:
        return NeuronDetails(self.doc)

    @cached_property
    def grid(self) -> WeightGrid:
        return WeightGrid(self.doc)

    @cached_property
    def names(self) -> Names:
        return Names(self.doc)

    def forms(self) -> list[tuple[str, str]]:
        network, forms = self.doc.model.network, [("Picture", "picture")]
        if network and not has_maps(network) and (is_drawable(network) or self.doc.model.grid):
            forms.append(("Matrices", "matrices"))
        return forms + _TABLES if network and self._is_editing else forms

    @property
    def _is_editing(self) -> bool:
        return self.doc.lesson.layout.editing or self.form() in ("weights", "names")

    def form(self) -> str:
        layout, network = self.doc.lesson.layout, self.doc.model.network
        if network and layout.neuron_tab in ("weights", "names"):
            return layout.neuron_tab
        return "matrices" if layout.as_matrices and "matrices" in self.switch.buttons else "picture"

    def layout_for(self, form: str) -> dict[str, Any]:
        if form in ("weights", "names"):
            return {"neuron_tab": form}
        return {"neuron_tab": "rule", "as_matrices": form == "matrices"}

    def show_result(self) -> None:
        form, network = self.form(), self.doc.model.network
        self.edit.setChecked(self._is_editing)
        lesson = self.doc.lesson
        self.edit.setVisible(network is not None and lesson.keeps_features and not lesson.layout.presenting)
        self.convert.setVisible(self.doc.model.classifier.enters_at == "formula")
        self.once(self._forget_refusal, network)
        self.canvas.display(self.grid if form == "weights" else self.names if form == "names" else self.layers)
        neuron = selected_neuron(self.doc) if selected(self.doc.results, "neuron") is not None else None
        if neuron and form not in ("weights", "names"):
            self.inspector.display(f"Neuron {subscripted(neuron.name)}", self.neuron)
        else:
            self.inspector.display("", None)

    def _convert(self) -> None:
        try:
            self.doc.edit(as_network(self.doc.model))
        except ExplorerError as error:
            self._say(sentence(error))

    def _say(self, reason: str) -> None:
        self.refusal.setText(reason)
        self.refusal.setVisible(bool(reason))

    def _forget_refusal(self, network: object) -> None:
        """It stays until the network has been changed."""
        self._say("")
