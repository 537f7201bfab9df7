"""The entity's scores, and their interactions."""

from explorer.export.views import scores
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView
from explorer.gui.widgets import button, row
from explorer.workspace.stages import estimates


class ShapView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The scores", scores.shap, offer_focus=True)
        self.canvas.chosen.connect(document.select_feature)
        self.canvas.activated.connect(lambda _: document.arrange(page="shap", shap_view="coalitions"))
        self.refocus = button("Exact scores for a few features…", document.focus_wanted.emit)
        self.refocus.hide()
        self.parts.addLayout(row(self.refocus, None))

    def refresh(self) -> None:
        super().refresh()
        job = self.doc.results.ask(estimates.scores)
        estimated = job.value is not None and job.value.explanation.estimated
        self.refocus.setVisible(estimated or (job.working and self.refocus.isVisibleTo(self)))  # so it doesn't blink


class InteractionsView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The interaction values", scores.interactions, offer_focus=True)
        self.canvas.chosen.connect(document.select_feature)
