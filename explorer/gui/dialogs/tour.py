"""Record, edit and reorder a lesson's steps. The dialog stays open while the lecturer sets each scene."""

from dataclasses import replace
from typing import Any, get_args

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QListWidget, QPlainTextEdit, QWidget

from explorer.gui.document import Document
from explorer.gui.widgets import Choice, button, column, label, row, sentence
from explorer.words import exact_amount, number
from explorer.workspace import quiz
from explorer.workspace.lesson import Place, Question, TourStep
from explorer.workspace.tour import scene_of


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
        self.caption = QPlainTextEdit(tabChangesFocus=True, placeholderText="What to say. **Stars** make it bold.")
        self.caption.setAccessibleName("The caption")
        self.caption.textChanged.connect(lambda: self._amend(caption=self.caption.toPlainText()))
        places = [(place.capitalize(), place) for place in get_args(Place)]
        kinds = [("Nothing", "nothing"), *((kind.title, name) for name, kind in quiz.KINDS.items())]
        self.look_at = Choice("Look at", lambda place: self._amend(look_at=place), places)
        self.ask = Choice("Ask for", self._ask_for, kinds)
        self.answer = label(dim=True)
        self.record = button("Record a new step", self._record, "The window as it is now, after the current step")
        self.retake = button("Retake", self._retake, "Give the current step the window as it is now")
        self.earlier, self.later = button("▴ Up", lambda: self._move(-1)), button("▾ Down", lambda: self._move(1))
        self.remove = button("Remove", self._remove)
        form = QFormLayout()
        form.addRow("&Look at", self.look_at)
        form.addRow("&Ask for", self.ask)
        advice = label("Set up the window, then record it. File ▸ Save the lesson keeps the tour.", dim=True)
        tools = row(self.record, self.retake, self.earlier, self.later, self.remove)
        self.setLayout(column(advice, tools, self.steps, self.caption, form, self.answer, grow=self.steps, margin=10))
        self.resize(max(480, self.minimumSizeHint().width()), 520)
        self.move(self._clear_of_the_page(parent))
        document.changed.connect(self.refresh)
        document.recording = True
        self.finished.connect(lambda _: setattr(document, "recording", False))
        self.refresh()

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
        for control in (self.caption, self.look_at, self.ask, self.retake, self.remove):
            control.setEnabled(step is not None)
        self.earlier.setEnabled(bool(number))
        self.later.setEnabled(number is not None and number + 1 < len(tour))
        self.look_at.display(step.look_at if step else "nothing")
        self.ask.display(step.ask if step else "nothing")
        self.answer.setText(self._answer(step) if step and step.ask != "nothing" else "")

    def _answer(self, step: TourStep) -> str:
        job = self.doc.results.ask(quiz.answer_to(step))
        if not job.done:
            return "" if job.working else sentence(job.error)
        if quiz.KINDS[step.ask].given_as == "node":
            return "The student answers by clicking a node of the SDD."
        answer = exact_amount(job.result) if isinstance(job.result, int) else number(float(job.result), digits=4)
        return f"The answer is {answer}."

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
        """The step then hides the answers. A node that is asked for is hidden by dropping the selection."""
        lesson = self.doc.lesson
        if lesson.tour_step is None or question in ("nothing", "selected node"):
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
