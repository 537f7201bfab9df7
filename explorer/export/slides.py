"""Diagrams as scenes, for slides, papers and notebooks."""

from explorer.export.catalogue import function_of
from explorer.export.waiting import complete
from explorer.figures.colours import LIGHT, Colours
from explorer.figures.scene import Scene
from explorer.figures.style import Style
from explorer.workspace.results import Results

DIAGRAMS = ("network", "vtree", "sdd", "map", "circuit")


def sketch_of(results: Results, view: str, colours: Colours = LIGHT) -> Scene:
    """One of DIAGRAMS, with every name in full."""
    return complete(function_of(view), results)(None, Style(colours))
