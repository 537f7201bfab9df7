"""The other questions that the circuit answers."""

from html import escape

import numpy as np
from PySide6.QtGui import QResizeEvent

from explorer.errors import counted
from explorer.gui.document import Document
from explorer.gui.figures.grids import Matrix
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.scores import Beeswarm
from explorer.gui.tabs import TabbedPages, Tabs
from explorer.gui.views.base import Cover, View
from explorer.gui.views.classifier import CountView, InfluenceView, RobustnessView
from explorer.gui.views.decision import KeepView, ProseView, ReasonsView
from explorer.gui.views.rows import RowsView
from explorer.gui.views.shap import marked_players
from explorer.gui.views.timing import TimingLab
from explorer.gui.widgets import Choice, column, label, row, scrolled
from explorer.teaching import markup, scores
from explorer.workspace.lesson import Analysis
from explorer.workspace.stages import estimates, shap_page


class DataView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure, self.caption, self.title = Beeswarm(), label(), ""
        self.figure.chosen.connect(self._choose)
        area = scrolled(self.figure)
        self.setLayout(column(self.caption, area, grow=area, margin=4))
        self.cover = Cover(document, area)

    def refresh(self) -> None:
        lesson, job = self.doc.lesson, self.unless_hidden() or self.doc.results.ask(estimates.table_scores)
        text = "Each dot is an entity's score, round and blue where the feature is 1. Click one to select that entity."
        if self.doc.results.players.groups:
            text += " A group has a colour per category, which a dot's tooltip names."
        if self.cover.lifted_by(job) and lesson.table:
            if self.differs("dots", job):
                self.figure.display(
                    job.result.explanation, self.doc.results.players, lesson.table.counts, lesson.table.firsts
                )
            self.title = f"{job.result.explanation.title} · {counted(int(lesson.table.counts.sum()), 'row')}"
            drawn = f"{len(self.figure.rows):,} of " if len(self.figure.rows) < self.figure.distinct else ""
            text += f" {self.title}; {drawn}{self.figure.distinct:,} distinct ones are drawn."
            here = np.array_equal(lesson.table.bits[lesson.row], lesson.bits)
            if self.differs("marks", marks := (marked_players(self.doc), lesson.row if here else None), job):
                self.figure.marked, self.figure.row = marks
                self.figure.update()
        self.caption.setText(text)

    def _choose(self, target: int | str | None) -> None:
        if isinstance(target, int):
            self.doc.pick(target)
        elif target:
            self.doc.select_feature(target)

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture(self.title)


class InteractionsView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure, self.caption = Matrix(), label()
        self.figure.chosen.connect(document.select_feature)
        self.setLayout(column(self.caption, self.figure, grow=self.figure, margin=4))
        self.cover = Cover(document, self.figure)

    @property
    def title(self) -> str:
        lesson, class_name = self.doc.lesson, self.doc.lesson.class_name
        parts = [
            "Shap interactions",
            lesson.game.distribution.name,
            "in focus" if lesson.game.focus else "",
            class_name and f"for {class_name}",
        ]
        return " · ".join(filter(None, parts))

    def refresh(self) -> None:
        job = self.unless_hidden() or self.doc.results.ask(shap_page.interactions)
        self.caption.setText(
            "What each pair adds beyond its two parts, split between its two cells. A row sums to "
            f"that player's score. {self.title}."
        )
        if self.cover.lifted_by(job) and self.differs("figure", job, marked := marked_players(self.doc)):
            self.figure.display(self.doc.results.players.names, job.result, marked)

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture(self.title)


class CoalitionsView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The coalitions")
        self.player = Choice("The player", document.select_feature, width=14)
        caption = label("One score from its definition, in exact fractions.")
        self.setLayout(column(row(caption, self.player, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        lesson, players = self.doc.lesson, self.doc.results.players
        subject, names = lesson.model.feature_names[lesson.subject], players.feature_names
        player = next(
            (
                k
                for k, members in enumerate(players.members)
                if subject in (names[i] for i in members if i < len(names))
            ),
            0,
        )
        self.player.offer((name, name) for name in players.names)
        self.player.display(players.names[player])
        job = self.unless_hidden() or self.doc.results.ask(shap_page.coalitions.of(player))
        if self.cover.lifted_by(job):
            named = markup.span("dim", f"Distribution: {escape(lesson.game.distribution.name)}")
            self.prose.display(
                scores.coalitions_html(job.result, players.names, player, lesson.index) + markup.paragraphs(named)
            )


QUESTIONS: dict[str, dict[Analysis, str]] = {
    "Why this label?": {
        "reasons": "Reasons",
        "keep": "Keep some values",
        "coalitions": "Coalitions",
        "interactions": "Interactions",
    },
    "What holds overall?": {"influence": "Influence", "robustness": "Flips needed", "count": "Count"},
    "What about the data?": {"data": "Data set", "rows": "Table"},
    "How fast is it?": {"timing": "Timing lab"},
}
"""The tabs, by the question that they answer."""
_IN_SHORT = ("Why?", "Overall", "Data", "Speed")
"""The questions, where they don't fit in full."""


class AnalysisView(View):
    """A row of questions, and under it the tabs of the one that is chosen."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.reasons, self.keep = ReasonsView(document), KeepView(document)
        self.coalitions, self.interactions = CoalitionsView(document), InteractionsView(document)
        self.influence, self.robustness = InfluenceView(document), RobustnessView(document)
        self.count, self.timing = CountView(document), TimingLab(document)
        self.data, self.rows = DataView(document), RowsView(document)

        self.questions, self.tabs = Tabs("The question"), TabbedPages("Its answers")
        self.questions.setExpanding(True)
        self._keys = [key for titles in QUESTIONS.values() for key in titles]
        self._last_seen = [next(iter(titles)) for titles in QUESTIONS.values()]
        for question, titles in QUESTIONS.items():
            self.questions.addTab(question)
            for key, title in titles.items():
                self.tabs.addTab(getattr(self, key), title)
        self._arranging = False
        self.refresh()
        self.questions.currentChanged.connect(lambda index: self._choose(self._last_seen[index]))
        self.tabs.currentChanged.connect(lambda index: self._choose(self._keys[index]))
        self.setLayout(column(self.questions, self.tabs, grow=self.tabs, spacing=4))

    def _choose(self, key: Analysis) -> None:
        if not self._arranging:
            self.doc.arrange(analysis=key)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._word_the_questions()

    def _word_the_questions(self) -> None:
        metrics = self.fontMetrics()
        needed = sum(metrics.horizontalAdvance(question) + 1.3 * metrics.height() for question in QUESTIONS)
        for index, question in enumerate(QUESTIONS if needed <= self.width() else _IN_SHORT):
            self.questions.setTabText(index, question)

    def refresh(self) -> None:
        key = self.doc.lesson.layout.analysis
        self._word_the_questions()
        if not self.differs("tabs", key):
            return
        index, titles = next((index, titles) for index, titles in enumerate(QUESTIONS.values()) if key in titles)
        self._last_seen[index], self._arranging = key, True
        self.questions.setCurrentIndex(index)
        self.tabs.setTabVisible(self._keys.index(key), True)
        self.tabs.setCurrentWidget(getattr(self, key))
        for place, other in enumerate(self._keys):
            self.tabs.setTabVisible(place, other in titles)
        self.tabs.setCurrentWidget(getattr(self, key))
        self.tabs.tabBar().setVisible(len(titles) > 1)
        self._arranging = False
