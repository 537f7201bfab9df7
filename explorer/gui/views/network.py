"""The network's picture, and the editor of one neuron."""

from fractions import Fraction
from typing import Any

from PySide6.QtCore import QRegularExpression, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit

from explorer.errors import InputError, LimitError
from explorer.export.views.network import card, chosen_node, editor, is_editing, network_of
from explorer.figures.network.state import Handle, Node, Weight
from explorer.formats.json_layers import decimal
from explorer.gui.document import Document
from explorer.gui.figures.controls import ButtonScene
from explorer.gui.views.base import FigureView, View
from explorer.gui.views.network_tables import NUMBER, WeightSheet, is_fixed, selected_place, typed_number
from explorer.gui.widgets import Choice, column, field, label, row, sentence, tool_button
from explorer.model import editing
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.neuron import Neuron
from explorer.words import subscripted
from explorer.workspace.lesson import Selection


def selected_neuron(document: Document) -> Neuron | None:
    model = document.model
    return Neuron(model.network, model.feature_names, *selected_place(document)) if model.network else None


def change_neuron(document: Document, neuron: Neuron, weights: dict[int, Any], bias: Any = None) -> None:
    document.edit(editing.set_weights(document.model, neuron.layer, neuron.unit, weights, bias))


class LayersPane(FigureView):
    refused = Signal(str)
    """With the reason why an edit can't be made."""

    def __init__(self, document: Document, *, in_detail: bool = False) -> None:
        canvas = ButtonScene("The network", lambda target: isinstance(target, Handle))
        super().__init__(document, canvas, editor if in_detail else card)
        self.canvas.chosen.connect(self._choose)
        self.canvas.activated.connect(self._act)
        self.canvas.deleted.connect(self._delete)

    def refresh(self) -> None:
        super().refresh()
        if not isinstance(self.canvas.current, Handle | Weight):
            self.canvas.current = chosen_node(self.doc.results) or self.canvas.current

    def _choose(self, target: Node | Weight | Handle | None) -> None:
        match target:
            case Node(-1, feature):
                self.doc.select(Selection("feature", feature))
            case Node(layer, neuron) | Weight(layer, neuron):
                self.doc.select(Selection("neuron", neuron, layer))
            case None:
                self.doc.select(None)

    def _act(self, target: Node | Weight | Handle) -> None:
        if isinstance(target, Node):
            if target.layer < 0:
                self.doc.toggle(target.index)
            return
        try:
            self.doc.edit(self._edited(target))
        except (InputError, LimitError) as error:
            self.refused.emit(sentence(error))
            return
        if isinstance(target, Handle) and target.action != "add":  # what was selected is gone, or numbered anew
            self.doc.select(None)

    def _delete(self) -> None:
        if self.shows is editor and is_editing(self.doc.results) and (node := chosen_node(self.doc.results)):
            self._act(Handle("remove", node.layer))

    def _edited(self, target: Weight | Handle) -> Model:
        model, k = self.doc.model, target.layer
        if not self.doc.lesson.keeps_features:
            raise InputError("this network is worked out from the whole one, so only that can be edited")
        if isinstance(target, Weight):
            return editing.flip_weight(model, k, target.unit, target.source)
        if target.action == "add layer":
            return editing.add_layer(model, k)
        if target.action == "remove layer":
            return editing.remove_layer(model, k)
        if target.action == "add":
            return editing.add_input(model) if k < 0 else editing.add_neuron(model, k)
        chosen = chosen_node(self.doc.results)
        index = chosen.index if chosen and chosen.layer == k else network_of(self.doc.results).shape[k + 1] - 1
        return editing.remove_input(model, index) if k < 0 else editing.remove_neuron(model, k, index)


class WeightEditor(View):
    """One weight of the selected neuron, and its bias."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.source = Choice("The input whose weight to change", lambda i: document.inquire(weight=i), width=5)
        self.weight, self.bias = _number_field("Weight", self._set_weight), _number_field("Bias", self._set_bias)
        self.flip = tool_button("Flip", lambda: self._set_weight(flip=True), "Give this weight the other sign")
        weight_of, bias = (label(text, dim=True, wrap=False) for text in ("Weight of", "Bias"))
        self.setLayout(
            column(row(weight_of, self.source, grow=self.source), row(self.weight, self.flip, None, bias, self.bias))
        )

    def refresh(self) -> None:
        if not (neuron := selected_neuron(self.doc)):
            return
        self.once(self._offer_inputs, self.doc.model, neuron.layer, neuron.unit)
        chosen = self.doc.lesson.inquiry.weight
        place = chosen if chosen < self.source.count() else 0
        self.source.display(place)
        self.once(self._show_numbers, neuron.network, neuron.layer, neuron.unit, place)

    def _offer_inputs(self, model: Model, layer: int, unit: int) -> None:
        assert model.network
        count, sheet = (
            len(model.network.layers[layer].inputs_of(unit)[1]),
            WeightSheet(model, model.network, layer, unit),
        )
        self.source.offer((subscripted(sheet.column_title(place + 1)), place) for place in range(count))
        self.setEnabled(count > 0 and not is_fixed(self.doc, layer))

    def _show_numbers(self, network: Network, layer: int, unit: int, place: int) -> None:
        weights = network.layers[layer].inputs_of(unit)[1]
        self.weight.setText(str(weights[place]) if len(weights) else "")
        self.bias.setText(f"{decimal(network.layers[layer].biases[unit]):f}")
        self.bias.setCursorPosition(0)

    def point_at(self, target: Any) -> None:
        if isinstance(target, Weight) and (network := self.doc.model.network):
            sources = network.layers[target.layer].inputs_of(target.unit)[0].tolist()
            self.doc.inquire(weight=sources.index(target.source))

    def _set_weight(self, flip: bool = False) -> None:
        if (neuron := selected_neuron(self.doc)) and (flip or self.weight.isModified()):
            i = self.source.value
            old = int(neuron.network.layers[neuron.layer].inputs_of(neuron.unit)[1][i])
            change_neuron(self.doc, neuron, {i: -old if flip else _typed(self.weight)})

    def _set_bias(self) -> None:
        if (neuron := selected_neuron(self.doc)) and self.bias.isModified():
            change_neuron(self.doc, neuron, {}, _typed(self.bias))


def _number_field(name: str, action: Any) -> QLineEdit:
    typed = field(name)
    typed.setValidator(QRegularExpressionValidator(QRegularExpression(NUMBER), typed))
    typed.editingFinished.connect(action)
    return typed


def _typed(typed: QLineEdit) -> Fraction:
    typed.setModified(False)
    return typed_number(typed.text())
