"""Ask what a trained network's file leaves unsaid: its chain of layers, and what it was fed."""

from collections.abc import Callable

from PySide6.QtWidgets import QListWidget, QRadioButton, QWidget

from explorer.errors import InputError
from explorer.formats.trained.inputs import SIGNS, Inputs, parse_inputs
from explorer.formats.trained.refusals import AssumptionsNeeded, InputsNeeded
from explorer.gui.dialogs.form import Form
from explorer.gui.widgets import Part, field, label, row


class ImportDialog(Form):
    """`then` gets whether signs are assumed, and the inputs."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        question: AssumptionsNeeded | InputsNeeded,
        then: Callable[[bool, Inputs], object],
    ) -> None:
        super().__init__(parent, f"Open {name}", "Open")
        self.then, self.assumes = then, isinstance(question, AssumptionsNeeded)
        self.signs, self.bits = QRadioButton("−1 for off and +1 for on"), QRadioButton("0 for off and 1 for on")
        self.other, self.real = QRadioButton("Other numbers:"), QRadioButton("A table's numbers, as they are")
        self.pair = field("The numbers for off and on")
        self.pair.setPlaceholderText("off, on")
        self.pair.textEdited.connect(lambda: self.other.setChecked(True))
        self.chain = QListWidget()
        self.chain.setAccessibleName("The assumed chain of layers")
        self.ok.setEnabled(False)
        for choice in (self.signs, self.bits, self.other, self.real):
            choice.toggled.connect(lambda: self.ok.setEnabled(True))

        parts: list[Part]
        if isinstance(question, AssumptionsNeeded):
            self.chain.addItems(list(question.chain))
            self.chain.setFixedHeight(self.chain.sizeHintForRow(0) * min(len(question.chain), 6) + 10)
            self.chain.setSelectionMode(QListWidget.SelectionMode.NoSelection)
            self.signs.setChecked(True)
            parts = [
                label(f"{name} holds only weights. It would be read as this chain:"),
                self.chain,
                label(f"That assumes that {', '.join(question.assumptions)}."),
                label("Any other network, such as a ternary one, would get wrong labels.", dim=True),
            ]
        else:
            parts = [label(f"{name} has no step on its input, so the file doesn't say what its inputs were.")]
        asking = label("What was the network fed in training?", bold=True)
        self.arrange(*parts, asking, self.signs, self.bits, row(self.other, self.pair, None), self.real)

    def apply(self) -> None:
        inputs: Inputs
        if self.signs.isChecked():
            inputs = SIGNS
        elif self.bits.isChecked():
            inputs = (0.0, 1.0)
        elif self.other.isChecked():
            inputs = parse_inputs(self.pair.text())
        elif self.real.isChecked():
            inputs = "real"
        else:
            raise InputError("choose what the network was fed")
        self.then(self.assumes, inputs)
