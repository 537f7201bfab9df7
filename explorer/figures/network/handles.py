"""The row of buttons above a network that is being edited."""

from collections.abc import Sequence
from itertools import pairwise

from explorer.errors import counted
from explorer.figures.network.drawing import Drawing
from explorer.figures.network.state import Handle
from explorer.figures.parts import first_fitting
from explorer.figures.scene import Box, Hotspot, Rect, Text

HEIGHT = 3.0
"""In lines."""


def draw(drawing: Drawing, area: Box, xs: Sequence[float]) -> None:
    """Above the columns at `xs`, or evenly spread where those are missing or too close."""
    style, network = drawing.style, drawing.state.network
    c, line, count = style.colours, style.line, len(network.layers) + 1
    side = min(1.35 * line, area.width / count / 4.8)
    places = [min(max(x, area.left + 2.4 * side), area.right - 2.4 * side) for x in xs]
    if not places or any(after - before < 4.8 * side for before, after in pairwise(places)):
        places = [area.left + area.width * (k + 0.5) / count for k in range(count)]

    def button(x: float, text: str, tip: str, handle: Handle) -> None:
        box, is_new = Box(x - side / 2, area.top + 1.15 * line, side, 1.35 * line), handle.action == "add layer"
        drawing.marks.append(Rect(box, c.window, c.dim, 1, side / 2 if is_new else 4, dashed=is_new))
        drawing.marks.append(Text(*box.centre, text, c.text, style.size, "middle"))
        drawing.spots.append(lambda: [Hotspot(box, tip, handle)])

    for layer, x in enumerate(places, start=-1):
        is_last, units = layer == count - 2, len(drawing.state.columns[layer + 1])
        noun = "input" if layer < 0 else "class" if is_last else "neuron"
        title = counted(max(2, network.n_outputs), noun, "classes") if is_last else counted(units, noun)
        title = first_fitting([title, title.split()[0]], 4.8 * side, style, style.small)
        drawing.marks.append(Text(x, area.top + line / 2, title, c.dim, style.small, "middle"))
        buttons = [
            ("−", f"Remove the selected {noun}, or else the last", Handle("remove", layer)),
            ("+", "Add an input" if layer < 0 else f"Add a {noun}", Handle("add", layer)),
        ]
        if layer >= 0 and not is_last:
            buttons.append(("×", "Remove this layer", Handle("remove layer", layer)))
        for k, (text, tip, handle) in enumerate(buttons):
            button(x + (k - (len(buttons) - 1) / 2) * 1.1 * side, text, tip, handle)
        if layer >= 0:
            button((places[layer] + x) / 2, "+", "Add a layer here", Handle("add layer", layer))
