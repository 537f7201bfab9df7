"""The other questions that the circuit answers."""

from PySide6.QtGui import QResizeEvent

from explorer.export.views import texts
from explorer.export.views.scores import data_set, interactions
from explorer.gui.document import Document
from explorer.gui.tabs import TabbedPages, Tabs
from explorer.gui.views.base import FigureView, ProseView, View
from explorer.gui.views.classifier import CountView, InfluenceView, RobustnessView
from explorer.gui.views.decision import KeepView, ReasonsView
from explorer.gui.views.rows import RowsView
from explorer.gui.views.timing import TimingLab
from explorer.gui.widgets import Choice, column, label, row
from explorer.workspace.lesson import Analysis


class DataView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The whole data set", data_set)
        self.canvas.chosen.connect(self._choose)

    def _choose(self, target: int | str | None) -> None:
        if isinstance(target, int):
            self.doc.pick(target)
        elif target:
            self.doc.select_feature(target)


class InteractionsView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The interaction values", interactions)
        self.canvas.chosen.connect(document.select_feature)


class CoalitionsView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The coalitions", texts.coalitions)
        self.player = Choice("The player", document.select_feature, width=14)
        caption = label("One score from its definition, in exact fractions.")
        self.setLayout(column(row(caption, self.player, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        super().refresh()
        names = self.doc.results.players.names
        self.player.offer((name, name) for name in names)
        self.player.display(names[texts.subject_player(self.doc.results)])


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
        self._word_the_questions()
        self.once(self._show_tab, self.doc.lesson.layout.analysis)

    def _show_tab(self, key: Analysis) -> None:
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
