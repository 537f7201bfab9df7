"""What the model's name opens: the examples, and the other ways to get a model."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from explorer.gui.widgets import button, column, heading, label, row

EXAMPLES = {
    "paper": ("Running example", "The paper's three features, small enough to follow by hand"),
    "housing": ("California housing", "The paper's experiment: is a district above the mean price?"),
    "digits": ("Handwritten 3 or 8", "Draw a digit, and see which pixels decide"),
    "mnist": ("MNIST 3 or 8", "The same in 28×28 pixels"),
    "mnist10": ("MNIST, ten digits", "Too large to compile, and still explained exactly"),
    "majority": ("Majority", "One neuron is a vote"),
    "xor": ("XOR", "Why a hidden layer is needed"),
    "pairs": ("Pairs", "Why the order of the features matters"),
    "unused": ("An unused feature", "What never matters scores 0"),
    "misleading": ("Where Shap misleads", "A score for a feature that no reason needs"),
}


class Gallery(QWidget):
    def __init__(self, open_example: Callable[[str], object], others: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self.tiles = {name: self._tile(*texts, partial(open_example, name)) for name, texts in EXAMPLES.items()}
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(place, 3))
        self.others = {text: button(text, partial(self._close_and, action)) for text, action in others.items()}
        own = row(*self.others.values(), spacing=8)
        self.setLayout(column(heading("Examples"), grid, heading("Your own"), own, spacing=12))

    def _tile(self, title: str, about: str, action: Callable[[], object]) -> QPushButton:
        tile = button("", partial(self._close_and, action), look="tile")
        tile.setAccessibleName(title)
        tile.setAccessibleDescription(about)
        tile.setLayout(column(label(title, bold=True), label(about, dim=True), None, margin=(12, 9), spacing=2))
        return tile

    def _close_and(self, action: Callable[[], object]) -> None:
        self.window().close()
        action()
