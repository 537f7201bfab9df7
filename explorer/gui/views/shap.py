"""The entity's scores, and the choice of the game that they come from."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from explorer import pipeline
from explorer.gui.document import Document
from explorer.gui.figures.grids import HeatMap
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.scores import Bars, Style
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, ShortLabel, Tick, button, column, label, row, scrolled, toggle, tooltip
from explorer.logic.leaves import TRUE
from explorer.model.distribution import Distribution, Kind
from explorer.shap.explanation import Explanation
from explorer.words import score
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import estimates, question_pages
from explorer.workspace.stages.shap_page import Scored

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
_ROUNDING = 1e-9


def marked_players(document: Document) -> frozenset[str]:
    players, marked = document.results.players, document.marked()
    names = players.feature_names
    seats = zip(players.names, players.members, strict=True)
    return frozenset(name for name, members in seats if any(i < len(names) and names[i] in marked for i in members))


def _estimate_footer(found: Explanation, error: float) -> str:
    lines = [
        f"standard errors up to {error:.2g}; average label ≈ {found.base_values[0]:.2f}",
        found.why_zero,
        found.title,
    ]
    return "\n".join(line for line in lines if line)


class ShapView(View):
    def __init__(self, document: Document, old_scores: Callable[[], Mapping[str, float]] = dict) -> None:
        """`old_scores` gives those to draw as ghosts."""
        super().__init__(document)
        self.old_scores = old_scores
        self.heading, self.title = label(bold=True, wrap=False), ""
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
        self.bars, self.heat, self.footer = Bars(), HeatMap(), label(dim=True)
        self.bars.chosen.connect(document.select_feature)
        self.heat.chosen.connect(lambda i: document.select(None if i is None else Selection("feature", i)))
        self.charts = QStackedWidget()
        for chart, shown in ((self.bars, scrolled(self.bars)), (self.heat, self.heat)):
            chart.activated.connect(lambda _: document.arrange(page="analysis", analysis="coalitions"))
            self.charts.addWidget(shown)
        header = row(self.heading, gloss, self.by_size, self.fractions, grow=gloss, spacing=4)
        choices = row(self.index, self.distribution, self.style_choice, spacing=4)
        parts = header, choices, self.groups, self.unfocus, self.refocus, self.charts, self.footer
        self.setLayout(column(*parts, grow=self.charts, spacing=3))
        self.cover = Cover(document, self.charts, offer_focus=True)

    def refresh(self) -> None:
        doc, lesson, layout = self.doc, self.doc.lesson, self.doc.lesson.layout
        self._refresh_controls()
        job = self.unless_hidden() or doc.results.ask(estimates.scores)
        estimated = job.value is not None and job.value.explanation.estimated
        self.refocus.setVisible(estimated or (job.working and self.refocus.isVisibleTo(self)))  # so it doesn't blink
        if estimated:
            self.heading.setText(f"Estimated {lesson.index.capitalize()}")
            self.fractions.setEnabled(False)
        ghosts = self.old_scores()
        if not self.cover.lifted_by(job):
            self.footer.setText(" ")
            self.differs("chart")
            return
        marked = marked_players(doc)
        if layout.chart != "heat map":
            self.bars.irrelevant = doc.results.ask(question_pages.irrelevant).value or frozenset()
        if self.differs(
            "chart", job.value, doc.results.peek(pipeline.sdd), layout, marked, ghosts, self.bars.irrelevant
        ):
            found = job.result.explanation
            self.title = found.title
            look = Style(layout.chart == "waterfall", layout.by_size, layout.fractions and not estimated)
            self.bars.display(found, doc.results.players.describe(found.data[0]), marked, look, ghosts)
            if grid := doc.model.grid:
                self.heat.values = dict(zip(found.feature_names, found.values[0].tolist(), strict=True))
                self.heat.errors, self.heat.ghosts = self.bars.errors, ghosts
                self.heat.display(grid, doc.model.feature_names, lesson.entity, doc.marked())
            self.charts.setCurrentIndex(layout.chart == "heat map")
            self.footer.setText(self._footer(job.result))
            self.footer.setToolTip(tooltip(f"{found.title}\n{_AVERAGE}"))
            self.cover.raise_()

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

    def _footer(self, scored: Scored) -> str:
        found, lesson = scored.explanation, self.doc.lesson
        if found.standard_errors is not None:
            return _estimate_footer(found, float(found.standard_errors.max()))
        base, total = (
            score(x, lesson.layout.fractions, sign=False) for x in (found.base_values[0], found.values.sum())
        )
        if found.index == "shap":
            added = f"({total})" if total.startswith("−") else total
            lines = [f"average label {base} + scores {added} = label {found.labels[0]}"]
        else:
            lines = [f"average label {base}; the scores sum to {total}"]
        if self.bars.irrelevant and lesson.layout.chart != "heat map":
            lines.append("Hollow bars: in no reason for this label")
        if found.why_zero:
            lines.append(found.why_zero)
        elif (sdd := self.doc.results.peek(pipeline.sdd)) and sdd.root <= TRUE:
            lines.append("No values of these features change the label")
        if scored.distance is not None and scored.distance > _ROUNDING:
            lines.append(f"The black box's scores differ by up to {scored.distance:.2g}")
        elif self.bars.ghosts and lesson.layout.chart != "heat map":
            lines.append("Dashed bars are the scores to compare with")
        elif scored.distance is not None and not lesson.layout.presenting:
            lines.append("✓ Asking the black box gives the same scores")
        if found.focused or found.class_name or lesson.game.distribution.table:
            lines.append(found.title)
        return "\n".join(lines)

    def _set_distribution(self, kind: Kind) -> None:
        doc, lesson = self.doc, self.doc.lesson
        if kind == "probabilities" and lesson.game.distribution.kind != kind:
            doc.set_probabilities(np.full(doc.model.n_features, 0.5), lesson.game.groups)
        elif kind == "uniform":
            doc.play(distribution=Distribution())
        elif kind != "probabilities" and lesson.table:
            doc.play(distribution=Distribution(kind, table=lesson.table))
        elif kind != "probabilities":
            self._refresh_controls()
            doc.table_wanted.emit(kind)

    def picture(self) -> Picture:
        self.cover.require()
        chart = self.heat if self.doc.lesson.layout.chart == "heat map" else self.bars
        return chart.picture(f"{self.title} · {self.footer.text().splitlines()[0]}")
