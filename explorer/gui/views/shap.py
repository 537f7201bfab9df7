"""The entity's scores, and the choice of the game that they come from."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from explorer import pipeline
from explorer.gui.document import Document
from explorer.gui.figures.grids import HeatMap
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.scores import Bars, signed
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, Tick, button, column, label, row, scrolled, tooltip
from explorer.logic.leaves import TRUE
from explorer.model.distribution import Distribution, Kind
from explorer.workspace import questions
from explorer.workspace.questions import Scored


def marked_players(document: Document) -> frozenset[str]:
    players, marked = document.results.players, document.marked()
    names = players.feature_names
    seats = zip(players.names, players.members, strict=True)
    return frozenset(name for name, members in seats if any(i < len(names) and names[i] in marked for i in members))


class ShapView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.index = Choice(
            "Index", lambda index: document.change(index=index), [("Shap", "shap"), ("Banzhaf", "banzhaf")]
        )
        self.distribution = Choice("Distribution", self._set_distribution, width=5)
        self.style_choice = Choice("Chart", lambda chart: document.arrange(chart=chart))
        self.groups = Tick("One-hot groups as players")
        self.groups.clicked.connect(document.set_groups)
        self.unfocus = button("End the focus", lambda: document.change(focus=()))
        self.bars, self.heat, self.footer, self.title = Bars(), HeatMap(), label(dim=True), ""
        self.bars.chosen.connect(document.select_feature)
        self.heat.chosen.connect(
            lambda i: document.select_feature(None if i is None else document.model.feature_names[i])
        )
        self.charts = QStackedWidget()
        for chart, shown in ((self.bars, scrolled(self.bars)), (self.heat, self.heat)):
            chart.activated.connect(lambda _: document.arrange(page="analysis", analysis="coalitions"))
            self.charts.addWidget(shown)
        header = row(self.index, self.distribution, self.style_choice, grow=self.distribution, spacing=4)
        self.setLayout(
            column(
                header,
                row(self.groups, None, self.unfocus),
                self.charts,
                self.footer,
                grow=self.charts,
                spacing=3,
            )
        )
        self.cover = Cover(document, self.charts, offer_focus=True)

    def refresh(self) -> None:
        doc, lesson = self.doc, self.doc.lesson
        self._refresh_controls()
        job = self.unless_hidden() or doc.results.ask(questions.scores)
        if not self.cover.lifted_by(job):
            self.footer.setText(" ")
            self.differs("chart")
        elif self.differs(
            "chart", job, doc.results.peek(pipeline.sdd), lesson.layout.chart, marked := marked_players(doc)
        ):
            found, players = job.result.explanation, doc.results.players
            self.title = found.title
            self.bars.display(found, players.describe(found.data[0]), marked, lesson.layout.chart == "waterfall")
            if grid := doc.model.grid:
                self.heat.values = dict(zip(found.feature_names, found.values[0].tolist(), strict=True))
                self.heat.display(grid, doc.model.feature_names, lesson.entity, doc.marked())
            self.charts.setCurrentIndex(lesson.layout.chart == "heat map")
            self.footer.setText(self._footer(job.result))
            self.footer.setToolTip(tooltip(found.title))
            self.cover.raise_()

    def _refresh_controls(self) -> None:
        lesson = self.doc.lesson
        self.index.display(lesson.index)
        self.distribution.offer(
            [
                ("uniform", "uniform"),
                ("sliders", "probabilities"),
                ("marginals", "marginals"),
                ("background", "background"),
            ]
        )
        self.distribution.display(lesson.distribution.kind)
        self.distribution.setToolTip(
            tooltip(f"Where the features outside a coalition come from: {lesson.distribution.name}")
        )
        self.style_choice.offer(
            (chart, chart) for chart in ("bars", "waterfall", "heat map")[: 3 if lesson.model.grid else 2]
        )
        self.style_choice.display(lesson.layout.chart)
        self.groups.setVisible(bool(lesson.model.groups))
        self.groups.setChecked(lesson.groups)
        self.unfocus.setVisible(bool(lesson.focus))

    def _footer(self, scored: Scored) -> str:
        found = scored.explanation
        text = f"base {found.base_values[0]:.3f}, scores {signed(found.values.sum())}"
        if found.index == "shap":
            text = f"base {found.base_values[0]:.3f} + scores ({signed(found.values.sum())}) = label {found.labels[0]}"
        if (sdd := self.doc.results.peek(pipeline.sdd)) and sdd.root <= TRUE:
            text += "\nNo values of these features change the label"
        if scored.distance is not None and not self.doc.lesson.layout.presenting:
            text += f"\nThe black box agrees within {max(scored.distance, 1e-16):.0e}"
        if found.focused or found.class_name or self.doc.lesson.distribution.table:
            text += f"\n{found.title}"
        return text

    def _set_distribution(self, kind: Kind) -> None:
        doc, lesson = self.doc, self.doc.lesson
        if kind == "probabilities" and lesson.distribution.kind != kind:
            doc.set_probabilities(np.full(doc.model.n_features, 0.5), lesson.groups)
        elif kind == "uniform":
            doc.change(distribution=Distribution())
        elif kind != "probabilities" and lesson.table:
            doc.change(distribution=Distribution(kind, table=lesson.table))
        elif kind != "probabilities":
            self._refresh_controls()
            doc.table_wanted.emit(kind)

    def picture(self) -> Picture:
        self.cover.require()
        chart = self.heat if self.doc.lesson.layout.chart == "heat map" else self.bars
        return chart.picture(f"{self.title} · {self.footer.text().splitlines()[0]}")
