"""What the window's charts are drawn from."""

from types import SimpleNamespace

import numpy as np

from explorer.figures.network.figure import layers
from explorer.figures.pixels import heat_map
from explorer.figures.scene import Figure
from explorer.figures.scores import Bars, bars
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.views.why import show_why
from tests.gui.driver import settle


def inside(figure, draw):
    """The data of the first figure that `draw` makes, under any headline, caption or panel."""
    if isinstance(figure, Figure) and figure.draw is draw:
        return figure.data
    parts = figure.data if isinstance(figure, Figure) else figure if type(figure) is tuple else ()
    return next(filter(None, (inside(part, draw) for part in parts)), None)


def shap_chart(window):
    """The view of the scores on the page Shap, which is opened if need be."""
    lesson = window.doc.lesson
    if (lesson.layout.page, lesson.layout.shap_view, lesson.open_derivation) != ("shap", "shap", None):
        show_why(window.doc, "shap")
        settle(window)
    return window.page().view_of("shap")


def charted(window):
    """The scores on the page Shap, as bars or as a heat map. The window then goes back to its page."""
    before = window.doc.lesson
    figure = shap_chart(window).canvas.figure
    window.doc.change(layout=before.layout, derivation=before.derivation)
    if heat := inside(figure, heat_map):
        chart = Bars(heat[1], marked=heat[0].marked)
    else:
        (chart,) = inside(figure, bars) or (Bars(()),)
    return SimpleNamespace(
        names=[row.name for row in chart.scores],
        values=np.array([row.score for row in chart.scores]),
        errors={row.name: row.error for row in chart.scores if row.error is not None},
        ghosts={row.name: row.ghost for row in chart.scores if row.ghost is not None},
        irrelevant={row.name for row in chart.scores if row.irrelevant},
        numbers=[row.text(chart.fractions) for row in chart.scores],
        base=chart.base,
        marked=chart.marked,
    )


def network_in(pane):
    return inside(pane.canvas.figure, layers)[0]


def said(view):
    """The words of its picture."""
    return " ".join(view.findChild(SceneView).scene.texts)
