"""Record, edit and reorder a lesson's steps. The dialog stays open while the lecturer sets each scene."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QPlainTextEdit, QSpinBox, QWidget

from explorer.gui.document import Document
from explorer.gui.widgets import Choice, button, column, label, row, sentence, show_text
from explorer.workspace import quiz
from explorer.workspace.lesson import Place, Question, TourStep
from explorer.workspace.tour import scene_of


def _text_box(name: str, placeholder: str, changed: Callable[[str], object]) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
    box.setAccessibleName(name)
    box.setMaximumHeight(6 * box.fontMetrics().height())
    box.textChanged.connect(lambda: changed(box.toPlainText()))
    return box


def _options(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


class TourEditor(QDialog):
    """Every change goes straight into the lesson, where Undo can take it back."""

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Record a tour")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.doc, self.steps = document, QListWidget()
        self.steps.setAccessibleName("The steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.currentRowChanged.connect(lambda number: document.visit(number) if number >= 0 else None)
        self.caption = _text_box("The caption", "What to say. **Stars** make it bold.", self._amend_caption)
        self.choices = _text_box("The options", "One option on each line", self._amend_choices)
        self.right = Choice("The right option", lambda right: self._amend(right=right), width=20)
        self.lines = {
            "chapter": self._line("chapter", "A title, if this step starts a chapter"),
            "hint": self._line("hint", "After a wrong answer"),
            "working": self._line("working", "After the right answer, or a second wrong one"),
        }
        self.until = QSpinBox(maximum=10**6, prefix="its step ")
        self.until.setSpecialValueText("its end")
        self.until.setAccessibleName("How far Page Down goes through the derivation")
        self.until.valueChanged.connect(lambda until: self._amend(until=until))
        places = [(place.capitalize(), place) for place in get_args(Place)]
        kinds = [("Nothing", "nothing"), *((kind.title, name) for name, kind in quiz.KINDS.items())]
        self.look_at = Choice("Look at", lambda place: self._amend(look_at=place), places)
        self.ask = Choice("Ask for", self._ask_for, kinds)
        self.answer = label(dim=True)
        self.record = button("Record a new step", self._record, "The window as it is now, after the current step")
        self.retake = button("Retake", self._retake, "Give the current step the window as it is now")
        self.earlier, self.later = button("▴ Up", lambda: self._move(-1)), button("▾ Down", lambda: self._move(1))
        self.remove = button("Remove", self._remove)
        self.form = form = QFormLayout()
        form.addRow("&Chapter", self.lines["chapter"])
        form.addRow("&Look at", self.look_at)
        form.addRow("&Derivation to", self.until)
        form.addRow("&Ask for", self.ask)
        form.addRow("&Options", self.choices)
        form.addRow("&Right is", self.right)
        form.addRow("&Hint", self.lines["hint"])
        form.addRow("&Working", self.lines["working"])
        advice = label("Set up the window, then record it. File ▸ Save the lesson keeps the tour.", dim=True)
        tools = row(self.record, self.retake, self.earlier, self.later, self.remove)
        self.setLayout(column(advice, tools, self.steps, self.caption, form, self.answer, grow=self.steps, margin=10))
        self.resize(max(480, self.minimumSizeHint().width()), 600)
        self.move(self._clear_of_the_page(parent))
        document.changed.connect(self.refresh)
        self.finished.connect(lambda _: self._set_recording(False))
        self._set_recording(True)

    def _set_recording(self, recording: bool) -> None:
        self.doc.recording = recording
        self.doc.publish()

    def _line(self, field: str, placeholder: str) -> QLineEdit:
        line = QLineEdit(placeholderText=placeholder)
        line.setAccessibleName(f"The {field}")
        line.textEdited.connect(lambda text: self._amend(**{field: text}))
        return line

    def _clear_of_the_page(self, window: QWidget) -> QPoint:
        """Beside the window if the screen has room, and else as far right as it goes. The page is to be set up."""
        frame, screen = window.frameGeometry(), window.screen().availableGeometry()
        return QPoint(min(frame.right(), screen.right() - self.width()), frame.center().y() - self.height() // 2)

    def refresh(self) -> None:
        tour, number = self.doc.lesson.tour, self.doc.lesson.tour_step
        step = None if number is None else tour[number]
        titles = [f"{k}. {' '.join(each.caption.replace('**', '').split())}" for k, each in enumerate(tour, start=1)]
        with QSignalBlocker(self.steps), QSignalBlocker(self.caption):
            if titles != [self.steps.item(k).text() for k in range(self.steps.count())]:
                self.steps.clear()
                self.steps.addItems(titles)
            self.steps.setCurrentRow(-1 if number is None else number)
            if self.caption.toPlainText() != (caption := step.caption if step else ""):
                self.caption.setPlainText(caption)
        for control in (self.caption, self.lines["chapter"], self.look_at, self.ask, self.retake, self.remove):
            control.setEnabled(step is not None)
        self.earlier.setEnabled(bool(number))
        self.later.setEnabled(number is not None and number + 1 < len(tour))
        self.look_at.display(step.look_at if step else "nothing")
        self.ask.display(step.ask if step else "nothing")
        self._show_details(step or TourStep("", self.doc.lesson))

    def _show_details(self, step: TourStep) -> None:
        """Only the rows that apply to the step."""
        asks = step.ask != "nothing"
        for field, line in self.lines.items():
            show_text(line, getattr(step, field))
            self.form.setRowVisible(line, asks or field == "chapter")
        with QSignalBlocker(self.choices), QSignalBlocker(self.until):
            if _options(self.choices.toPlainText()) != step.choices:
                self.choices.setPlainText("\n".join(step.choices))
            self.until.setValue(step.until)
        self.right.offer((option, k) for k, option in enumerate(step.choices))
        self.right.display(step.right)
        self.form.setRowVisible(self.choices, step.ask == "choice")
        self.form.setRowVisible(self.right, step.ask == "choice")
        self.form.setRowVisible(self.until, step.scene.open_derivation is not None and not asks)
        self.answer.setText(self._answer(step) if asks else "")

    def _answer(self, step: TourStep) -> str:
        job, given_as = self.doc.results.ask(quiz.key_to(step)), quiz.KINDS[step.ask].given_as
        if not job.done:
            return "" if job.working else sentence(job.error)
        if given_as in ("node", "gate"):
            return f"The student answers by clicking a {given_as}."
        if step.ask == "choice":
            return ""
        return sentence(f"the answer is {job.result.solution}")

    def _amend_caption(self, text: str) -> None:
        self._amend(caption=text)

    def _amend_choices(self, text: str) -> None:
        """The right option stays right while others are written around it."""
        options, marked = _options(text), self.right.currentText()
        right = options.index(marked) if marked in options else min(self.right.value or 0, max(len(options) - 1, 0))
        self._amend(choices=options, right=right)

    def _put(self, steps: list[TourStep], current: int | None) -> None:
        self.doc.change(tour=tuple(steps), tour_step=current)

    def _record(self) -> None:
        lesson = self.doc.lesson
        steps, place = list(lesson.tour), len(lesson.tour) if lesson.tour_step is None else lesson.tour_step + 1
        steps.insert(place, TourStep("", scene_of(lesson)))
        self._put(steps, place)
        self.caption.setFocus()

    def _retake(self) -> None:
        self._amend(scene=scene_of(self.doc.lesson))

    def _ask_for(self, question: Question) -> None:
        """The step then hides the answers. One that is to be clicked is hidden by dropping the selection."""
        lesson = self.doc.lesson
        if lesson.tour_step is None or question in ("nothing", "choice", "selected node", "selected gate"):
            self._amend(ask=question)
            return
        self._amend(ask=question, scene=replace(lesson.tour[lesson.tour_step].scene, hidden=True))
        self.doc.change(hidden=True)

    def _amend(self, **fields: Any) -> None:
        steps, number = list(self.doc.lesson.tour), self.doc.lesson.tour_step
        if number is not None:
            steps[number] = replace(steps[number], **fields)
            self._put(steps, number)

    def _move(self, by: int) -> None:
        steps, number = list(self.doc.lesson.tour), self.doc.lesson.tour_step
        if number is not None:
            steps.insert(number + by, steps.pop(number))
            self._put(steps, number + by)

    def _remove(self) -> None:
        steps, number = list(self.doc.lesson.tour), self.doc.lesson.tour_step
        if number is not None:
            del steps[number]
            self._put(steps, min(number, len(steps) - 1) if steps else None)
