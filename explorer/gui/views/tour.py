"""The bar that plays a guided tour, and the frame around the thing to look at."""

from collections.abc import Callable
from operator import attrgetter

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QRegion
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.errors import ExplorerError
from explorer.export.html import rich_text
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.pens import pen
from explorer.gui.views.base import View
from explorer.gui.widgets import button, column, label, row, sentence, tool_button
from explorer.teaching.quiz import caption, is_right
from explorer.workspace import quiz, selection
from explorer.workspace.lesson import Place, TourStep
from explorer.workspace.tour import has_strayed, off_tour


class Spotlight(QWidget):
    """A frame around one pane. It follows the pane, and lets every click through."""

    MARGIN = 4

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.pane: QWidget | None = None
        self.hide()

    def surround(self, pane: QWidget | None) -> None:
        if pane is not self.pane:
            for watched in self._line_of(self.pane):
                watched.removeEventFilter(self)
            self.pane = pane
            for watched in self._line_of(pane):
                watched.installEventFilter(self)
        self._place()

    def _line_of(self, pane: QWidget | None) -> list[QWidget]:
        """The pane moves whenever one of its ancestors does."""
        return [] if pane is None else [pane, *self._line_of(pane.parentWidget())]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show):
            self._place()
        return False

    def _place(self) -> None:
        self.setVisible(self.pane is not None and self.pane.isVisible())
        if self.pane is not None:
            margin = self.MARGIN
            area = QRect(self.pane.mapTo(self.window(), self.pane.rect().topLeft()), self.pane.size())
            self.setGeometry(area.adjusted(-margin, -margin, margin, margin))
            self.setMask(QRegion(self.rect()).subtracted(QRegion(self.rect().adjusted(5, 5, -5, -5))))
            self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.colours.gold, 2.5))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 5, 5)


class Answers(View):
    """Takes the student's answer, and says whether it is the model's."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.labels = [button(f"Label {k}", lambda k=k: self._give(str(k))) for k in (0, 1)]  # type: ignore[misc]
        self.number = QLineEdit(placeholderText="Your answer")
        self.number.setAccessibleName("Your answer")
        self.number.setMaximumWidth(160)
        self.number.returnPressed.connect(self._check)
        self.check = button("Check", self._check)
        self.verdict = label(bold=True)
        self._given: str | None = None
        self.setLayout(column(row(*self.labels, self.number, self.check), self.verdict))

    def _step(self) -> TourStep | None:
        lesson = self.doc.lesson
        return None if lesson.tour_step is None else lesson.tour[lesson.tour_step]

    def _check(self) -> None:
        step = self._step()
        if step and quiz.KINDS[step.ask].given_as == "node":
            self._give(self._clicked_node(step))
        else:
            self._give(self.number.text())

    def _clicked_node(self, step: TourStep) -> str:
        """Nodes are numbered anew in another SDD, so one of those is no answer."""
        lesson, node = self.doc.lesson, selection.selected(self.doc.results, "node")
        same_sdd = all(key(lesson) == key(step.scene) for key in map(attrgetter, ("model", "options", "game.focus")))
        return str(node) if node is not None and same_sdd else ""

    def _give(self, answer: str) -> None:
        self._given = answer
        self.doc.publish()

    def refresh(self) -> None:
        step = self._step()
        if not step or step.ask == "nothing":
            return
        given_as = quiz.KINDS[step.ask].given_as
        self.once(self._ask_anew, step)
        for choice in self.labels:
            choice.setVisible(given_as == "label")
        self.number.setVisible(given_as == "number")
        self.check.setVisible(given_as != "label")
        self.check.setText("Check the selected node" if given_as == "node" else "Check")
        self.verdict.setText(self._verdict(step, given_as))

    def _ask_anew(self, step: TourStep) -> None:
        self._given = None
        self.number.clear()

    def _verdict(self, step: TourStep, given_as: str) -> str:
        job = self.doc.results.ask(quiz.answer_to(step))
        if self._given is None:
            return ""
        if not job.done:
            return "Checking…" if job.working else sentence(job.error)
        if given_as == "node" and not self._given:
            return "Click a circle of this step's SDD first."
        try:
            return "✓ Right." if is_right(self._given, job.result) else "✗ Not quite. Try again."
        except ExplorerError as error:
            return sentence(error)


class TourBar(View):
    def __init__(self, document: Document, window: QWidget, panes: Callable[[Place], QWidget | None]) -> None:
        super().__init__(document)
        self.panes, self.spotlight = panes, Spotlight(window)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.caption, self.place, self.answers = label(), label(dim=True, wrap=False), Answers(document)
        self.caption.setTextFormat(Qt.TextFormat.RichText)  # the caption is escaped
        self.caption.setAccessibleName("The tour's caption")
        self.previous = button("◂ Back", lambda: document.tour_by(-1), "The step before (Page Up)")
        self.next = button("Next ▸", lambda: document.tour_by(1), "The next step (Page Down)")
        self.come_back = tool_button("Return to this step", lambda: document.tour_by(0), "Undo the looking around")
        self.leave = tool_button("✕", lambda: document.become(off_tour(document.lesson)), "Leave the tour")
        policy = self.come_back.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.come_back.setSizePolicy(policy)
        header, buttons = row(self.place, None, self.leave), row(self.previous, self.next)
        self.setLayout(column(header, self.caption, self.answers, None, self.come_back, buttons, margin=16, spacing=12))
        self.hide()
        document.changed.connect(self._show_or_hide)

    def _show_or_hide(self) -> None:
        self.setVisible(self.doc.lesson.tour_step is not None)
        if self.doc.lesson.tour_step is None:
            self.spotlight.surround(None)

    def refresh(self) -> None:
        lesson, number = self.doc.lesson, self.doc.lesson.tour_step
        if number is None:
            return
        step = lesson.tour[number]
        self.caption.setFont(theme.font(1.08))
        self.caption.setText(rich_text([caption(step.caption)]))
        self.setFixedWidth(round(288 * theme.scale))
        self.place.setText(f"{number + 1} of {len(lesson.tour)}")
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number + 1 < len(lesson.tour))
        self.come_back.setVisible(has_strayed(lesson))
        self.answers.setVisible(step.ask != "nothing")
        self.spotlight.surround(self.panes(step.look_at))
