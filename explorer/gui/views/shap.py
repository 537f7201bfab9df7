"""The entity's scores."""

from explorer.export.views import scores
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView
from explorer.gui.widgets import Choice, ShortLabel, button, label, row, toggle, tooltip
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import estimates

_AVERAGE = "The average label, or base value, is the probability of label 1 before any feature is known."


class ShapView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The scores", scores.chart, offer_focus=True)
        self.heading, self.footer = label(bold=True, wrap=False), label(dim=True)
        gloss = ShortLabel("each feature's contribution")
        self.by_size = toggle("⇅", lambda on: document.arrange(by_size=on), "Sort by size")
        self.style_choice = Choice("Chart", lambda chart: document.arrange(chart=chart), width=5)
        self.refocus = button("Exact scores for a few features…", document.focus_wanted.emit)
        self.refocus.hide()
        self.canvas.chosen.connect(self._choose)
        self.canvas.activated.connect(lambda _: document.arrange(page="shap", shap_view="coalitions"))
        self.parts.insertLayout(0, row(self.heading, gloss, self.by_size, self.style_choice, grow=gloss, spacing=4))
        self.parts.insertWidget(1, self.refocus)
        self.parts.addWidget(self.footer)
        self.parts.setSpacing(3)

    def _choose(self, target: str | int | None) -> None:
        """A player's name, or a pixel's number."""
        if isinstance(target, int):
            self.doc.select(Selection("feature", target))
        else:
            self.doc.select_feature(target)

    def refresh(self) -> None:
        super().refresh()
        self._refresh_controls()
        lesson, job = self.doc.lesson, self.doc.results.ask(estimates.scores)
        found = job.value.explanation if job.value else None
        estimated = found is not None and found.estimated
        self.refocus.setVisible(estimated or (job.working and self.refocus.isVisibleTo(self)))  # so it doesn't blink
        if found is None:
            self.footer.setText(" ")
            return
        if estimated:
            self.heading.setText(f"Estimated {lesson.index.capitalize()}")
        lines = scores.remarks(self.doc.results)
        if estimated or found.focused or found.class_name or lesson.game.distribution.table:
            lines.append(found.title)
        self.footer.setText("\n".join(lines))
        self.footer.setToolTip(tooltip(f"{found.title}\n{_AVERAGE}"))

    def _refresh_controls(self) -> None:
        lesson, layout = self.doc.lesson, self.doc.lesson.layout
        self.heading.setText(lesson.index.capitalize())
        charts = ("bars", "waterfall", "heat map") if lesson.model.grid else ("bars", "waterfall")
        self.style_choice.offer((chart, chart) for chart in charts)
        self.style_choice.display(layout.chart)
        self.by_size.setChecked(layout.by_size)
        self.by_size.setEnabled(layout.chart != "heat map")
