"""The entity's scores, and the choice of the game that they come from."""

import numpy as np

from explorer.export.views import scores
from explorer.gui.document import Document
from explorer.gui.views.base import FigureView
from explorer.gui.widgets import Choice, ShortLabel, Tick, button, label, row, toggle, tooltip
from explorer.model.distribution import Distribution, Kind
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import estimates

_DISTRIBUTIONS = [
    ("uniform", "uniform"),
    ("sliders", "probabilities"),
    ("marginals", "marginals"),
    ("background", "background"),
]
_PAPERS_SETTING = (
    "The paper scores each category of a column as a 0/1 feature of its own, so it also averages over impossible "
    "entities, which are in several categories or in none. Without this, the column gets one score."
)
_AVERAGE = "The average label, or base value, is the probability of label 1 before any feature is known."


class ShapView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The scores", scores.chart, offer_focus=True)
        self.heading, self.footer = label(bold=True, wrap=False), label(dim=True)
        gloss = ShortLabel("each feature's contribution")
        self.by_size = toggle("⇅", lambda on: document.arrange(by_size=on), "Sort by size")
        self.fractions = toggle("½", lambda on: document.arrange(fractions=on), "Show fractions, where they are short")
        indices = [("Shap", "shap"), ("Banzhaf", "banzhaf")]
        self.index = Choice("Index", lambda index: document.change(index=index), indices, width=4)
        self.distribution = Choice("Distribution", self._set_distribution, _DISTRIBUTIONS, width=5)
        self.style_choice = Choice("Chart", lambda chart: document.arrange(chart=chart), width=5)
        self.groups = Tick("Score categories apart (the paper's setting)")
        self.groups.setToolTip(tooltip(_PAPERS_SETTING))
        self.groups.clicked.connect(lambda apart: document.set_groups(not apart))
        self.unfocus = button("End the focus", lambda: document.play(focus=()))
        self.refocus = button("Exact scores for a few features…", document.focus_wanted.emit)
        self.refocus.hide()
        self.canvas.chosen.connect(self._choose)
        self.canvas.activated.connect(lambda _: document.arrange(page="analysis", analysis="coalitions"))
        self.parts.insertLayout(0, row(self.heading, gloss, self.by_size, self.fractions, grow=gloss, spacing=4))
        self.parts.insertLayout(1, row(self.index, self.distribution, self.style_choice, spacing=4))
        for place, part in enumerate((self.groups, self.unfocus, self.refocus), start=2):
            self.parts.insertWidget(place, part)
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
            self.fractions.setEnabled(False)
        lines = scores.remarks(self.doc.results)
        if estimated or found.focused or found.class_name or lesson.game.distribution.table:
            lines.append(found.title)
        self.footer.setText("\n".join(lines))
        self.footer.setToolTip(tooltip(f"{found.title}\n{_AVERAGE}"))

    def _refresh_controls(self) -> None:
        lesson, layout = self.doc.lesson, self.doc.lesson.layout
        self.heading.setText(lesson.index.capitalize())
        self.index.display(lesson.index)
        self.distribution.display(lesson.game.distribution.kind)
        self.distribution.setToolTip(
            tooltip(f"Where the values of unknown features come from: {lesson.game.distribution.name}")
        )
        charts = ("bars", "waterfall", "heat map") if lesson.model.grid else ("bars", "waterfall")
        self.style_choice.offer((chart, chart) for chart in charts)
        self.style_choice.display(layout.chart)
        for switch, is_on in ((self.by_size, layout.by_size), (self.fractions, layout.fractions)):
            switch.setChecked(is_on)
            switch.setEnabled(layout.chart != "heat map")
        self.groups.setVisible(bool(lesson.model.groups))
        self.groups.setChecked(not lesson.game.groups)
        self.unfocus.setVisible(bool(lesson.game.focus))

    def _set_distribution(self, kind: Kind) -> None:
        doc, lesson = self.doc, self.doc.lesson
        if kind == "probabilities" and lesson.game.distribution.kind != kind:
            doc.set_probabilities(np.full(doc.model.n_features, 0.5), lesson.game.groups)
            doc.arrange(entity_tab="sliders")
        elif kind == "uniform":
            doc.play(distribution=Distribution())
        elif kind != "probabilities" and lesson.table:
            doc.play(distribution=Distribution(kind, table=lesson.table))
        elif kind != "probabilities":
            self._refresh_controls()
            doc.table_wanted.emit(kind)
