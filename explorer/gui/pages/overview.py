"""The first screen: the answer and its scores, the timing beside them, and the stages below."""

from collections.abc import Sequence
from functools import cached_property, partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.errors import LimitError, counted
from explorer.export.views import overview, timing
from explorer.figures import diagram
from explorer.gui import theme
from explorer.gui.cards import GAP, PADDING, Card, Panel
from explorer.gui.document import Document
from explorer.gui.figures.plots import Plot
from explorer.gui.pages.frame import PageView
from explorer.gui.views.base import FigureView
from explorer.gui.views.diagram import SddDiagram
from explorer.gui.views.facts import stage_in_words
from explorer.gui.views.network import LayersPane
from explorer.gui.views.own_formula import FormulaEditor
from explorer.gui.views.players import Headline, PictureAndScores, PlayersTable
from explorer.gui.views.timing import PlotView
from explorer.gui.widgets import Part, ShortLabel, Stack, boxed, column, label, row, tool_button
from explorer.runtime.graph import Node
from explorer.workspace import answers
from explorer.workspace.lesson import PAGES, Page, Place, Selection
from explorer.workspace.stages import lab

_SIZES: dict[Page, tuple[Node[int], str]] = {
    "cnf": (answers.clause_count, "clause"),
    "sdd": (answers.decision_count, "decision"),
}
_LEAST_SIZE = QSize(480, 320)
_SIDE_WIDTH = 312
_ROOM_FOR_TIMING, _ROOM_FOR_STAGES = 1000, 470
"""A width and a height. With less, the table has the page to itself."""


class OverviewPage(PageView):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.headline, self.about, self.body = Headline(document), label(dim=True), Stack()
        self.table, self.drawing = PlayersTable(document), PictureAndScores(document)
        top = column(self.headline, self.about, margin=(10, 0))
        self.main = Panel(column(top, self.body, grow=self.body, margin=(PADDING - 10, 10), spacing=8))

        self.bars = FigureView(document, "The timings", timing.bars)
        self._plot = Stack()
        self._more = boxed(column(ShortLabel("More features, in a narrow network"), self._plot, grow=self._plot))
        timings = column(self.bars, self._more, grow=self._more, spacing=2)
        self.timing = self._card("speed", timings, "Timing")

        self.layers, self.diagram = LayersPane(document), SddDiagram(document, brief=True)
        self.clauses, self.formula = (
            FigureView(document, "The first clauses", overview.clauses),
            FormulaEditor(document),
        )
        self.clauses.canvas.chosen.connect(lambda k: document.select(None if k is None else Selection("clause", k)))
        shown: dict[Page, FigureView] = {"network": self.layers, "cnf": self.clauses, "sdd": self.diagram}
        self.cards = {page: self._card(page, view) for page, view in shown.items()}
        for page, view in shown.items():
            view.canvas.chosen.connect(partial(self._open_from, page))
        self.source = self._card("formula", self.formula)
        stages = row(*self.cards.values(), spacing=GAP)
        for k in range(len(self.cards)):
            stages.setStretch(k, 1)
        self.stages = boxed(stages)

        upper = row(self.main, self.timing, grow=self.main, spacing=GAP)
        rest = column(upper, self.stages, grow=upper, spacing=GAP)
        self.setLayout(row(self.source, rest, grow=rest, spacing=GAP))
        self.setMinimumSize(_LEAST_SIZE)  # and not that of its parts, which follow the page's own size

    @cached_property
    def growth(self) -> PlotView:
        return PlotView(self.doc, Plot("Time with more features", small=True), timing.growth_in_brief)

    def _card(self, page: Page, body: Part, title: str = "") -> Card:
        opener = tool_button("▸", partial(self.doc.arrange, page=page), f"Open the {PAGES[page]} page", look="quiet")
        return Card(title or PAGES[page], body, opener)

    def _open_from(self, page: Page, target: object) -> None:
        """A click on a card selects what it hits. Beside that, or on a stub for more nodes, it opens the stage."""
        is_stub = isinstance(target, diagram.Place) and target.cell.stub and not self.diagram.canvas.by_keyboard
        if target is None or is_stub:
            self.doc.arrange(page=page)

    def pictures(self) -> Sequence[str]:
        return ["shap" if self.doc.lesson.grid else "overview", "window"]

    def place(self, place: Place) -> QWidget | None:
        return {"timing": self.timing, "page": self.stages}.get(place, self.main)

    def refresh(self) -> None:
        self.body.display(self.drawing if self.doc.lesson.grid else self.table)
        self._arrange()
        self._describe()
        if self.stages.isVisible():
            self._count()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _arrange(self) -> None:
        """What a tour points at is always there. A presentation has nothing else."""
        lesson, model = self.doc.lesson, self.doc.model
        looked_at = None if lesson.tour_step is None else lesson.tour[lesson.tour_step].look_at
        width, height = (0, 0) if lesson.layout.presenting else (self.size() / theme.scale).toTuple()
        is_formula = model.classifier.enters_at == "formula"
        self.source.setVisible(is_formula)
        self.timing.setVisible(looked_at == "timing" or width >= _ROOM_FOR_TIMING * (1.24 if is_formula else 1))
        self.stages.setVisible(looked_at == "page" or height >= _ROOM_FOR_STAGES)
        self.cards["network"].setVisible(model.network is not None)
        if self.timing.isVisible():
            self._arrange_timing()
        self.stages.setFixedHeight(round(max(158 * theme.scale, 0.305 * self.height())))
        self.bars.setFixedHeight(round(max(180 * theme.scale, 0.25 * self.height())))
        for side in (self.source, self.timing):
            side.setFixedWidth(round(max(_SIDE_WIDTH * theme.scale, 0.22 * self.width())))

    def _arrange_timing(self) -> None:
        """The growth is measured after the race, so the card waits for one thing at a time."""
        race = self.doc.results.ask(lab.race)
        self.bars.setHidden(race.value is None and isinstance(race.error, LimitError))
        self._more.setHidden(race.working and race.value is None)
        if self._more.isVisible():
            self._plot.display(self.growth)

    def _describe(self) -> None:
        model = self.doc.whole.model
        has_room = not model.grid and model.n_features <= 6 and not self.doc.lesson.layout.presenting
        about = [model.description] * has_room + list(model.notes[:4])
        self.about.setText(" ".join(text[:400] for text in about))
        self.about.setVisible(any(about))

    def _count(self) -> None:
        model, ask = self.doc.model, self.doc.results.ask
        self.cards["network"].gloss.setText(stage_in_words(self.doc.results, "network"))
        what = "the focus" if self.doc.lesson.game.focus else "one class" if model.n_classes > 2 else "the same"
        for page, (size, noun) in _SIZES.items():
            count = ask(size).value
            same = "" if model.classifier.enters_at == page and what == "the same" else f"{what}, as "
            self.cards[page].gloss.setText("" if count is None else same + counted(count, noun))
