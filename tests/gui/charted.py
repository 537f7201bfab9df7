"""What the window's charts are drawn from."""

from types import SimpleNamespace

import numpy as np

from explorer.figures.scores import Bars


def charted(window):
    """The scores in the Shap pane, as bars or as a heat map."""
    data = window.shap.canvas.figure.data if window.shap.canvas.figure else (Bars(()),)
    chart = data[0] if isinstance(data[0], Bars) else Bars(data[1], marked=data[0].marked)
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
    return pane.canvas.figure.data[0]
