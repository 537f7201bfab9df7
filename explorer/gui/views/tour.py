"""The column that plays a guided tour."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from explorer.gui import theme
from explorer.gui.cards import Panel, menu_button
from explorer.gui.document import Document
from explorer.gui.keyboard import Ring
from explorer.gui.prose import Prose
from explorer.gui.views.base import View
from explorer.gui.widgets import boxed, button, column, heading, label, row, scrolled, sentence, tool_button
from explorer.teaching.captions import text_of
from explorer.teaching.quiz import MAX_CHARACTERS
from explorer.workspace import quiz
from explorer.workspace.guided import Move
from explorer.workspace.lesson import Place, TourStep
from explorer.workspace.tour import TOURS, chapters, has_strayed, off_tour

_WIDTH = 268
_TYPE = 1.08
_NEXT: dict[Move | None, str] = {"answer": "The answer ▸", "tour": "Next tour ▸", None: "The end"}


class Segments(QWidget):
    """A chapter's steps, filled as far as the current one."""

    def __init__(self) -> None:
        super().__init__()
        self.done, self.count = 0, 1

    def display(self, done: int, count: int) -> None:
        self.done, self.count = done, count
        self.setAccessibleName(f"Step {done} of {count}")
        self.setFixedHeight(round(4 * theme.scale))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, gap = theme.colours, min(self.height(), self.width() / self.count / 4)
        pitch = (self.width() + gap) / self.count
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for k in range(self.count):
                painter.setBrush(QColor(c.yes if k < self.done else c.edge))
                painter.drawRoundedRect(QRectF(k * pitch, 0, pitch - gap, self.height()), gap / 2, gap / 2)


class Caption(Prose):
    """As high as its text."""

    def __init__(self, name: str) -> None:
        super().__init__(name, grows=False)
        self.spacing = 1.6
        self.document().setDocumentMargin(0)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)

    def _fit_height(self, size: QSizeF) -> None:
        self.setFixedHeight(math.ceil(size.height()))

    def say(self, typed: str) -> None:
        self.setVisible(bool(typed))
        self.setFont(theme.font(_TYPE))
        self.display(text_of(typed))


class Option(QPushButton):
    """A button whose text wraps."""

    def __init__(self, text: str, choose: Callable[[str], object]) -> None:
        super().__init__(autoDefault=False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(text)
        self.words = label("\n".join(str(block.text) for block in text_of(text)))
        self.setLayout(column(self.words, margin=(9, 5)))
        self.setSizePolicy(self.words.sizePolicy())
        self.clicked.connect(lambda: choose(text))

    def sizeHint(self) -> QSize:
        return self.words.sizeHint()


class Answers(QWidget):
    """Takes the student's answer to the step's question."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.doc, self.options = document, list[Option]()
        self.typed = QLineEdit(maxLength=MAX_CHARACTERS)
        self.typed.setAccessibleName("Your answer")
        self.typed.returnPressed.connect(self._check)
        self.check = button("Check", self._check)
        self._options = column()
        self.setLayout(column(self._options, row(self.typed, self.check)))

    def _check(self) -> None:
        if self.typed.isVisible():
            self.doc.answer(self.typed.text())
        else:
            self.doc.answer_by_click()

    def ask_anew(self, step: TourStep, visit: int) -> None:
        given_as = quiz.KINDS[step.ask].given_as
        for old in self.options:
            old.hide()
            old.deleteLater()
        texts = {"choice": step.choices, "label": quiz.LABELS}.get(step.ask, ())
        self.options = [Option(text, self.doc.answer) for text in texts]
        for option in self.options:
            self._options.addWidget(option)
        self.typed.clear()
        self.typed.setPlaceholderText("Write ~ & | for ¬ ∧ ∨" if given_as == "formula" else "Your answer")
        self.typed.setVisible(given_as in ("number", "formula"))
        self.check.setVisible(given_as != "option")
        self.check.setText(f"Check the selected {given_as}" if given_as in ("node", "gate") else "Check")


class TourColumn(View):
    def __init__(
        self,
        document: Document,
        window: QWidget,
        panes: Callable[[Place], QWidget | None],
        turn: Callable[[int], object],
    ) -> None:
        """`turn` does what Page Down and Page Up do."""
        super().__init__(document)
        self.panes, self.spotlight = panes, Ring(window, "gold")
        self.title, self.segments = heading(), Segments()
        self.title.setWordWrap(True)
        self.contents = menu_button("", "Go to a chapter", self._list_chapters)
        self.caption, self.answers = Caption("The tour's caption"), Answers(document)
        self.feedback, self.offer = Caption("On your answer"), Caption("What comes next")
        self.previous = button("◂ Back", lambda: turn(-1), "Page Up")
        self.next = button("", lambda: turn(1), "Page Down", look="primary")
        self.come_back = button("Return to this step", document.return_to_step, "Undo the looking around", look="link")
        self.leave = tool_button(
            "✕", lambda: document.become(off_tour(document.lesson)), "Leave the tour", look="quiet"
        )
        text = boxed(column(self.caption, self.answers, self.feedback, self.offer, None, margin=(0, 4), spacing=10))
        self.text = scrolled(text)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text.verticalScrollBar().rangeChanged.connect(self._show_feedback)
        header = row(self.title, self.leave, grow=self.title)
        buttons = row(self.previous, self.next, grow=self.next)
        footer = column(row(self.come_back, None), row(self.contents, None), spacing=0)
        parts = column(header, self.segments, self.text, footer, buttons, grow=self.text, margin=(14, 10), spacing=7)
        self.setLayout(column(Panel(parts)))
        self.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():  # and not just minimised with its window
            self.spotlight.surround(None)

    def _list_chapters(self, menu: QMenu) -> None:
        for chapter in chapters(self.doc.lesson.tour):
            menu.addAction(chapter.title.replace("&", "&&"), partial(self.doc.visit, chapter.steps.start))

    def _show_feedback(self, _: int, end: int) -> None:
        """Where the text is too long for the column, what was added last is the part to see."""
        self.text.verticalScrollBar().setValue(end if self.feedback.isVisible() else 0)

    def refresh(self) -> None:
        doc, lesson, number = self.doc, self.doc.lesson, self.doc.lesson.tour_step
        if number is None:
            return
        step, every = lesson.tour[number], chapters(lesson.tour)
        place, chapter = next((k, each) for k, each in enumerate(every, start=1) if number in each.steps)
        self.setFixedWidth(round(_WIDTH * theme.scale))
        self.title.setText(chapter.title)
        self.segments.display(number - chapter.steps.start + 1, len(chapter.steps))
        self.contents.setText(f"Chapter {place} of {len(every)}  ▾")
        self.contents.setVisible(len(every) > 1)
        self.caption.say(step.caption)
        self._show_question(step)

        ahead = doc.tour_move(1)
        self.previous.setEnabled(doc.tour_move(-1) is not None)
        self.next.setEnabled(ahead is not None)
        self.next.setText(_NEXT.get(ahead, "Next ▸"))
        self.offer.say(f"Next tour: **{TOURS[step.then]}**" if ahead == "tour" and step.then else "")
        self.come_back.setVisible(has_strayed(lesson, doc.tries.outcome != "open"))
        self.spotlight.surround(self.panes(step.look_at))

    def _show_question(self, step: TourStep) -> None:
        tries = self.doc.tries
        self.answers.setVisible(step.ask != "nothing" and tries.outcome == "open")
        if step.ask == "nothing":
            self.feedback.say("")
            return
        self.once(self.answers.ask_anew, step, self.doc.visits)
        key = self.doc.results.ask(quiz.key_to(step))
        self.answers.check.setEnabled(key.done)
        self.feedback.say(sentence(key.error) if key.error else tries.feedback(step, key.value))
