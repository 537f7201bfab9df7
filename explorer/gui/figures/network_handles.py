"""The row of handles above a network that is being edited."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from explorer.errors import counted
from explorer.gui import theme
from explorer.gui.figures.figure import CENTRE, Spot, pen, write
from explorer.gui.figures.network_scene import Scene

HEIGHT = 3.0
"""In lines."""


@dataclass(frozen=True)
class Handle:
    action: Literal["add", "remove", "add layer", "remove layer"]
    layer: int
    """-1 for the inputs. A new layer goes before this one."""


def draw(painter: QPainter, area: QRectF, scene: Scene, xs: Sequence[float] | None, line: float) -> list[Spot]:
    """Above the columns at `xs`, or evenly spread."""
    network, spots = scene.network, []
    last = len(network.layers) - 1
    even = [area.left() + area.width() * (k + 0.5) / (last + 2) for k in range(last + 2)]
    size = min(1.35 * line, area.width() / (last + 2) / 4.8)
    places = [min(max(x, area.left() + 1.6 * size), area.right() - 1.6 * size) for x in xs or even]
    if any(after - before < 4.8 * size for before, after in itertools.pairwise(places)):
        places = even

    def button(x: float, text: str, tip: str, handle: Handle, radius: float = 3) -> None:
        box = QRectF(x - size / 2, area.top() + 1.15 * line, size, 1.35 * line)
        painter.setPen(pen(theme.colours.dim, dashed=handle.action == "add layer"))
        painter.setBrush(QColor(theme.colours.window))
        painter.drawRoundedRect(box, radius, radius)
        write(painter, box.adjusted(-9, 0, 9, 0), text, theme.colours.text, CENTRE)
        spots.append(Spot(box, tip, handle))

    for layer, x in enumerate(places, start=-1):
        if layer < 0:
            noun, title = "input", counted(network.n_features, "input")
        elif layer == last:
            noun, title = "class", counted(max(2, network.n_outputs), "class", "classes")
        else:
            noun, title = "neuron", counted(len(network.layers[layer].units), "neuron")
        write(painter, QRectF(x - 2.4 * size, area.top(), 4.8 * size, line), title, theme.colours.dim, CENTRE)
        buttons = [
            ("−", f"Remove the selected {noun}, or else the last", Handle("remove", layer)),
            ("+", "Add an input" if layer < 0 else f"Add a {noun}", Handle("add", layer)),
        ]
        if 0 <= layer < last:
            buttons.append(("×", "Remove this layer", Handle("remove layer", layer)))
        for k, (text, tip, handle) in enumerate(buttons):
            button(x + (k - (len(buttons) - 1) / 2) * 1.1 * size, text, tip, handle)
        if layer >= 0:
            button((places[layer] + x) / 2, "+", "Add a layer here", Handle("add layer", layer), size / 2)
    return spots
