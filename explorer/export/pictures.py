"""What a file or the clipboard gets of a view."""

from collections.abc import Callable
from typing import Any

from explorer.export.views.entity import whose_circuit
from explorer.export.waiting import complete
from explorer.figures.compose import captioned
from explorer.figures.scene import Figure
from explorer.teaching.blocks import paragraph
from explorer.teaching.spans import dim
from explorer.workspace.results import Results


def picture_of(shows: Callable[..., Any], results: Results) -> Any:
    """Between an entity and a reference, it takes along the line that the window has above every page."""
    shown, whose = complete(shows, results), whose_circuit(results.lesson)
    if whose and isinstance(shown, Figure):
        return captioned(shown, note=whose)
    return [*shown, paragraph(dim(whose))] if whose and isinstance(shown, list) else shown
